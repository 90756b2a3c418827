#pragma once

#include "engine/discovery/findings.hpp"
#include "engine/engine.hpp"

namespace uthunk::engine::ue4 {

// For UE4 and UE5. Throws a DiscoveryFailure, and fills in the report either way.
Binding discover(const Overrides& given, discovery::Findings& findings);

} // namespace uthunk::engine::ue4
