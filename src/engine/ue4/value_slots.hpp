#pragma once

// The virtuals of properties and structs. Each is told by the engine's own calls of it, or by its code.

#include "engine/ue4/survey.hpp"

namespace uthunk::engine::discovery {

// What a string property's virtual in that slot does, for a game whose calls of it are not seen.
bool copies_strings(const Findings& findings, Address allocator, Address property, int slot);
bool destroys_strings(const Findings& findings, Address allocator, Address property, int slot);
bool initializes_strings(const Findings& findings, Address property, int slot);

// `table` has the slots of the nearest stock version. ProcessEvent's and the allocator's must be settled.
void settle_value_slots(Findings& findings, const Layout::Slots& table, Address allocator,
                        const Landmarks& known);

} // namespace uthunk::engine::discovery
