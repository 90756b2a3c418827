#pragma once

#include "engine/values.hpp"

#include <string>
#include <string_view>

namespace uthunk::engine {

// In UTF-16 units. The engine stops the game on a longer one.
inline constexpr std::int32_t max_name_length = 1023;

void store_name(void* place, FName name);
bool same_name(FName left, FName right);

// Replaces `out` with the name as UTF-8, its numeric suffix included.
void read_name(FName name, std::string& out);
std::string to_string(FName name);
// Whether reading it is safe, for bytes that may be no name at all.
bool is_readable(FName name);

// Ignores the case of ASCII letters, as the engine does.
bool name_equals(FName name, std::string_view text);

// Asks the engine for the name, which adds it if it is new. Game thread only.
FName make_name(std::string_view text);

} // namespace uthunk::engine
