#pragma once

#include "engine/engine.hpp"

namespace uthunk::engine {

using TickCallback = void (*)();

// Has `callback` run on the game thread once in each frame. May be called on any thread, once.
void hook_tick(const Binding& binding, TickCallback callback);
// Has `listener` run after that callback, with the frame's seconds, from the next frame on. Game thread only.
void set_frame_listener(void (*listener)(float seconds));
// Puts the hook back if the engine has bound the original over it, as UE3 may while it loads. Any thread.
void renew_tick_hook();
// Restores what the hook replaced.
void unhook_tick();

// For a generation's hook. The first runs the callback, and says whether a listener waits for the second.
bool begin_frame();
void advance(float seconds);

} // namespace uthunk::engine
