#pragma once

// The game's reflection in the format of jmap (github.com/trumank/jmap), or as a .usmap. Game thread only.

#include <string>

namespace uthunk::dump {

// Every class, struct, enum and function, with their outers, the default objects and their subobjects.
std::string reflection_as_json();

// The names and types of all properties, and the enums. Throws in UE3.
std::string reflection_as_usmap();

std::string gzip(std::string_view bytes);

} // namespace uthunk::dump
