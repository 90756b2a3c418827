#pragma once

// Fills the member tables. Nothing here takes an operand from Lua's stack, so code can be made for a member
// before any script has used it. All of it may raise out-of-memory.

#include "lua/core/member_tables.hpp"

#include <span>

namespace uthunk::lua {

// Gives every object of the state these methods.
void add_object_methods(lua_State* L, std::span<const luaL_Reg> methods);

// What reading or writing that key reaches, or null. A method hides a property from reads only. The member
// lasts as long as the table.
Member* resolve_member(lua_State* L, MemberTable& table, std::string_view key, jit::Access access);

// Gives a property's member its thunk, if there can be one.
void compile_accessor(const State& state, const MemberTable& table, Member& member, jit::Access access);

// Looks up the function again, for a member that is outdated.
void renew_function_member(lua_State* L, const MemberTable& table, Member& member, std::string_view key);
// Marks the state's members that a new function of that name may hide.
void outdate_members(State& state, std::string_view name);

// Such as "; did you mean 'Health'?", or nothing.
std::string suggest_member(const MemberTable& table, std::string_view key);
// The same among what can be called.
std::string suggest_method(lua_State* L, const MemberTable& table, std::string_view key);

} // namespace uthunk::lua
