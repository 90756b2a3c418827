#pragma once

#include <chrono>

namespace uthunk::mods {

// When the work for clients has to stop in this frame.
inline constinit std::chrono::steady_clock::time_point end_of_slice;

} // namespace uthunk::mods
