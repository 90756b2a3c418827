#include "plan/describe.hpp"

#include "engine/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace uthunk::plan {
namespace {

using engine::Cast;
using engine::Property;

struct Scalar {
    Cast cast;
    Kind kind;
    const char* name;
};

constexpr std::array scalars{
    Scalar{Cast::int8, Kind::signed_integer, "int8"},
    Scalar{Cast::int16, Kind::signed_integer, "int16"},
    Scalar{Cast::int32, Kind::signed_integer, "int"},
    Scalar{Cast::int64, Kind::signed_integer, "int64"},
    Scalar{Cast::byte, Kind::unsigned_integer, "byte"},
    Scalar{Cast::uint16, Kind::unsigned_integer, "uint16"},
    Scalar{Cast::uint32, Kind::unsigned_integer, "uint32"},
    Scalar{Cast::uint64, Kind::unsigned_integer, "uint64"},
    Scalar{Cast::float32, Kind::float32, "float"},
    Scalar{Cast::float64, Kind::float64, "double"},
    Scalar{Cast::boolean, Kind::boolean, "bool"},
    Scalar{Cast::name, Kind::name, "name"},
    Scalar{Cast::string, Kind::string, "string"},
    Scalar{Cast::object, Kind::object, "Object"},
    Scalar{Cast::object_pointer, Kind::object, "Object"},
};

constexpr std::array unsupported_kinds{Cast::array,       Cast::map,         Cast::set,
                                       Cast::text,        Cast::delegate,    Cast::multicast_delegate,
                                       Cast::interface,   Cast::weak_object, Cast::lazy_object,
                                       Cast::soft_object, Cast::field_path,  Cast::optional,
                                       Cast::utf8_string, Cast::ansi_string};

engine::Object object_member(Property property, int offset = 0) {
    return engine::Object(property.extra<void*>(offset));
}

Type type_of(Property property);

void describe_scalar(Type& type, Property property, const Scalar& scalar) {
    type.kind = scalar.kind;
    type.name = scalar.name;
    type.plain = scalar.kind != Kind::string;
    if (scalar.kind == Kind::boolean) {
        const auto masks = property.extra<engine::BoolMasks>();
        type.byte_offset = masks.byte_offset;
        type.mask = masks.field_mask;
        type.true_bits = masks.byte_mask;
    } else if (scalar.cast == Cast::byte && object_member(property)) {
        type.name = object_member(property).name();
    } else if (scalar.kind == Kind::object && object_member(property)) {
        type.object_class = class_test(engine::Struct(object_member(property)));
        type.name = type.object_class.name;
        if (property.is(Cast::class_property)) {
            type.name = "class";
            if (const engine::Object base = object_member(property, 8)) {
                type.base_class = class_test(engine::Struct(base));
            }
        }
    }
}

// A struct may hold an array of itself, so a name must not need the element's description.
std::string element_name(Property element) {
    return element.is(Cast::struct_property) ? object_member(element).name() : type_of(element).name;
}

Type type_of(Property property) {
    Type type;
    type.size = property.element_size();
    type.starts_zero = (property.flags() & engine::property_flag::zero_constructor) != 0;
    type.property = property.address();
    type.property_class = property.class_name();
    const auto is = [&](Cast cast) { return property.is(cast); };

    if (const auto* scalar = std::ranges::find_if(scalars, is, &Scalar::cast); scalar != scalars.end()) {
        describe_scalar(type, property, *scalar);
    } else if (is(Cast::enum_property)) {
        const Type underlying = type_of(Property(property.extra<void*>()));
        type.kind = underlying.kind;
        type.plain = underlying.plain;
        type.name = object_member(property, 8) ? object_member(property, 8).name() : underlying.name;
    } else if (is(Cast::struct_property)) {
        type.kind = Kind::structure;
        type.structure = &struct_of(engine::Struct(object_member(property)));
        type.plain = type.structure->plain;
        type.name = type.structure->name;
    } else {
        type.kind = std::ranges::any_of(unsupported_kinds, is) ? Kind::unsupported : Kind::unknown;
        type.name = type.property_class.substr(0, type.property_class.rfind("Property"));
        if (is(Cast::array)) {
            const Property inner(property.extra<void*>(engine::layout().array_inner));
            type.name = fmt::format("array<{}>", element_name(inner));
        }
    }
    if (property.array_dim() != 1) {
        type.kind = Kind::unsupported;
        type.plain = false;
        type.size *= property.array_dim();
        type.name += fmt::format("[{}]", property.array_dim());
        type.property_class = "fixed-array " + type.property_class;
    }
    return type;
}

// A constructor may set more than zeros, a vtable pointer above all. So a struct that has one is plain only
// if nothing is hidden in front of its fields.
bool is_plain(engine::Struct reflected, const Struct& described) {
    namespace flag = engine::struct_flag;
    const std::uint32_t flags = reflected.struct_flags();
    if ((flags & flag::plain_data) != 0) {
        return true;
    }
    if ((flags & flag::no_destructor) == 0) {
        return false;
    }
    return (flags & flag::zero_constructor) != 0 || described.size < sizeof(void*) ||
           (std::ranges::all_of(
                described.fields, [](const Field& field) { return field.type.plain; }) &&
            std::ranges::any_of(described.fields, [](const Field& field) { return field.offset == 0; }));
}

void map_bits(Struct& described) {
    std::vector<std::uint8_t> hidden(described.size, 0xFF);
    for (const Field& field : described.fields) {
        const Type& type = field.type;
        if (!type.plain || field.offset + type.size > described.size) {
            continue;
        }
        if (type.kind == Kind::boolean) {
            hidden[field.offset + type.byte_offset] &= static_cast<std::uint8_t>(~type.mask);
            continue;
        }
        // A nested struct's own table answers for its hidden bits.
        std::fill_n(hidden.begin() + field.offset, type.size, std::uint8_t{0});
        if (type.kind == Kind::object) {
            described.object_offsets.push_back(field.offset);
        } else if (type.kind == Kind::structure) {
            for (const std::uint32_t offset : type.structure->object_offsets) {
                described.object_offsets.push_back(field.offset + offset);
            }
        }
    }
    if (std::ranges::any_of(hidden, [](std::uint8_t bits) { return bits != 0; })) {
        described.hidden_bits = std::move(hidden);
    }
}

} // namespace

ClassTest class_test(engine::Struct type) {
    return {type.handle(), type.chain_entry(), type.depth(), type.name()};
}

Field field_of(Property property) {
    return {engine::to_string(property.fname()), type_of(property), property.offset()};
}

const Struct& struct_of(engine::Struct type) {
    static auto& by_serial = *new std::unordered_map<std::int32_t, Struct>;
    const engine::Handle handle = type.handle();
    if (const auto known = by_serial.find(handle.serial); known != by_serial.end()) {
        return known->second;
    }
    Struct described;
    described.handle = handle;
    described.name = type.name();
    described.size = type.size();
    described.alignment = std::max(type.alignment(), 1U);
    if (type.super()) {
        described.super = &struct_of(type.super());
        described.fields = described.super->fields;
    }
    for (Property property = type.first_property(); property; property = property.next()) {
        described.fields.push_back(field_of(property));
    }
    described.plain = is_plain(type, described);
    if (described.plain) {
        map_bits(described);
    }
    return by_serial.emplace(handle.serial, std::move(described)).first->second;
}

} // namespace uthunk::plan
