# The stand-in game: per engine profile, a static library and a stripped executable.
# It also configures on its own, with `cmake -S sandbox`.
cmake_minimum_required(VERSION 3.25)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    project(uthunk-sandbox LANGUAGES CXX)
    option(UTHUNK_WERROR "Treat warnings as errors" OFF)
    set(CMAKE_CXX_STANDARD 20)
    set(CMAKE_CXX_STANDARD_REQUIRED ON)
    set(CMAKE_CXX_EXTENSIONS OFF)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
    add_compile_options(-Wall -Wextra -Wconversion $<$<BOOL:${UTHUNK_WERROR}>:-Werror>)
endif()

set(UTHUNK_SANDBOX_OPTIMIZATION -O2 CACHE STRING "How the sandbox is optimised: -O1, -O2, -O3 or -Os")
set(UTHUNK_SANDBOX_ONLY "" CACHE STRING "The sandbox profiles to build; empty for the usual ones")
set(UTHUNK_SANDBOX_MUTANT "" CACHE FILEPATH "The header of the profile called mutant")
set(UTHUNK_SANDBOX_MUTANT_STYLE "" CACHE STRING "How that is built: a list of clang, msvc, modular and no-pie")
set(UTHUNK_SANDBOX_SCHEMA "" CACHE FILEPATH "Another build's libsandbox_schema.a, to use instead of compiling it")

# The stock profiles, oldest first, and then the one that deviates.
set(known_profiles ue4.22 ue4.27 ue5.1 ue5.6 ue5.7 deviant)
set(known_ue3_profiles ue3 ue3-pack8)
# These are only programs, and cost half as much to build: see LightProfiles.cmake.
set(known_light_profiles ue4.18 ue4.21 ue5.3 ue5.4 ue5.8 development modular)
if(WIN32)
    list(APPEND known_light_profiles msvc)
endif()
if(UTHUNK_SANDBOX_MUTANT)
    list(APPEND known_light_profiles mutant)
endif()
if(UTHUNK_SANDBOX_ONLY)
    set(wanted_profiles ${UTHUNK_SANDBOX_ONLY})
elseif(WIN32)
    set(wanted_profiles ue3 ue4.27 ue5.6 deviant modular)
    find_program(UTHUNK_CLANG clang++-19)
    find_program(UTHUNK_LLD ld.lld-19)
    if(UTHUNK_CLANG AND UTHUNK_LLD)
        list(APPEND wanted_profiles msvc)
    endif()
elseif(UTHUNK_SANITIZE)
    set(wanted_profiles ${known_ue3_profiles} ${known_profiles})
else()
    set(wanted_profiles ${known_ue3_profiles} ${known_profiles} ${known_light_profiles})
endif()
set(UTHUNK_SANDBOX_PROFILES "")
set(UTHUNK_SANDBOX_UE3_PROFILES "")
set(UTHUNK_SANDBOX_LIGHT_PROFILES "")
foreach(profile IN LISTS known_ue3_profiles known_profiles known_light_profiles)
    if(profile IN_LIST wanted_profiles)
        if(profile IN_LIST known_ue3_profiles)
            list(APPEND UTHUNK_SANDBOX_UE3_PROFILES ${profile})
        elseif(profile IN_LIST known_light_profiles)
            list(APPEND UTHUNK_SANDBOX_LIGHT_PROFILES ${profile})
        else()
            list(APPEND UTHUNK_SANDBOX_PROFILES ${profile})
        endif()
        list(REMOVE_ITEM wanted_profiles ${profile})
    endif()
endforeach()
if(wanted_profiles)
    message(FATAL_ERROR "UTHUNK_SANDBOX_ONLY names ${wanted_profiles}, "
                        "but the profiles are ${known_ue3_profiles};${known_profiles};${known_light_profiles}.")
endif()
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    set(UTHUNK_SANDBOX_PROFILES "${UTHUNK_SANDBOX_PROFILES}" PARENT_SCOPE)
    set(UTHUNK_SANDBOX_UE3_PROFILES "${UTHUNK_SANDBOX_UE3_PROFILES}" PARENT_SCOPE)
    set(UTHUNK_SANDBOX_LIGHT_PROFILES "${UTHUNK_SANDBOX_LIGHT_PROFILES}" PARENT_SCOPE)
endif()

find_package(Threads REQUIRED)
add_library(sandbox_dependencies INTERFACE)
include(../cmake/HostHeaders.cmake)
uthunk_find_headers(UTHUNK_RAPIDJSON_INCLUDE_DIR rapidjson/writer.h rapidjson)
uthunk_find_headers(UTHUNK_UTFCPP_INCLUDE_DIR utf8.h utf8.h utf8)
target_include_directories(sandbox_dependencies SYSTEM INTERFACE
    "${UTHUNK_RAPIDJSON_INCLUDE_DIR}" "${UTHUNK_UTFCPP_INCLUDE_DIR}")
target_link_libraries(sandbox_dependencies INTERFACE -l:libz.a ${CMAKE_DL_LIBS})
if(WIN32)
    # MSVC's code reaches globals directly, where MinGW's default model goes through a table of pointers.
    add_compile_options(-mcmodel=small)
else()
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()

