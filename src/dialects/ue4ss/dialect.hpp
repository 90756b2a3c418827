#pragma once

#include "mods/host/dialect.hpp"

namespace uthunk::ue4ss {

// UE4SS's Lua API.
extern const mods::Dialect dialect;

// Its parts of the `native` module. Each adds its functions to the table on top.
void add_wrapper_functions(lua_State* L);
void add_memory_functions(lua_State* L);
void add_custom_member_functions(lua_State* L);
void add_dump_functions(lua_State* L);
// For functions that the table on top has.
void add_intrinsics(lua_State* L);

} // namespace uthunk::ue4ss
