#pragma once

#include "jit/compiler/compiler.hpp"

namespace uthunk::ffi {

// Has the compiler turn the state's uses of `ffi` and `bit` into IR. Call it before any script runs. It may
// raise out-of-memory.
void add_ffi_host(lua_State* L, jit::compiler::Compiler& compiler);

} // namespace uthunk::ffi
