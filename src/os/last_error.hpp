#pragma once

#include <cstdint>

namespace uthunk::os {

// Where generated code finds errno. On Linux that is this offset of the fs segment, on every thread. On
// Windows it is this address, for the calling thread only: there a Lua state stays on the thread that made
// it.
std::intptr_t errno_place();

} // namespace uthunk::os
