#pragma once

#include "jit/compiler/host.hpp"

#include <unordered_map>

namespace uthunk::jit::compiler {

using Intrinsics = std::unordered_map<lua_CFunction, Intrinsic>;

// Each takes the functions from a state whose libraries no script has touched, inside a C function that has
// an argument.
void add_base_intrinsics(lua_State* L, Intrinsics& intrinsics);
void add_math_intrinsics(lua_State* L, Intrinsics& intrinsics);
void add_string_intrinsics(lua_State* L, Intrinsics& intrinsics);

// The C function that a library has under that name.
lua_CFunction library_function(lua_State* L, const char* library, const char* name);

// Branches and guards. None unless they are a few strings and integers.
std::optional<Value> concatenate(Translator& t, std::vector<Value> values);

// The argument at that position, from 0, or nil.
Value argument_of(Translator& translator, const Call& call, std::size_t index);

// For an intrinsic's last line.
inline bool give(Call& call, std::initializer_list<Value> results) {
    call.results = results;
    return true;
}

} // namespace uthunk::jit::compiler
