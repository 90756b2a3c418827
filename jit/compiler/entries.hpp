#pragma once

// The places at which the interpreter hands its frame to compiled code: a function's start, and each loop's.

#include "jit/compiler/lua_headers.hpp"

#include <chrono>

namespace uthunk::jit::compiler {

// One function that is warm but not hot is compiled in each. That keeps compiling to about 1% of a mod's
// loading.
inline constexpr auto leisure_interval = std::chrono::milliseconds(40);

// What Lua calls, as uthunk_compiler describes it.
int offer_frame(lua_State* L, CallInfo* frame, int* counter);
void forget_function(Proto* function) noexcept;

} // namespace uthunk::jit::compiler
