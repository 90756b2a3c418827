# asmjit, Lua and Zydis are compiled here from source: the packaged archives are not position-independent,
# and a shared Lua would be confused with a game's own.

include("${CMAKE_CURRENT_LIST_DIR}/Sources.cmake")
uthunk_provide_source(asmjit)
uthunk_provide_source(lua)
uthunk_provide_source(zydis)

find_package(Threads REQUIRED)

include("${CMAKE_CURRENT_LIST_DIR}/HostHeaders.cmake")
uthunk_find_headers(UTHUNK_FMT_INCLUDE_DIR fmt/format-inl.h fmt)
# Zydis needs only the headers of Zycore, which few systems besides Debian package.
find_path(UTHUNK_ZYCORE_INCLUDE_DIR Zycore/Types.h PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH)
if(UTHUNK_ZYCORE_INCLUDE_DIR AND NOT UTHUNK_ZYCORE_DIR AND NOT UTHUNK_ZYCORE_URL)
    uthunk_find_headers(UTHUNK_ZYCORE_INCLUDE_DIR Zycore/Types.h Zycore)
else()
    uthunk_provide_source(zycore)
    set(UTHUNK_ZYCORE_INCLUDE_DIR "${UTHUNK_ZYCORE_DIR}/include")
endif()
uthunk_find_headers(UTHUNK_UTFCPP_INCLUDE_DIR utf8.h utf8.h utf8)
if(UTHUNK_BUILD_PROGRAMS)
    uthunk_provide_source(httplib)
    uthunk_find_headers(UTHUNK_CLI11_INCLUDE_DIR CLI/CLI.hpp CLI)
    uthunk_find_headers(UTHUNK_RAPIDJSON_INCLUDE_DIR rapidjson/writer.h rapidjson)
endif()

# The toolchain for an old glibc has no zlib. The host's archive names no symbol versions, so it links with either.
if(UTHUNK_BUILD_PROGRAMS AND CMAKE_CROSSCOMPILING AND NOT WIN32)
    uthunk_find_headers(UTHUNK_ZLIB_INCLUDE_DIR zlib.h zlib.h zconf.h)
    find_library(UTHUNK_ZLIB_ARCHIVE libz.a PATHS /usr/lib/x86_64-linux-gnu /usr/lib64 REQUIRED)
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/host_archives")
    file(CREATE_LINK "${UTHUNK_ZLIB_ARCHIVE}" "${PROJECT_BINARY_DIR}/host_archives/libz.a" SYMBOLIC)
    add_link_options("-L${PROJECT_BINARY_DIR}/host_archives")
endif()

# Code that goes into libuthunk.so, which exports nothing.
function(uthunk_make_private target)
    # A DLL exports only what is marked, and MinGW's linker drops no function that has unwind data.
    if(WIN32)
        return()
    endif()
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                               CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections -fno-semantic-interposition)
endfunction()

# Compiles `ARGN` as one translation unit, which is several times quicker than file by file.
function(uthunk_add_amalgam target file)
    list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE includes)
    list(JOIN includes "" text)
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/amalgams/${file}" CONTENT "${text}" @ONLY)
    add_library(${target} STATIC "${PROJECT_BINARY_DIR}/amalgams/${file}")
    uthunk_make_private(${target})
endfunction()

file(GLOB sources "${UTHUNK_ASMJIT_DIR}/src/asmjit/core/*.cpp" "${UTHUNK_ASMJIT_DIR}/src/asmjit/x86/*.cpp")
uthunk_add_amalgam(uthunk_asmjit asmjit.cpp ${sources})
target_include_directories(uthunk_asmjit SYSTEM PUBLIC "${UTHUNK_ASMJIT_DIR}/src")
target_compile_definitions(uthunk_asmjit PUBLIC ASMJIT_STATIC ASMJIT_NO_FOREIGN ASMJIT_NO_JIT ASMJIT_NO_BUILDER
                                                ASMJIT_NO_COMPILER ASMJIT_NO_LOGGING ASMJIT_NO_DEPRECATED)

# The packaged fmt is a shared library, and a game's folder should not need one.
uthunk_add_amalgam(uthunk_fmt fmt.cpp "${PROJECT_SOURCE_DIR}/cmake/fmt_instances.inc")
target_include_directories(uthunk_fmt SYSTEM PUBLIC "${UTHUNK_FMT_INCLUDE_DIR}")

file(GLOB sources "${UTHUNK_ZYDIS_DIR}/src/*.c")
list(FILTER sources EXCLUDE REGEX "Encoder[^/]*$")
add_library(uthunk_zydis STATIC ${sources})
uthunk_make_private(uthunk_zydis)
target_include_directories(uthunk_zydis SYSTEM PUBLIC "${UTHUNK_ZYDIS_DIR}/include" "${UTHUNK_ZYCORE_INCLUDE_DIR}"
                                               PRIVATE "${UTHUNK_ZYDIS_DIR}/src")
target_compile_definitions(uthunk_zydis PUBLIC ZYDIS_STATIC_BUILD ZYCORE_STATIC_BUILD)

file(GLOB sources "${UTHUNK_LUA_DIR}/src/*.c")
list(FILTER sources EXCLUDE REGEX "/luac?\\.c$")
include("${CMAKE_CURRENT_LIST_DIR}/PatchLua.cmake")
uthunk_patch_lua(sources)
add_library(uthunk_lua54 STATIC ${sources})
uthunk_make_private(uthunk_lua54)
target_include_directories(uthunk_lua54 SYSTEM PUBLIC "${UTHUNK_LUA_DIR}/src" PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(uthunk_lua54 PUBLIC $<$<NOT:$<BOOL:${WIN32}>>:LUA_USE_LINUX> PRIVATE UTHUNK_BUILDING_LUA)
target_compile_options(uthunk_lua54 PRIVATE -include "${PROJECT_SOURCE_DIR}/jit/lua/cleanup.h")
target_link_libraries(uthunk_lua54 PUBLIC m ${CMAKE_DL_LIBS})
if(WIN32)
    # Lua's file functions take UTF-8 names, as everything else in a script is.
    target_sources(uthunk_lua54 PRIVATE "${PROJECT_SOURCE_DIR}/cmake/lua_utf8_files.c")
    target_compile_definitions(uthunk_lua54 PRIVATE fopen=uthunk_fopen freopen=uthunk_freopen
                                                    remove=uthunk_remove rename=uthunk_rename)
else()
    target_compile_options(uthunk_lua54 PRIVATE "SHELL:-include \"${PROJECT_SOURCE_DIR}/cmake/lua_linux_paths.h\"")
endif()
if(UTHUNK_SANITIZE MATCHES "address")
    # Catches a thunk or binding that leaves Lua with a dangling value or an unbalanced stack.
    target_compile_options(uthunk_lua54 PRIVATE -fsanitize=address -g1 -UNDEBUG -DLUA_USE_APICHECK)
endif()
