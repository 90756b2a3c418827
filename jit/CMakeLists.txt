uthunk_add_layer(jit/x64 USES os)
target_link_libraries(uthunk_jit_x64 PRIVATE uthunk_asmjit uthunk_zydis)

uthunk_add_layer(jit/engine USES jit/x64
                 DATA plan/types.hpp plan/kinds.hpp engine/layout.hpp engine/values.hpp engine/flags.hpp hook/call.hpp
                      hook/listener.hpp engine/in_use.hpp)
target_link_libraries(uthunk_jit_engine PRIVATE uthunk_asmjit)

uthunk_add_layer(jit/lua USES jit/engine)
target_link_libraries(uthunk_jit_lua PUBLIC uthunk_lua54 PRIVATE uthunk_asmjit)

uthunk_add_layer(jit/ffi USES jit/lua)
target_link_libraries(uthunk_jit_ffi PRIVATE uthunk_asmjit)

uthunk_add_layer(jit/compiler USES jit/lua)
target_link_libraries(uthunk_jit_compiler PUBLIC uthunk_asmjit)
