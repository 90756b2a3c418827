#pragma once

#include <cstdint>

namespace uthunk::os {

// Where generated code finds thread_token(): the word at this offset of the thread's segment.
#ifdef _WIN32
inline constexpr bool thread_segment_is_gs = true;
inline constexpr std::int32_t thread_token_offset = 0x30; // the thread block's own address
#else
inline constexpr bool thread_segment_is_gs = false;
inline constexpr std::int32_t thread_token_offset = 0;
#endif

// Differs between any two threads that are running.
inline std::uintptr_t thread_token() {
#ifdef _WIN32
    std::uintptr_t token = 0;
    asm("movq %%gs:%c1, %0" : "=r"(token) : "i"(thread_token_offset));
    return token;
#else
    return reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer());
#endif
}

} // namespace uthunk::os
