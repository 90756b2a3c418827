#pragma once

#include "engine/reflection.hpp"

namespace uthunk::plan {

// A wildcard function declares placeholder types and learns the real ones from the calling bytecode.
// Reflection has no flag for that, so the stock engine's are known by name.
bool is_wildcard(engine::Function function);

} // namespace uthunk::plan
