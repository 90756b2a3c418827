#pragma once

// Most of a game's strings are ASCII, which converts eight letters at a time. Where one is not, these return
// false, and what they have written is of no use. The last block overlaps the one before it.

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <emmintrin.h>

namespace uthunk::engine {

inline bool widen_ascii(const char* text, std::size_t size, char16_t* out) {
    const auto widened = [](__m128i bytes) { return _mm_unpacklo_epi8(bytes, _mm_setzero_si128()); };
    int high_bits = 0;
    if (size >= 8) {
        for (std::size_t next = 0; next < size; next += 8) {
            const std::size_t at = std::min(next, size - 8);
            const __m128i bytes = _mm_loadu_si64(text + at);
            high_bits |= _mm_movemask_epi8(bytes);
            _mm_storeu_si128(reinterpret_cast<__m128i*>(out + at), widened(bytes));
        }
    } else if (size >= 4) {
        for (const std::size_t at : {std::size_t{0}, size - 4}) {
            const __m128i bytes = _mm_loadu_si32(text + at);
            high_bits |= _mm_movemask_epi8(bytes);
            _mm_storeu_si64(out + at, widened(bytes));
        }
    } else {
        for (std::size_t at = 0; at < size; ++at) {
            high_bits |= text[at] & 0x80;
            out[at] = static_cast<char16_t>(text[at]);
        }
    }
    return high_bits == 0;
}

// A NUL counts as not ASCII.
inline bool narrow_ascii(const std::byte* utf16, std::size_t units, char* out) {
    if (units < 8) {
        unsigned outside = 0;
        for (std::size_t at = 0; at < units; ++at) {
            char16_t unit = 0;
            std::memcpy(&unit, utf16 + 2 * at, sizeof unit);
            outside |= unit | (unit - 1U);
            out[at] = static_cast<char>(unit);
        }
        return outside < 0x80;
    }
    __m128i outside = _mm_setzero_si128();
    for (std::size_t next = 0; next < units; next += 8) {
        const std::size_t at = std::min(next, units - 8);
        const __m128i block = _mm_loadu_si128(reinterpret_cast<const __m128i*>(utf16 + 2 * at));
        outside = _mm_or_si128(outside, _mm_or_si128(block, _mm_sub_epi16(block, _mm_set1_epi16(1))));
        _mm_storeu_si64(out + at, _mm_packus_epi16(block, block));
    }
    return _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_srli_epi16(outside, 7), _mm_setzero_si128())) == 0xFFFF;
}

} // namespace uthunk::engine
