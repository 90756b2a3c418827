#pragma once

#include "ue4/engine/object.hpp"

namespace sandbox {

// Frees destroyed and unreachable objects, and nulls reflected references to the destroyed ones.
void collect_garbage();
// Its two halves, which a game spreads over frames. Between them the garbage has just the Unreachable flag.
void find_garbage();
void purge_garbage();
extern bool purge_is_due;

// The collector knows a class's references, and its ClassAddReferencedObjects, only from the token stream.
// The engine assembles it when it links the class.
void AssembleReferenceTokenStream(UClass* type, bool force);
void release_token_stream(UClass* type);

extern bool GIsGarbageCollecting;

// Another thread holds this from making an object until it has rooted it.
extern CriticalSection collector_lock;

} // namespace sandbox
