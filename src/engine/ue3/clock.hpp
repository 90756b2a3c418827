#pragma once

#include "engine/object.hpp"

namespace uthunk::engine::ue3 {

// How long this frame is, by the world that the viewport shows. Without one, the time since the last call.
float frame_seconds(Object viewport);

} // namespace uthunk::engine::ue3
