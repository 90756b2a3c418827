#pragma once

// Making properties, and linking them as UStruct::Link would.

#include "builder/members.hpp"

namespace uthunk::builder::ue4 {

Measure measure(const TypeDescription& type);

// Gives an empty type its parent, properties, size and chains.
void link(engine::Struct type, engine::Struct super, const Members& members);

// Completes the properties that named this class before it was made.
void resolve_later_class(engine::Class type);

} // namespace uthunk::builder::ue4
