#pragma once

// The interpreter's conversions: the reference for what thunks do, and the source of every error message.
// Each needs four free stack slots, and may raise out-of-memory.

#include "lua/views.hpp"

namespace uthunk::lua {

// Pushes a value that shares nothing with the engine's. A struct becomes a table.
void push_copy(lua_State* L, const plan::Type& type, const std::byte* value);
// Pushes a struct as a reference into `holder`, and anything else as a copy.
void push_live(lua_State* L, const plan::Type& type, std::byte* value, const Holder& holder);

// Writes onto an initialised value. If it throws, the value is valid but may be half written.
// `depth` counts the tables around the Lua value.
void store(lua_State* L, int index, const plan::Type& type, std::byte* value, int depth = 0);
// Writes all or nothing.
void assign(lua_State* L, int index, const plan::Type& type, std::byte* value);

void store_struct(lua_State* L, int index, const plan::Struct& type, std::byte* value, int depth);
void push_string(lua_State* L, const std::byte* string);

} // namespace uthunk::lua
