cmake_minimum_required(VERSION 3.25)
file(STRINGS include/uthunk/version.hpp version_line REGEX "version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(uthunk VERSION ${version} LANGUAGES C CXX)

if(NOT (CMAKE_SYSTEM_NAME STREQUAL "Linux" OR MINGW) OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    message(FATAL_ERROR "uthunk builds for x86-64 Linux, and for x86-64 Windows with MinGW-w64, and this is "
                        "${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}.")
endif()

option(UTHUNK_BUILD_PROGRAMS "Build the loader, the command and the sandbox" ${PROJECT_IS_TOP_LEVEL})
option(UTHUNK_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(UTHUNK_BUILD_BENCH "Build uthunk-bench" ${PROJECT_IS_TOP_LEVEL})
option(UTHUNK_ANGELSCRIPT "Build AngelScript support" ON)
option(UTHUNK_WERROR "Treat warnings as errors, if the compiler is GCC 12" OFF)
set(UTHUNK_SANITIZE "" CACHE STRING "Sanitizers for the runtime and its tests, such as address,undefined")
set(UTHUNK_CORPUS_DIR "${PROJECT_SOURCE_DIR}/../shared/corpus"
    CACHE PATH "Reflection dumps of real games for the tests, which skip without them")

# Every build is the one that is tested, unless it says otherwise.
if(NOT DEFINED CMAKE_UNITY_BUILD)
    set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

find_program(UTHUNK_CCACHE ccache)
if(UTHUNK_CCACHE AND PROJECT_IS_TOP_LEVEL)
    # With paths made relative, the build folders share what they compile alike.
    set(CMAKE_C_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}"
        CCACHE_SLOPPINESS=pch_defines,time_macros "${UTHUNK_CCACHE}")
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})
endif()

include(cmake/Dependencies.cmake)
if(UTHUNK_ANGELSCRIPT AND UTHUNK_BUILD_PROGRAMS)
    include(cmake/AngelScript.cmake)
endif()
include(cmake/EmbedLua.cmake)
include(cmake/Layers.cmake)
# Their files were not written to share a translation unit.
set_target_properties(uthunk_lua54 uthunk_zydis PROPERTIES UNITY_BUILD OFF)

add_compile_options(-Wall -Wextra -Wconversion)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    # These misjudge a loop over a temporary span, and a cleanup record that unlinks itself.
    add_compile_options(-Wno-dangling-pointer $<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND UTHUNK_WERROR)
    # CI keeps the code free of this compiler's warnings only, and another's must not stop a user's build.
    add_compile_options(-Werror)
endif()
# In a unity build GCC takes each source for a header, in which a type without linkage is suspect.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
if(WIN32)
    enable_language(ASM)
    include(cmake/Proxies.cmake)
    add_compile_definitions(WIN32_LEAN_AND_MEAN)
    add_link_options(-static) # a game's folder should need no runtime DLLs
endif()
if(UTHUNK_SANITIZE)
    add_link_options(-fsanitize=${UTHUNK_SANITIZE})
endif()

# Added before the sanitizer flags: like a shipped game, the sandbox is never instrumented.
if(UTHUNK_BUILD_PROGRAMS)
    add_subdirectory(sandbox)
endif()

if(UTHUNK_SANITIZE)
    add_compile_options(-fsanitize=${UTHUNK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
    # Instrumented code is slow to optimise, and the thread tests are brief.
    if(UTHUNK_SANITIZE STREQUAL "thread")
        add_compile_options(-O0)
    else()
        add_compile_options(-O1)
    endif()
endif()

add_subdirectory(src)
if(UTHUNK_BUILD_PROGRAMS)
    include(cmake/Packages.cmake)
endif()

enable_testing()
if(UTHUNK_BUILD_BENCH)
    add_subdirectory(bench)
endif()
if(UTHUNK_BUILD_TESTS AND WIN32)
    add_subdirectory(tests/windows)
elseif(UTHUNK_BUILD_TESTS)
    find_package(GTest REQUIRED)
    add_subdirectory(tests/gtest)
    if(NOT UTHUNK_SANITIZE) # the sandbox is never instrumented
        add_subdirectory(tests/sandbox)
    endif()
    add_subdirectory(tests)
    add_subdirectory(tests/fuzz)
    add_subdirectory(tests/packaging)
endif()
