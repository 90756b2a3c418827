#pragma once

#include "common/schema/schema.hpp"
#include "ue4/engine/property.hpp"

namespace sandbox {

// Makes the packages and types of a schema that has been resolved and laid out. Default objects come later.
// What is in a pak is passed over.
void load_schema(Schema& schema);

// Adds these types of a pak to the running game, outers first, and roots none.
void load_types(const std::vector<Entry*>& entries, const Schema& schema);

FProperty* make_property(const PropertySpec& spec, FFieldVariant owner);

// Adds a struct or function that has been laid out to the running game, and roots it. Every entry that it
// refers to must have its object.
void load_entry(Entry& entry);

} // namespace sandbox
