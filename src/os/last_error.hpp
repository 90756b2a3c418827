#pragma once

#include <cstdint>

namespace uthunk::os {

// Where generated code finds errno. On Linux that is this offset of the fs segment, on every thread. On
// Windows it is this address, for the calling thread only: there a Lua state stays on the thread that made
// it.
std::intptr_t errno_place();

// What Windows' GetLastError returns is the word at this offset of the thread's segment.
inline constexpr std::int32_t last_error_offset = 0x68;

// Linux has no such code. There the first gives zero, and the second does nothing.
std::uint32_t last_error();
void set_last_error(std::uint32_t code);

} // namespace uthunk::os
