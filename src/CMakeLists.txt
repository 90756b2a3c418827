uthunk_add_layer(os FOLDER os)
target_link_libraries(uthunk_os PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

uthunk_add_layer(engine FOLDER engine USES os)
target_include_directories(uthunk_engine SYSTEM PRIVATE "${UTHUNK_UTFCPP_INCLUDE_DIR}")
target_link_libraries(uthunk_engine PRIVATE uthunk_zydis)

uthunk_add_layer(plan FOLDER plan USES os engine)

add_subdirectory(ffi)

uthunk_add_layer(hook FOLDER hook USES os engine plan jit)

uthunk_add_layer(builder FOLDER builder USES os engine plan jit)
target_link_libraries(uthunk_builder PRIVATE uthunk_zydis)
target_include_directories(uthunk_builder SYSTEM PRIVATE "${UTHUNK_UTFCPP_INCLUDE_DIR}")

uthunk_add_layer(lua FOLDER lua USES os engine plan jit hook ffi builder)
target_link_libraries(uthunk_lua PUBLIC uthunk_lua54)

# The public C++ API of include/uthunk.
uthunk_add_layer(api FOLDER api USES os engine plan jit hook builder lua)
add_library(uthunk::uthunk ALIAS uthunk_api)
target_compile_features(uthunk_api INTERFACE cxx_std_20)

if(NOT UTHUNK_BUILD_PROGRAMS)
    return()
endif()

uthunk_add_layer(dump FOLDER dump USES os engine plan hook)
target_include_directories(uthunk_dump SYSTEM PUBLIC "${UTHUNK_RAPIDJSON_INCLUDE_DIR}")
target_link_libraries(uthunk_dump PRIVATE -l:libz.a)

if(UTHUNK_ANGELSCRIPT)
    uthunk_add_layer(angelscript FOLDER angelscript USES os engine plan jit hook builder)
    target_link_libraries(uthunk_angelscript PRIVATE uthunk_as_library)
    target_compile_definitions(uthunk_angelscript INTERFACE UTHUNK_ANGELSCRIPT)
endif()

uthunk_add_layer(tools FOLDER tools USES os)
file(GLOB scripts CONFIGURE_DEPENDS tools/lua/*.lua)
uthunk_embed_lua(uthunk_tools tool_scripts ${scripts})

uthunk_add_layer(mods FOLDER mods USES os engine plan jit hook builder lua api dump DATA angelscript/scripts.hpp)
if(UTHUNK_ANGELSCRIPT)
    target_link_libraries(uthunk_mods PRIVATE uthunk_angelscript)
endif()
target_include_directories(uthunk_mods SYSTEM PRIVATE "${UTHUNK_UTFCPP_INCLUDE_DIR}")
file(GLOB scripts CONFIGURE_DEPENDS mods/lua/*.lua)
uthunk_embed_lua(uthunk_mods mod_scripts ${scripts})
file(GLOB scripts CONFIGURE_DEPENDS mods/ue4ss/*.lua)
uthunk_embed_lua(uthunk_mods ue4ss_scripts ${scripts})

uthunk_add_layer(check FOLDER check USES os lua mods)
uthunk_embed_lua(uthunk_check check_scripts check/descriptions.lua check/runner.lua check/trials.lua)

add_subdirectory(loader)
add_subdirectory(cli)
