#pragma once

// The default arguments of a new function, which reflection cannot hold. Lua asks for them in place of a nil.

#include "plan/types.hpp"

#include <functional>

namespace uthunk::builder {

// Stores the default of that parameter in an initialised value, if it has one. It may throw.
using DefaultArguments = std::function<void(std::size_t index, std::byte* value)>;

// Call before anything has called the function.
void set_default_arguments(const plan::Function& function, DefaultArguments defaults);
// Null if it has none.
const DefaultArguments* default_arguments(const plan::Function& function);

} // namespace uthunk::builder
