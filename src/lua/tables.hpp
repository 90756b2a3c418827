#pragma once

// Structs as plain Lua tables. The table of a struct has a metatable that makes its keys ignore case, and
// that carries the bytes which reflection does not describe.

#include "lua/state.hpp"

namespace uthunk::lua {

using jit::TableCodec;

void open_tables(State& state);

void push_table(lua_State* L, const plan::Struct& type, const std::byte* data);
// Writes the fields that the table names.
void store_table(lua_State* L, int index, const plan::Struct& type, std::byte* data, int depth);

// Compiles the codecs that a thunk needs for the type. Returns false if there is no executable memory.
bool compile_codecs(lua_State* L, const plan::Type& type);
const TableCodec* compiled_codec(lua_State* L, const plan::Struct* type);

// Pushes the struct's table, as yet without its fields.
void push_empty_table(lua_State* L, const TableCodec* codec, const std::byte* data);
// Never raises, and needs two stack slots.
void restore_hidden_bytes(lua_State* L, int index, const plan::Struct& type, std::byte* data);

} // namespace uthunk::lua
