# Builds a mod's folder, with main.so or main.dll in it:
#
#   cmake -S examples/native_mod -B build/native_mod && cmake --build build/native_mod
#   uthunk run build/native_mod/medkit
cmake_minimum_required(VERSION 3.25)
project(medkit LANGUAGES CXX)

set(UTHUNK_INCLUDE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../../include" CACHE PATH "Has uthunk/mod.hpp")

add_library(medkit MODULE main.cpp)
target_compile_features(medkit PRIVATE cxx_std_20)
target_include_directories(medkit PRIVATE "${UTHUNK_INCLUDE_DIR}")
# The generator expression keeps Visual Studio from adding a folder for the configuration.
set_target_properties(medkit PROPERTIES PREFIX "" OUTPUT_NAME main CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/medkit>")
if(MINGW)
    target_link_options(medkit PRIVATE -static)
endif()
