#pragma once

#include "engine/discovery/findings.hpp"
#include "engine/discovery/image.hpp"
#include "engine/engine.hpp"

namespace uthunk::engine::ue3 {

// Whether the program has UE3's table of names, which it fills before anything else.
bool is_present(const Overrides& given, const discovery::Image& image);

// As engine::discover(), but it throws the DiscoveryFailure.
Binding discover(const Overrides& given, const discovery::Image& image, std::string& report);

} // namespace uthunk::engine::ue3
