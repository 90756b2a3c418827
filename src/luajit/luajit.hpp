#pragma once

// What `--luajit` and a manifest's `luajit = true` do to a state.

struct lua_State;

namespace uthunk::luajit {

// A lua_CFunction. It gives the state LuaJIT's NULL, its number literals, and the names of its library that
// Lua 5.4 lacks. Returns the function that rewrites the literals in a source text, for a caller that loads
// scripts by other means than `load`. Call it once, after ffi::preload and before any script runs.
int open(lua_State* L);

} // namespace uthunk::luajit
