#pragma once

#include "engine/discovery/image.hpp"

namespace uthunk::builder::ue4 {

// StaticConstructObject_Internal: what the users of one message call, and what tests a class for being native
// or intrinsic. Throws with the step that failed.
engine::discovery::Address find_construction(const engine::discovery::Image& image,
                                             std::span<const os::Segment> segments);

} // namespace uthunk::builder::ue4
