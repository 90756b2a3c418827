#pragma once

// A script may hold a reference to an element while its container grows or is emptied, as in
// `Map.FindOrAdd(1) = Map[2]`. So storage that has been lent lasts, with its elements, until the outermost
// call ends. Such a reference then refers to a copy.

#include "angelscript/compiler/value_types.hpp"

namespace uthunk::angelscript {

// Call when a script gets the address of an element of this array or map.
void lend(const std::byte* container);
// Call before adding an element, which may move the others.
void prepare_to_grow(const ValueType& type, std::byte* container);
// The same before a removal, where the empty slot would be unsafe to use.
void prepare_to_remove(const ValueType& type, std::byte* container);
// If its storage is lent, takes the value over and leaves zeroes.
bool destroy_later(const ValueType& type, std::byte* container);
// For when no script is running.
void destroy_lent_storage();

} // namespace uthunk::angelscript
