#pragma once

#include "engine/ue4/survey.hpp"

namespace uthunk::engine::discovery {

// Measures Layout::Building, once the other members are known. What the game does not show stays 0.
void measure_building_members(Findings& findings, const NameTable& names, const Landmarks& known);

} // namespace uthunk::engine::discovery
