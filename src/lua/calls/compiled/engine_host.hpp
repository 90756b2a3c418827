#pragma once

#include "lua/core/state.hpp"

namespace uthunk::lua {

// Gives the state its compiler. Call it once the metatables and the libraries are complete.
void open_compiler(lua_State* L);

// Drops the state's compiled code, which rests on its members, its functions and their modes.
void forget_compiled_code(const State& state);
// Frees the code that has been dropped, but for what is running.
void free_unused_code(const State& state);

} // namespace uthunk::lua
