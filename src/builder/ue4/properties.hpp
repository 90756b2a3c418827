#pragma once

// Making properties, and linking them as UStruct::Link would.

#include "builder/placement.hpp"

namespace uthunk::builder::ue4 {

Measure measure(const TypeDescription& type);

// Of a kind that holds no other type. It belongs to no type, and refers to any class.
engine::Property detached_property(Kind kind);

// With the base chain, where the game gives such a type one.
void set_super(engine::Struct type, engine::Struct super);
// Gives an empty type its parent, properties, size and chains.
void link(engine::Struct type, engine::Struct super, const Members& members);

// Completes the properties that named this class before it was made.
void resolve_later_class(engine::Class type);

// Takes them out of the lists of a class that has no functions. They stay in memory.
void hide_own_properties(engine::Class type);

} // namespace uthunk::builder::ue4
