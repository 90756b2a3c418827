uthunk_add_layer(base)
target_include_directories(uthunk_base SYSTEM PRIVATE "${UTHUNK_UTFCPP_INCLUDE_DIR}")

uthunk_add_layer(os USES base)
target_link_libraries(uthunk_os PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

uthunk_add_layer(engine USES os)
target_include_directories(uthunk_engine SYSTEM PRIVATE "${UTHUNK_UTFCPP_INCLUDE_DIR}")
target_link_libraries(uthunk_engine PRIVATE uthunk_zydis)

uthunk_add_layer(plan USES engine)

add_subdirectory(../jit ../jit)
add_subdirectory(ffi)
uthunk_add_layer(ffi_ir USES ffi jit/compiler)

uthunk_add_layer(frames USES plan jit/x64)
uthunk_add_layer(hook USES frames jit/engine)

uthunk_add_layer(builder USES frames jit/engine)
target_include_directories(uthunk_builder SYSTEM PRIVATE "${UTHUNK_UTFCPP_INCLUDE_DIR}")

uthunk_add_layer(lua/core USES plan jit/lua)
uthunk_add_layer(lua/values USES lua/core builder)
file(GLOB scripts CONFIGURE_DEPENDS lua/values/geometry/*.lua)
uthunk_embed_lua(uthunk_lua_values geometry_scripts lua/values ${scripts})
uthunk_add_layer(lua/calls USES lua/values hook jit/compiler)
uthunk_add_layer(lua/ue USES lua/calls ffi_ir)

# The public C++ API of include/uthunk.
uthunk_add_layer(api USES lua/ue)
add_library(uthunk::uthunk ALIAS uthunk_api)
target_compile_features(uthunk_api INTERFACE cxx_std_20)

if(NOT UTHUNK_BUILD_PROGRAMS)
    return()
endif()

uthunk_add_layer(luajit USES ffi)
file(GLOB scripts CONFIGURE_DEPENDS luajit/*.lua)
uthunk_embed_lua(uthunk_luajit luajit_scripts luajit ${scripts})

uthunk_add_layer(tools/dump USES hook)
target_include_directories(uthunk_tools_dump SYSTEM PUBLIC "${UTHUNK_RAPIDJSON_INCLUDE_DIR}")
target_include_directories(uthunk_tools_dump SYSTEM PRIVATE "${UTHUNK_UTFCPP_INCLUDE_DIR}")
target_link_libraries(uthunk_tools_dump PRIVATE -l:libz.a)

uthunk_add_layer(tools/diff USES base)
target_include_directories(uthunk_tools_diff SYSTEM PRIVATE "${UTHUNK_RAPIDJSON_INCLUDE_DIR}")
target_link_libraries(uthunk_tools_diff PRIVATE -l:libz.a)

uthunk_add_layer(tools/profiler USES lua/calls)
target_include_directories(uthunk_tools_profiler SYSTEM PRIVATE "${UTHUNK_RAPIDJSON_INCLUDE_DIR}")

uthunk_add_layer(tools/inspection USES hook)

uthunk_add_layer(tools/control USES os)
target_include_directories(uthunk_tools_control SYSTEM PUBLIC "${UTHUNK_RAPIDJSON_INCLUDE_DIR}")
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # RapidJSON 1.1.0's document.h has an unused template member that Clang rejects once it has parsed it.
    target_compile_options(uthunk_tools_control PUBLIC -fdelayed-template-parsing -Wno-delayed-template-parsing-in-cxx20)
    target_compile_options(uthunk_tools_diff PRIVATE -fdelayed-template-parsing -Wno-delayed-template-parsing-in-cxx20)
endif()

uthunk_add_layer(tools/terminal USES os)
target_include_directories(uthunk_tools_terminal SYSTEM PRIVATE "${UTHUNK_UTFCPP_INCLUDE_DIR}")

if(UTHUNK_ANGELSCRIPT)
    uthunk_add_layer(angelscript USES hook builder)
    target_link_libraries(uthunk_angelscript PRIVATE uthunk_as_library)
    file(GLOB scripts CONFIGURE_DEPENDS angelscript/*.txt angelscript/library/*.as)
    uthunk_embed_lua(uthunk_angelscript angelscript_files angelscript ${scripts})
    target_compile_definitions(uthunk_angelscript INTERFACE UTHUNK_ANGELSCRIPT)
endif()

uthunk_add_layer(mods USES api luajit tools/control tools/dump tools/inspection tools/profiler tools/terminal
                 DATA angelscript/scripts.hpp)
if(UTHUNK_ANGELSCRIPT)
    target_link_libraries(uthunk_mods PRIVATE uthunk_angelscript)
endif()
target_include_directories(uthunk_mods SYSTEM PRIVATE "${UTHUNK_UTFCPP_INCLUDE_DIR}")
file(GLOB scripts CONFIGURE_DEPENDS mods/common/*.lua mods/manager/*.lua)
uthunk_embed_lua(uthunk_mods manager_scripts . ${scripts})
file(GLOB scripts CONFIGURE_DEPENDS mods/common/*.lua mods/guest/*.lua tools/stubs/annotations.lua)
uthunk_embed_lua(uthunk_mods guest_scripts . ${scripts})
file(GLOB scripts CONFIGURE_DEPENDS mods/live/*.lua tools/fit/*.lua)
list(FILTER scripts EXCLUDE REGEX "/fit\\.lua$")
uthunk_embed_lua(uthunk_mods live_scripts . ${scripts})

foreach(dialect h7 ue4ss)
    uthunk_add_layer(dialects/${dialect} USES mods)
    file(GLOB scripts CONFIGURE_DEPENDS dialects/${dialect}/*.lua)
    uthunk_embed_lua(uthunk_dialects_${dialect} ${dialect}_scripts . ${scripts})
endforeach()
file(GLOB scripts CONFIGURE_DEPENDS dialects/ue4ss/on_demand/*.lua)
uthunk_embed_lua(uthunk_dialects_ue4ss ue4ss_on_demand_scripts . ${scripts})

uthunk_add_layer(tools/check USES mods)
file(GLOB scripts CONFIGURE_DEPENDS tools/check/*.lua)
uthunk_embed_lua(uthunk_tools_check check_scripts . ${scripts})

uthunk_add_layer(tools/commands USES base)
uthunk_embed_lua(uthunk_tools_commands tool_scripts tools
                 tools/fit/fit.lua tools/repl/repl.lua tools/stubs/stubs.lua tools/tester/tester.lua)

add_subdirectory(loader)
add_subdirectory(cli)
