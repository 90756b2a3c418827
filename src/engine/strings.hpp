#pragma once

#include "engine/arrays.hpp"

#include <string>
#include <string_view>

namespace uthunk::engine {

// In bytes of UTF-8. The engine counts characters in an int32.
inline constexpr std::size_t max_string_size = std::size_t{1} << 30;

// Invalid sequences and lone surrogates become U+FFFD in both directions.
void append_utf8(std::string& out, const std::byte* utf16, std::size_t units);

// Gives the FString at `string`, which must own nothing, a copy of UTF-8 `text`. Throws, and changes
// nothing, if the text is too long or memory is short.
void make_string(void* string, std::string_view text);
// The same for an FString that may own memory.
void assign_string(void* string, std::string_view text);
// Replaces `out` with the UTF-8 text up to the first NUL.
void read_string(const void* string, std::string& out);

// The same for FUtf8String and FAnsiString, whose bytes are taken as they are.
void assign_byte_string(void* string, std::string_view text);
std::string_view read_byte_string(const void* string);

// An FText as its display string. Assigning the string that it already shows keeps it localisable.
void assign_text(void* value, std::string_view text);
void read_text(const void* value, std::string& out);

} // namespace uthunk::engine
