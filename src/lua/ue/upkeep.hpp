#pragma once

// What keeps all states and hooks in step with the engine. Game thread only.

namespace uthunk::lua {

class State;

// Call after changing modes: swaps the thunks of every state and every hook.
void apply_modes();
// Call it while no hook or new function is running.
void set_profiling(bool is_on);
void set_debugged(State& state, bool is_on);
// Call once a frame: lets go of what the engine has freed.
void collect();

} // namespace uthunk::lua
