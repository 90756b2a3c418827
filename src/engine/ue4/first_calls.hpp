#pragma once

#include "engine/engine.hpp"

namespace uthunk::engine::ue4 {

// Confirms findings by harmless calls on the game thread, before anything depends on them. Sets aside those
// that a game can do without, and throws if another is wrong. `engine` is current.
void make_first_calls(Engine& engine);

} // namespace uthunk::engine::ue4
