#pragma once

#include "plan/types.hpp"

namespace uthunk::plan {

// Runs the function by its route, on a block that holds its parameters. The reference for what thunks do.
void enter_engine(const Function& function, void* self, std::byte* block);

} // namespace uthunk::plan
