#pragma once

#include "engine/engine.hpp"

namespace uthunk::engine {

using TickCallback = void (*)();

// Has `callback` run on the game thread before each engine tick. May be called on any thread, once.
void hook_tick(const Binding& binding, TickCallback callback);
// Has `listener` run after that callback, with the frame's seconds, from the next tick on. Game thread only.
void set_frame_listener(void (*listener)(float seconds));
// Restores the engine's vtable.
void unhook_tick();

} // namespace uthunk::engine
