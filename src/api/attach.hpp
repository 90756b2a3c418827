#pragma once

#include "engine/engine.hpp"

namespace uthunk::api {

// For a thread that is not the game's: hooks the engine tick, and attaches inside the next one. Then calls
// `done` there, with the reason if that failed, in which case the tick is restored.
void attach_on_next_tick(const engine::Binding& binding, void (*done)(const char* failure));

// Throws unless this is the game thread of an attached engine.
void require_game_thread();

} // namespace uthunk::api
