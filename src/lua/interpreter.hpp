#pragma once

#include "lua/state.hpp"

namespace uthunk::lua {

// Calls the function with the object and the arguments on the stack, and counts it if the engine is entered.
// This is the reference for what a call thunk does.
int interpret_call(lua_State* L, const plan::Function& function, std::uint64_t& calls);

// The `release` of a Cleanup whose context is a plan and whose data is its parameter block.
void destroy_params(const void* function, void* block);

} // namespace uthunk::lua
