#pragma once

// Measures where the reflection types keep their members, on objects whose values are the same in every game.

#include "engine/ue4/survey.hpp"

namespace uthunk::engine::discovery {

void measure_members(Findings& findings, const ObjectArray& objects, const NameTable& names,
                     const Landmarks& known);

} // namespace uthunk::engine::discovery
