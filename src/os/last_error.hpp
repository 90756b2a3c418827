#pragma once

#include <cstdint>

namespace uthunk::os {

// Where generated code finds errno: at this offset of the fs segment, on every thread.
std::int32_t errno_offset();

} // namespace uthunk::os
