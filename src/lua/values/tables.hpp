#pragma once

// Structs as plain Lua tables. The table of a struct has a metatable that makes its keys ignore case, and
// that carries what its fields do not show.

#include "base/suggest.hpp"
#include "lua/core/state.hpp"

namespace uthunk::lua {

void open_tables(State& state);

void push_table(lua_State* L, const plan::Type& type, const std::byte* data);

jit::StructCodec& struct_codec(lua_State* L, const plan::Struct& type);
// Null unless it has been made already, and using it runs no Lua.
const jit::StructCodec* finished_codec(const State& state, const plan::Struct& type);
// Pushes the metatable of the struct's copies. If that is new, it gets its operators only with the next use
// of any codec, so the maths of two structs can each hold the other's.
void push_unfinished_metatable(lua_State* L, const plan::Struct& type);
// Adds the names of the struct's methods.
void consider_struct_methods(lua_State* L, const plan::Struct& type, base::Suggestions& suggestions);
// Pushes the struct's method of exactly that name, if it has one.
bool push_struct_method(lua_State* L, const plan::Struct& type, std::string_view name);

struct CodecMetamethod {
    jit::StructCodec* codec = nullptr;
    bool is_newindex = false;
};

// Whose __index or __newindex the C closure at that address is. The codec is null for any other address.
// Never allocates, and the answer holds for as long as the state.
CodecMetamethod find_codec_metamethod(const State& state, const void* closure);

// The field that the string at `key` names, or null.
const plan::Field* field_of_key(lua_State* L, jit::StructCodec& codec, int key);

// Pushes the struct's table, as yet without its fields.
void push_empty_table(lua_State* L, const jit::StructCodec* codec, const std::byte* data,
                      const plan::Type* type);
// Never raises, and needs three stack slots.
void restore_hidden(lua_State* L, int index, const plan::Type& type, std::byte* data);

// Owns the code behind a codec.
struct CodecCode {
    void install(jit::TableCodec& codec, jit::Assembly read, jit::Assembly push);

    jit::Code reader;
    jit::Code pusher;
};

// Compiles the codecs that a thunk needs for a compiled type. Returns false if there is no executable memory.
bool compile_codecs(lua_State* L, const plan::Type& type);
const jit::TableCodec* compiled_codec(lua_State* L, const plan::Type& type);

} // namespace uthunk::lua
