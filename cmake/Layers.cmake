# A source named *_linux.cpp or *_windows.cpp is for that system only.
if(WIN32)
    set(uthunk_system windows)
    set(uthunk_other_system linux)
else()
    set(uthunk_system linux)
    set(uthunk_other_system windows)
endif()

# The standard headers take half of a typical file's time, so they are compiled once. clang-tidy reads each
# file without them, which shows a missing include.
function(uthunk_use_standard_headers target)
    if(NOT TARGET uthunk_standard_headers)
        file(CONFIGURE OUTPUT standard_headers.cpp CONTENT "")
        add_library(uthunk_standard_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/standard_headers.cpp")
        uthunk_make_private(uthunk_standard_headers)
        target_precompile_headers(uthunk_standard_headers PRIVATE
            <algorithm> <array> <atomic> <bit> <chrono> <cstring> <filesystem> <functional> <map> <memory> <mutex>
            <optional> <set> <span> <stdexcept> <string> <unordered_map> <variant> <vector>)
    endif()
    target_precompile_headers(${target} REUSE_FROM uthunk_standard_headers)
    # A compiler that cannot use them reads the headers instead.
    target_compile_options(${target} PRIVATE -Wno-error=invalid-pch)
endfunction()

# uthunk_add_layer(NAME FOLDER folder USES layers... [DATA headers...])
#
# Adds the static library uthunk_NAME, made of the sources in FOLDER. The build fails if one includes a header
# of a layer that it does not use. DATA names single headers of other layers that hold plain data only.
function(uthunk_add_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 layer "" "FOLDER" "USES;DATA")
    set(folder "${CMAKE_CURRENT_SOURCE_DIR}/${layer_FOLDER}")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS "${folder}/*.hpp" "${folder}/*.cpp")
    list(FILTER files EXCLUDE REGEX "_${uthunk_other_system}\\.cpp$")
    set(allowed ${name} ${layer_USES} ${layer_DATA})
    list(JOIN allowed "|" allowed)
    set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${name}.includes-checked")
    add_custom_command(
        OUTPUT "${stamp}"
        COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${folder}" "-DALLOWED=${allowed}" "-DSTAMP=${stamp}"
                -P "${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake"
        DEPENDS ${files}
        COMMENT "Checking the includes of ${name}"
        VERBATIM)
    # As a source of the library, the stamp would make each layer wait until those below it are built.
    add_custom_target(check_includes_of_uthunk_${name} DEPENDS "${stamp}")

    add_library(uthunk_${name} STATIC ${files})
    add_dependencies(uthunk_${name} check_includes_of_uthunk_${name})
    uthunk_make_private(uthunk_${name})
    uthunk_use_standard_headers(uthunk_${name})
    uthunk_batch_sources(uthunk_${name})
    target_include_directories(uthunk_${name} PUBLIC "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src"
                                                     "${PROJECT_SOURCE_DIR}")
    list(TRANSFORM layer_USES PREPEND uthunk_)
    target_link_libraries(uthunk_${name} PUBLIC ${layer_USES} uthunk_fmt)
endfunction()
