// The values that a dump or a pak states: default objects, their subobjects, assets and display names.
#pragma once

#include "common/schema/schema.hpp"
#include "ue4/engine/object.hpp"

namespace sandbox {

// The entries' types must be loaded and linked. It makes every class's default object, and a pak's assets.
void load_objects(const std::vector<Entry*>& entries);

} // namespace sandbox
