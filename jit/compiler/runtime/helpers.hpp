#pragma once

// What compiled code calls in the middle of an instruction. None of it runs a script or the collector, and
// none raises: where one gives 0 or null, nothing has changed and the interpreter tries again.

#include "jit/compiler/runtime/unit.hpp"

namespace uthunk::jit::compiler {

// At compile time: lays the keys out as Lua would. `places` gets each one's node, or the complement of its
// index in the array part.
bool draw_table(lua_State* L, unsigned array_size, unsigned hash_size, std::span<const TValue> keys,
                TableImage& image, std::span<std::int32_t> places);
// The values are left for the caller to write.
Table* copy_table(global_State* global, const TableImage* image);

// One without user values. Its payload is left as it is.
Udata* make_userdata(global_State* global, std::size_t size, Table* metatable);

// Takes a key and a value.
std::uint64_t insert_into_table(lua_State* L, Table* table, TValue* entry);
// Replaces the key by the next one and its value, or by two nils.
std::uint64_t find_next_entry(Table* table, TValue* entry);
// Takes a function and its arguments, and replaces the function by its one result. Lua's stack may move.
std::uint64_t call_harmless_function(lua_State* L, TValue* values, int arguments);
// Takes the operands from the activation's values, and leaves the result in the first. Gives its payload, or
// for a recipe with several types anything but null.
void* make_value(lua_State* L, const Recipe* recipe, Activation* activation, int operands);

} // namespace uthunk::jit::compiler
