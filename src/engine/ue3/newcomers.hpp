#pragma once

#include "engine/object.hpp"

namespace uthunk::engine::ue3 {

// Reports the objects that no earlier call has. It reads those in slots that have changed, and a few of the
// others in turn, since an object may have both the slot and the address of one that was freed. If it meets a
// new type, or `in_use` is new, it reads them all. Game thread only.
void report_unseen_objects(void (*callback)(Object), Object in_use);

} // namespace uthunk::engine::ue3
