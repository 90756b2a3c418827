#pragma once

#include "system/system.hpp"

namespace sandbox {

// Frees destroyed and unreachable objects, and nulls reflected references to the destroyed ones.
void collect_garbage();

extern bool GIsGarbageCollecting;

// Another thread holds this from making an object until it has rooted it.
extern CriticalSection collector_lock;

} // namespace sandbox
