#pragma once

// A UE3 object may be in a state, whose functions come before those of its class.

#include "engine/reflection.hpp"

namespace uthunk::engine::ue3 {

// Whether some state of the class, or of an ancestor, has a function of that name.
bool is_overridden_in_a_state(Class type, std::string_view name);

// What script would call by that name, in the object's present state. Null if there is none.
Function find_virtual_function(Object object, std::string_view name);

// Where a state frame holds its state, going by the objects that there are. 0 if none shows it.
int measure_state_offset();

} // namespace uthunk::engine::ue3
