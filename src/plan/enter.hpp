#pragma once

#include "plan/types.hpp"

namespace uthunk::plan {

// UE3's ProcessEvent ignores a function that has a native index, so this hides the index for the call.
void process_event_despite_index(void* self, void* function, std::byte* block);

// Runs the function by its route, on a block that holds its parameters. The reference for what thunks do.
void enter_engine(const Function& function, void* self, std::byte* block);

} // namespace uthunk::plan
