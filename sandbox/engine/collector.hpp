#pragma once

namespace sandbox {

// Frees destroyed and unreachable objects, and nulls reflected references to the destroyed ones.
void collect_garbage();

extern bool GIsGarbageCollecting;

} // namespace sandbox
