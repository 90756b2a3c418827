uthunk_add_layer(os FOLDER os)
target_link_libraries(uthunk_os PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

uthunk_add_layer(engine FOLDER engine USES os)
target_include_directories(uthunk_engine SYSTEM PRIVATE "${UTHUNK_UTFCPP_INCLUDE_DIR}")
target_link_libraries(uthunk_engine PRIVATE uthunk_zydis)

uthunk_add_layer(plan FOLDER plan USES os engine)

add_subdirectory(ffi)

uthunk_add_layer(hook FOLDER hook USES os engine plan jit)

uthunk_add_layer(lua FOLDER lua USES os engine plan jit hook ffi)
target_link_libraries(uthunk_lua PUBLIC uthunk_lua54)

uthunk_add_layer(mods FOLDER mods USES os engine lua)
file(GLOB scripts CONFIGURE_DEPENDS mods/lua/*.lua)
uthunk_embed_lua(uthunk_mods mod_scripts ${scripts})

uthunk_add_layer(check FOLDER check USES os lua mods)
uthunk_embed_lua(uthunk_check check_scripts check/descriptions.lua check/runner.lua check/trials.lua)

# The public C++ API of include/uthunk.
uthunk_add_layer(api FOLDER api USES os engine plan jit hook lua)
add_library(uthunk::uthunk ALIAS uthunk_api)

add_library(uthunk_preload SHARED loader/preload.cpp)
uthunk_make_private(uthunk_preload)
set_target_properties(uthunk_preload PROPERTIES OUTPUT_NAME uthunk)
target_link_libraries(uthunk_preload PRIVATE uthunk_api uthunk_check uthunk_mods)
# libgcc stays shared: thunks must register their unwind data with the unwinder that the game uses.
target_link_options(uthunk_preload PRIVATE
    "LINKER:--gc-sections,-z,defs,-z,noexecstack,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/loader/exports.map")
if(NOT UTHUNK_SANITIZE)
    target_link_options(uthunk_preload PRIVATE -static-libstdc++)
endif()

add_executable(uthunk cli/main.cpp cli/sandbox_run.cpp)
list(JOIN UTHUNK_SANDBOX_PROFILES "\",\"" profiles)
target_compile_definitions(uthunk PRIVATE "UTHUNK_PROFILES=\"${profiles}\"")
target_compile_options(uthunk PRIVATE -O0 -fno-sanitize=all) # it only starts the sandbox, and CLI11 is slow to compile
target_include_directories(uthunk SYSTEM PRIVATE "${UTHUNK_CLI11_INCLUDE_DIR}")
target_link_libraries(uthunk PRIVATE uthunk_os)
list(TRANSFORM UTHUNK_SANDBOX_PROFILES PREPEND uthunk-sandbox- OUTPUT_VARIABLE sandboxes)
add_dependencies(uthunk uthunk_preload ${sandboxes})
