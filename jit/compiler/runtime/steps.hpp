#pragma once

#include "jit/compiler/lua_headers.hpp"

namespace uthunk::jit::compiler {

// The registers that an instruction has written.
struct StepResults {
    int first = 0;
    int count = 0;
    int written = 0;    // with one that is no result
    bool holds = false; // a comparison's result
};

// Runs the instruction that the thread's innermost Lua frame is at, as the interpreter would, and leaves the
// frame at the next. The instruction is one that Translator::step() takes.
StepResults run_instruction(lua_State* L);

} // namespace uthunk::jit::compiler
