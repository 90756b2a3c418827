#pragma once

// What the dump formats call each kind of property.

#include "engine/reflection.hpp"

#include <algorithm>
#include <array>

namespace uthunk::dump {

struct KindNames {
    engine::Cast cast;
    const char* in_jmap;
    std::uint8_t in_usmap;
};

// A property has its ancestors' cast bits too, so each kind comes before those that it derives from.
inline constexpr auto kind_names = [] {
    using enum engine::Cast;
    return std::to_array<KindNames>({
        {byte, "ByteProperty", 0},
        {boolean, "BoolProperty", 1},
        {int32, "IntProperty", 2},
        {float32, "FloatProperty", 3},
        {class_property, "ClassProperty", 4},
        {object, "ObjectProperty", 4},
        {object_pointer, "ObjectProperty", 4},
        {name, "NameProperty", 5},
        {delegate, "DelegateProperty", 6},
        {float64, "DoubleProperty", 7},
        {array, "ArrayProperty", 8},
        {struct_property, "StructProperty", 9},
        {string, "StrProperty", 10},
        {text, "TextProperty", 11},
        {interface, "InterfaceProperty", 12},
        {sparse_delegate, "MulticastSparseDelegateProperty", 13},
        {multicast_delegate, "MulticastInlineDelegateProperty", 13},
        {weak_object, "WeakObjectProperty", 14},
        {lazy_object, "LazyObjectProperty", 15},
        {soft_class, "SoftClassProperty", 17},
        {soft_object, "SoftObjectProperty", 17},
        {uint64, "UInt64Property", 18},
        {uint32, "UInt32Property", 19},
        {uint16, "UInt16Property", 20},
        {int64, "Int64Property", 21},
        {int16, "Int16Property", 22},
        {int8, "Int8Property", 23},
        {map, "MapProperty", 24},
        {set, "SetProperty", 25},
        {enum_property, "EnumProperty", 26},
        {field_path, "FieldPathProperty", 27},
        {optional, "OptionalProperty", 28},
        {utf8_string, "FUtf8StrProperty", 29},
        {ansi_string, "AnsiStrProperty", 30},
    });
}();

// The properties that it holds: an element, a key and a value, or an enum's integer.
inline std::vector<engine::Property> parts_of(engine::Property property) {
    using engine::Cast;
    const auto at = [&](int offset) { return engine::Property(property.extra<void*>(offset)); };
    if (property.is(Cast::map)) {
        return {at(0), at(8)};
    }
    if (property.is(Cast::array)) {
        return {at(engine::layout().array_inner)};
    }
    const bool has_one =
        property.is(Cast::set) || property.is(Cast::optional) || property.is(Cast::enum_property);
    return has_one ? std::vector{at(0)} : std::vector<engine::Property>();
}

// Null for a byte that is a plain number, and for other kinds.
inline engine::Object enum_of(engine::Property property) {
    return property.is(engine::Cast::enum_property) ? engine::Object(property.extra<void*>(8))
           : property.is(engine::Cast::byte)        ? engine::Object(property.extra<void*>())
                                                    : engine::Object();
}

// A game's own subclass of a kind is that kind. Null for any other, and for one that lacks its struct or its
// parts, as UE3's maps do.
inline const KindNames* names_of(engine::Property property) {
    const auto found =
        std::ranges::find_if(kind_names, [&](const KindNames& kind) { return property.is(kind.cast); });
    const bool is_whole =
        (!property.is(engine::Cast::struct_property) || property.extra<void*>() != nullptr) &&
        std::ranges::all_of(parts_of(property), [](engine::Property part) { return bool(part); });
    return found != kind_names.end() && is_whole ? &*found : nullptr;
}

} // namespace uthunk::dump
