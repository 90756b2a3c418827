#pragma once

// Where Lua runs in the middle of code that has a frame of the interpreter's.
//
// Such code needs no protected call. Before Lua runs anything that can raise or yield, the stack has all its
// values and frames, so the code can be abandoned there and the interpreter can go on in its place.

#include "jit/compiler/runtime/frames.hpp"

namespace uthunk::jit::compiler {

// Returns how many results it has put in the place of the frame's function, or `not_returned`.
using FramedCode = int (*)(lua_State* L, CallInfo* frame);
inline constexpr int not_returned = -1;

// The code allocates without collecting, and may never return. So the collector must have had its turn.
// Returns whether the frame has returned. If not, the interpreter goes on with the thread's innermost frame.
inline bool run_in_frame(lua_State* L, CallInfo* frame, FramedCode code) {
    const int count = code(L, frame);
    if (count != not_returned) {
        const int wanted = frame->nresults != LUA_MULTRET ? frame->nresults : count;
        for (int index = count; index < wanted; ++index) {
            setnilvalue(s2v(frame->func.p + index));
        }
        L->top.p = frame->func.p + wanted;
        L->ci = frame->previous;
    }
    return count != not_returned;
}

// A step's snapshot, in the form that is quickest to follow.
struct FramedStep {
    FramedStep(const LuaStack& stack, int expected_results);

    const Instruction* position; // of the real frame
    int real_end;
    int top;
    int results;
    // Of an OP_CALL. Else the slot is negative.
    int callee = -1;
    int wanted_results = 0;
    std::vector<CallRecord> inlined;
};

// What the code calls.

// Makes Lua's frames as they are at the exit.
void leave_frame(Activation* activation, Unit* unit);
// Returns false if the interpreter has to go on.
bool run_step_in_frame(Activation* activation, const FramedStep* step);
// Gives the collector its turn, and leaves unmade values as they are.
void collect_in_frame(Activation* activation) noexcept;

} // namespace uthunk::jit::compiler
