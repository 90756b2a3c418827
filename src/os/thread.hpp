#pragma once

#include <cstdint>

namespace uthunk::os {

// Where generated code finds thread_token(): the word at this offset of the fs segment.
inline constexpr std::int32_t thread_token_offset = 0;

// Differs between any two threads that are running.
inline std::uintptr_t thread_token() {
    return reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer());
}

} // namespace uthunk::os
