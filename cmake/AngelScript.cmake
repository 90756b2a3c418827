# uthunk_as_library gives <angelscript.h>, in the namespace AngelScript. On Windows it has the generic calling
# convention only.
set(way_out "-DUTHUNK_ANGELSCRIPT=OFF builds uthunk without AngelScript.")
set(version_pattern "define ANGELSCRIPT_VERSION[ \t]+235[0-9][0-9]")

if(WIN32)
    # Debian packages it for Linux only.
    set(UTHUNK_ANGELSCRIPT_DIR "${uthunk_sources}/angelscript" CACHE PATH "AngelScript 2.35 SDK folder")
    if(UTHUNK_ANGELSCRIPT_DIR STREQUAL "${uthunk_sources}/angelscript" AND NOT EXISTS "${UTHUNK_ANGELSCRIPT_DIR}")
        execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/setup.sh" --sources-only "${uthunk_sources}" angelscript)
    endif()
    uthunk_require_source("AngelScript 2.35" UTHUNK_ANGELSCRIPT_DIR angelscript/include/angelscript.h
                          "${version_pattern}" "${way_out}")
    set(uthunk_as_headers "${UTHUNK_ANGELSCRIPT_DIR}/angelscript/include")

    file(GLOB sources "${UTHUNK_ANGELSCRIPT_DIR}/angelscript/source/*.cpp")
    uthunk_add_amalgam(uthunk_as_library angelscript.cpp ${sources})
    target_compile_definitions(uthunk_as_library PUBLIC AS_MAX_PORTABILITY PRIVATE AS_USE_NAMESPACE)
    target_compile_options(uthunk_as_library PRIVATE -fno-strict-aliasing)
else()
    find_path(UTHUNK_ANGELSCRIPT_INCLUDE_DIR angelscript.h DOC "Has AngelScript 2.35's angelscript.h")
    find_library(UTHUNK_ANGELSCRIPT_LIBRARY libangelscript.a DOC "Position-independent, built with AS_USE_NAMESPACE")
    set(uthunk_as_headers "${UTHUNK_ANGELSCRIPT_INCLUDE_DIR}")
    if(NOT EXISTS "${uthunk_as_headers}/angelscript.h" OR NOT EXISTS "${UTHUNK_ANGELSCRIPT_LIBRARY}")
        message(FATAL_ERROR "AngelScript 2.35 is missing. On Debian 12, install angelscript-dev. Elsewhere, pass "
                            "-DUTHUNK_ANGELSCRIPT_INCLUDE_DIR=FOLDER -DUTHUNK_ANGELSCRIPT_LIBRARY=FILE. ${way_out}")
    endif()
    file(STRINGS "${uthunk_as_headers}/angelscript.h" lines REGEX "${version_pattern}")
    if(NOT lines)
        message(FATAL_ERROR "${uthunk_as_headers}/angelscript.h is of another version than AngelScript 2.35, "
                            "which uthunk cannot use. ${way_out}")
    endif()

    add_library(uthunk_as_library INTERFACE)
    target_link_libraries(uthunk_as_library INTERFACE "${UTHUNK_ANGELSCRIPT_LIBRARY}" Threads::Threads)
    # Some of the archive's objects lack the note that keeps the stack from being executable.
    target_link_options(uthunk_as_library INTERFACE LINKER:-z,noexecstack,--exclude-libs,libangelscript.a)
endif()
target_include_directories(uthunk_as_library SYSTEM INTERFACE "${uthunk_as_headers}")
target_compile_definitions(uthunk_as_library INTERFACE AS_USE_NAMESPACE)
