#pragma once

#include "common/schema/schema.hpp"

namespace sandbox::ue3 {

// Gives the default objects, which must all exist, the values that the dump states.
void load_default_values(const Schema& schema);

} // namespace sandbox::ue3
