#pragma once

// `reference.Key` and `reference.Key = value`, for objects, structs and a hook's args.

#include "lua/values/views.hpp"

#include <span>

namespace uthunk::lua {

// Makes the two metatables. Every object gets the methods.
void open_indexing(lua_State* L, std::span<const luaL_Reg> methods);
// Gives the metatables thunks or the generic path, as the mode says.
void choose_dispatchers(State& state);

// The property or field that the key in slot 2 names on the reference in slot 1. Throws if there is none.
// Pause the collector while it is used.
Spot field_spot(lua_State* L);

// The generic path's metamethods. They throw.
int index_object(lua_State* L);
int assign_object(lua_State* L);
int index_view(lua_State* L);
int assign_view(lua_State* L);

} // namespace uthunk::lua
