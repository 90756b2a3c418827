#pragma once

#include "engine/discovery/findings.hpp"
#include "engine/engine.hpp"

namespace uthunk::engine::ue3 {

// Whether the program has UE3's table of names, which it fills before anything else.
bool is_present(const discovery::Findings& findings);

// As engine::discover(), but it throws the DiscoveryFailure.
Binding discover(const Overrides& given, discovery::Findings& findings);

} // namespace uthunk::engine::ue3
