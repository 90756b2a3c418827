#pragma once

#include "engine/reflection.hpp"

namespace uthunk::engine {

// The live classes, structs, functions and enums that were made with that name, in the order of their slots.
// Empty until there have been many questions, and where the engine does not report new objects. So an empty
// answer proves nothing. Game thread only.
std::vector<Object> indexed_types_named(std::string_view name);

} // namespace uthunk::engine
