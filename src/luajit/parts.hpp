#pragma once

// The parts of Lua 5.1's library that Lua code cannot supply. Each is in the file of its name, and reports
// bad input by Lua errors.

#include <lua.hpp>

namespace uthunk::luajit {

// getfenv and setfenv, as globals and in `debug`.
void add_environments(lua_State* L);
// newproxy.
void add_proxies(lua_State* L);
// What `math` has lost since.
void add_mathematics(lua_State* L);

inline void push_weak_keyed_table(lua_State* L) {
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushliteral(L, "k");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
}

} // namespace uthunk::luajit
