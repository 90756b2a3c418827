uthunk_add_layer(ffi USES jit/ffi)

if(NOT UTHUNK_BUILD_PROGRAMS)
    return()
endif()

# uthunk-lua, which `uthunk lua` starts.
add_executable(uthunk-lua ../cli/lua_main.cpp)
target_link_libraries(uthunk-lua PRIVATE uthunk_luajit uthunk_ffi_ir)
target_link_options(uthunk-lua PRIVATE LINKER:--gc-sections)

if(WIN32)
    return()
endif()

# ffi.so must call its host's Lua. So it links the archives as files, which leaves out the Lua that they name.
add_library(uthunk_ffi_module MODULE ../loader/ffi_module.cpp)
uthunk_make_private(uthunk_ffi_module)
set_target_properties(uthunk_ffi_module PROPERTIES OUTPUT_NAME ffi PREFIX "")
target_include_directories(uthunk_ffi_module SYSTEM PRIVATE "${UTHUNK_LUA_DIR}/src")
target_include_directories(uthunk_ffi_module PRIVATE .. "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(uthunk_ffi_module PRIVATE LUA_USE_LINUX)
foreach(archive IN ITEMS ffi jit_ffi jit_lua jit_engine jit_x64 os base asmjit zydis fmt)
    target_link_libraries(uthunk_ffi_module PRIVATE $<TARGET_FILE:uthunk_${archive}>)
    add_dependencies(uthunk_ffi_module uthunk_${archive})
endforeach()
# It is never unloaded: it owns a signal handler and process-wide code memory.
target_link_options(uthunk_ffi_module PRIVATE
    "LINKER:--gc-sections,-z,nodelete,-z,noexecstack,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
configure_file(bit.lua "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bit.lua" COPYONLY)
