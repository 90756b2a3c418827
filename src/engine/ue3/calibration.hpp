#pragma once

// What only a running call can show of a UE3 game. Game thread only.

#include "engine/engine.hpp"

namespace uthunk::engine::ue3 {

// Two object flags that no object has.
void choose_marks(Layout::Marks& marks);

// FFrame's members and vtable, and the global that says where a variable is.
void measure_frames(Engine& engine);

} // namespace uthunk::engine::ue3
