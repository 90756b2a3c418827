#pragma once

// The generic path's entry points, by the file that defines them.

#include "ffi/cdata.hpp"

namespace uthunk::ffi {

// members.cpp
int index_cdata(World& world, lua_State* L);
int assign_cdata(World& world, lua_State* L);

// calls.cpp
int call_cdata(World& world, lua_State* L);
int raise_pending_error(World& world, lua_State* L);
// Throws if a parameter or the result cannot be passed.
Function& function_of(Type* type);
// Between a value's bytes and its registers. Both move whole words.
void to_registers(jit::CRegisters& registers, const jit::CPlace& place, const std::byte* from);
void from_registers(const jit::CRegisters& registers, const jit::CPlace& place, std::byte* to);
// Extends a small integer through its word, as callers and callees may expect.
void widen(CKind kind, std::byte* word);

// callbacks.cpp
const void* new_callback(lua_State* L, int index, Type* function_type);
int set_callback(World& world, lua_State* L);
int free_callback(World& world, lua_State* L);
int new_detour(World& world, lua_State* L);
void run_callback(jit::CCallback* head, jit::CRegisters* registers, std::byte* stack);
void finish_callback(jit::CCallback* head, jit::CRegisters* registers, int status, int calls_in_progress);

// operators.cpp
// Sets all metamethods but __index, __newindex, __call and __gc in the table on top.
void set_operators(World& world, lua_State* L);
// ffi.eq: takes any two values.
int are_equal(World& world, lua_State* L);

// namespaces.cpp
// A null library is the default namespace.
void push_namespace(World& world, lua_State* L, void* library);
int load_namespace(World& world, lua_State* L);

// module.cpp
void push_ffi_module(World& world, lua_State* L);
// Empty for another function.
std::string_view name_in_ffi_module(lua_CFunction function);
// As ffi.istype, for the type of a cdata or for the one at that index.
bool counts_as(Type* type, Type* given);
bool has_type(const World& world, lua_State* L, Type* type, int index);
int finalize_cdata(World& world, lua_State* L);

// bit.cpp
void push_bit_module(World& world, lua_State* L);
std::string_view name_in_bit_module(lua_CFunction function);

// wrappers.cpp
void prepare_wrappers(lua_State* L);
void install_wrappers(World& world, lua_State* L);
// The name and the code of the function of Lua's that this one wraps. Else the code is null.
std::pair<std::string_view, lua_CFunction> find_wrapped(lua_CFunction wrapper);

} // namespace uthunk::ffi
