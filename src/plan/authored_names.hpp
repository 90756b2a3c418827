#pragma once

// The names that a Blueprint's author gave, where reflection has others. Game thread only.

#include "engine/reflection.hpp"
#include "plan/types.hpp"

namespace uthunk::plan {

// "Count" for the field "Count_2_" and 32 hexadecimal digits. Any other name comes back as it is.
std::string_view authored_name(std::string_view stored);

// The index plus one of the field with that stored or authored name, in any letter case, or 0.
std::size_t find_field_number(const Struct& type, std::string_view name);

struct EnumEntry {
    std::string name;         // without its "EType::"
    std::string display_name; // empty unless it is a Blueprint's
    std::int64_t value = 0;
};

std::vector<EnumEntry> entries_of(engine::Object enumeration);

// The enum whose values an integer holds, or null.
engine::Object enum_of(const Type& integer);

// Takes either name in any letter case, with or without the enum's before it. A stored name hides a display
// name. Throws, and suggests the nearest names, if the enum has no such entry.
std::int64_t enum_value(engine::Object enumeration, std::string_view name);

} // namespace uthunk::plan