# As a shipped game: optimised and uninstrumented, whatever the build type.
# Engine objects are zeroed bytes viewed through non-standard-layout structs, hence the last two.
add_compile_options(-O2 -g0 -fno-sanitize=all -fcf-protection=none -fno-strict-aliasing -Wno-invalid-offsetof)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# What does not depend on the profile is compiled once. It is no engine code, so it is always at -O2.
add_library(sandbox_schema STATIC
    common/schema/declarer.cpp
    common/schema/dump_file.cpp
    common/schema/dump_reader.cpp
    common/schema/dump_value.cpp
    common/schema/dump_version.cpp
    common/schema/flag_names.cpp
    common/schema/layout.cpp
    common/schema/merge.cpp
    common/schema/paks.cpp
    common/schema/resolve.cpp
    common/schema/schema.cpp
    common/schema/ue3_declarer.cpp
    common/schema/ue3_dump.cpp
    common/schema/unicode.cpp
    common/system/entries.cpp
    common/system/linux.cpp
    common/system/windows.cpp)
target_include_directories(sandbox_schema PRIVATE .)
# It refers to the engine, so only the library that uses it must get it.
set_source_files_properties(common/system/entries.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(sandbox_schema PRIVATE sandbox_dependencies)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # RapidJSON 1.1.0 has an ill-formed template member that nothing uses, and Clang 19 rejects it on sight.
    set_source_files_properties(common/schema/dump_reader.cpp common/schema/dump_value.cpp PROPERTIES
        COMPILE_OPTIONS "-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20")
endif()

add_library(sandbox_main OBJECT common/main.cpp common/main_windows.cpp)
target_include_directories(sandbox_main PRIVATE . include)

# Each folder is one translation unit. Exec functions are thereby compiled apart from the engine's core, as
# they are in a game.
set(profile_sources "")
foreach(folder content engine oracle)
    file(GLOB sources CONFIGURE_DEPENDS common/${folder}/*.cpp ue4/${folder}/*.cpp)
    if(folder STREQUAL "oracle")
        list(APPEND sources ue4/boot.cpp ue4/facts.cpp)
    endif()
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
    list(APPEND profile_sources ${sources})
endforeach()

# UE3 has an engine and content of its own, on top of the same allocator.
set(ue3_sources "")
foreach(folder content engine oracle)
    file(GLOB sources CONFIGURE_DEPENDS ue3/${folder}/*.cpp)
    if(folder STREQUAL "oracle")
        list(APPEND sources ue3/boot.cpp)
    endif()
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ue3_${folder})
    list(APPEND ue3_sources ${sources})
endforeach()

function(sandbox_use_profile target id)
    string(REGEX MATCH "^ue3" generation ${id})
    if(NOT generation)
        set(generation ue4)
    endif()
    target_include_directories(${target} PUBLIC include PRIVATE .)
    set(header "${generation}/profiles/${id}.hpp")
    if(id STREQUAL "mutant")
        set(header "${UTHUNK_SANDBOX_MUTANT}")
    endif()
    target_compile_definitions(${target} PRIVATE SANDBOX_PROFILE_HEADER="${header}" $<$<STREQUAL:${generation},ue3>:SANDBOX_IS_UE3>)
endfunction()

function(sandbox_add_program profile)
    set(executable uthunk-sandbox-${profile})
    add_executable(${executable} $<TARGET_OBJECTS:sandbox_main>)
    target_link_libraries(${executable} PRIVATE ${ARGN})
    if(WIN32)
        target_link_libraries(${executable} PRIVATE dwmapi version dinput8 dxguid)
        # The stack is as large as Linux's.
        target_link_options(${executable} PRIVATE -s -static -municode LINKER:--exclude-all-symbols,--stack,0x800000)
    else()
        target_link_options(${executable} PRIVATE
            -s "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/common/no_exports.map")
    endif()
endfunction()

foreach(profile IN LISTS UTHUNK_SANDBOX_UE3_PROFILES UTHUNK_SANDBOX_PROFILES)
    string(MAKE_C_IDENTIFIER "${profile}" id)
    if(profile IN_LIST known_ue3_profiles)
        add_library(sandbox_${id} STATIC ${ue3_sources} common/engine/abi.cpp common/engine/binned_allocator.cpp)
    else()
        add_library(sandbox_${id} STATIC ${profile_sources})
    endif()
    sandbox_use_profile(sandbox_${id} ${id})
    set_target_properties(sandbox_${id} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP EXPORT_COMPILE_COMMANDS OFF)
    if(NOT UTHUNK_SANDBOX_OPTIMIZATION STREQUAL "-O2")
        target_compile_options(sandbox_${id} PRIVATE ${UTHUNK_SANDBOX_OPTIMIZATION})
    endif()
    # GCC takes a source that another includes for a header, in which a type without linkage is suspect.
    target_compile_options(sandbox_${id} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    target_link_libraries(sandbox_${id} PRIVATE sandbox_schema Threads::Threads)

    sandbox_add_program(${profile} sandbox_${id})
endforeach()

include(LightProfiles.cmake)

# Never built: it gives clang-tidy one entry per source file. The profiles share all their code.
add_library(sandbox_lint OBJECT EXCLUDE_FROM_ALL ${profile_sources})
sandbox_use_profile(sandbox_lint ue5_6)
add_library(sandbox_ue3_lint OBJECT EXCLUDE_FROM_ALL ${ue3_sources})
sandbox_use_profile(sandbox_ue3_lint ue3)
