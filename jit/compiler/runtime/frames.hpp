#pragma once

// Makes Lua's own frames for a compiled call that is at an exit. Those that take the thread may raise
// out-of-memory.

#include "jit/compiler/runtime/unit.hpp"

namespace uthunk::jit::compiler {

inline const Exit& exit_of(const Activation& activation) {
    return activation.unit->exits[static_cast<std::size_t>(activation.exit)];
}

inline const LuaStack& snapshot_of(const Activation& activation) {
    return activation.unit->snapshots[exit_of(activation).snapshot];
}

// Of a real value.
TValue value_at_exit(const Activation& activation, const Value& value);

// Above the top of the stack, with nil for each unmade value. The innermost frame is about to run its
// instruction, or is in the host's function. Returns the stack offset from which the snapshot's slots count.
std::ptrdiff_t show_frames(lua_State* L, const Activation& activation);
// Has Lua close the call's variables, as it must if it goes on with the frames or an error leaves them.
void register_variables(lua_State* L, const Activation& activation, std::ptrdiff_t start);
// Puts the unmade values into their slots, other than those from `first_kept` to before `end_kept`. The
// caller must have paused the collector.
void make_unmade(lua_State* L, const Activation& activation, std::ptrdiff_t start, int first_kept,
                 int end_kept);
// Runs the frames until the outermost has returned. That many of them are fresh.
void run_frames(lua_State* L, std::ptrdiff_t fresh);

} // namespace uthunk::jit::compiler
