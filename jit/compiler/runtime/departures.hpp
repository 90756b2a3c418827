#pragma once

// Where Lua runs in the middle of a compiled call. Each is a protected call, so no error crosses compiled
// code.

#include "jit/compiler/runtime/unit.hpp"

namespace uthunk::jit::compiler {

// What compiled code calls.

// Finishes the call in the interpreter, from its exit on.
void leave_for_interpreter(Activation* activation, Unit* unit) noexcept;
// Returns false if it has had to finish the call, as after an error.
bool run_step(Activation* activation) noexcept;
// After a call that has made something.
void end_call(Activation* activation) noexcept;

// What Lua calls, as uthunk_compiler describes it.

int call_above_frames(lua_State* L, int arguments, int results, std::ptrdiff_t handler);
void mark_running(global_State* global, void (*mark)(global_State*, GCObject*));

} // namespace uthunk::jit::compiler
