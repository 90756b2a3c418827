#include "plan/describe.hpp"

#include "engine/features.hpp"
#include "engine/generation.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "engine/sets.hpp"
#include "plan/references.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace uthunk::plan {
namespace {

using engine::Cast;
using engine::Property;

engine::Object object_member(Property property, int offset = 0) {
    return engine::Object(property.extra<void*>(offset));
}

Type type_of(Property property, const engine::Handle& declarer);

std::shared_ptr<const Type> nested_type(const Type& outer, int offset = 0) {
    const Property inner(Property(outer.property).extra<void*>(offset));
    return std::make_shared<const Type>(type_of(inner, outer.declarer));
}

void describe_reference(Type& type, Property property) {
    if (const engine::Object object_class = object_member(property)) {
        type.object_class = class_test(engine::Struct(object_class));
    }
    if (property.is(Cast::class_property) || property.is(Cast::soft_class)) {
        if (const engine::Object base = object_member(property, engine::layout().meta_class)) {
            type.base_class = class_test(engine::Struct(base));
        }
    } else if (type.kind == Kind::object && !type.object_class.name.empty()) {
        type.name = type.object_class.name;
    }
    type.holds_objects = is_object_pointer(type.kind);
    if (type.kind == Kind::soft_object) {
        const engine::Struct path(
            engine::try_find(Cast::script_struct, "/Script/CoreUObject.SoftObjectPath"));
        type.structure = path ? &struct_of(path) : nullptr;
        type.kind = path && type.structure->fields.size() == 2 ? type.kind : Kind::unknown;
    }
}

void describe_leaf(Type& type, Property property, const KindRow& row, const PropertyClass& leaf) {
    type.kind = row.kind;
    type.plain = (row.flags & kind_flag::plain) != 0;
    type.name = leaf.type_name.empty() ? type.name : std::string(leaf.type_name);
    if (type.kind == Kind::boolean) {
        const auto masks = property.bool_masks();
        type.byte_offset = masks.byte_offset;
        type.mask = masks.field_mask;
        type.true_bits = masks.byte_mask;
    } else if (leaf.cast == Cast::byte && object_member(property)) {
        type.name = object_member(property).name();
    } else if (leaf.cast == Cast::int64 && type.property_class == "QWordProperty") {
        type.name = "qword";
    } else if (type.kind == Kind::delegate || is_multicast(type.kind)) {
        type.signature = property.extra<void*>();
        type.holds_objects = engine::generation().delegates_hold_pointers();
    } else if (refers_to_object(type.kind)) {
        describe_reference(type, property);
    }
}

void describe_container(Type& type, Property property, Kind kind) {
    // A build can choose another kind of set, and an optional can mark "unset" within its value.
    const bool is_sparse_set = type.size == engine::Set::size_in_memory;
    if (kind == Kind::array) {
        Type element = *nested_type(type, engine::layout().array_inner);
        element.whole_word = element.kind == Kind::boolean && element.size == 4 && element.byte_offset == 0;
        type.element = std::make_shared<const Type>(std::move(element));
        type.kind = Kind::array;
        type.name = fmt::format("array<{}>", type.element->name);
    } else if (kind == Kind::set && is_sparse_set) {
        type.element = nested_type(type);
        type.set_layout = engine::stored_set_layout(property);
        type.kind = Kind::set;
        type.name = fmt::format("set<{}>", type.element->name);
    } else if (kind == Kind::map && is_sparse_set) {
        type.element = nested_type(type);
        type.mapped = nested_type(type, 8);
        type.mapped_offset = engine::stored_value_offset(property);
        type.set_layout = engine::stored_set_layout(property);
        type.kind = Kind::map;
        type.name = fmt::format("map<{}, {}>", type.element->name, type.mapped->name);
    } else if (kind == Kind::optional) {
        type.element = nested_type(type);
        type.kind = type.size > type.element->size ? Kind::optional : Kind::unknown;
        type.alignment = type.element->alignment;
        type.name = fmt::format("optional<{}>", type.element->name);
    }
    type.holds_objects =
        (type.element && type.element->holds_objects) || (type.mapped && type.mapped->holds_objects);
}

void describe_struct(Type& type, const Struct& structure) {
    type.kind = Kind::structure;
    type.structure = &structure;
    type.plain = structure.plain;
    type.holds_objects = structure.holds_objects;
    type.alignment = structure.alignment;
    type.name = structure.name;
}

Type fixed_array_of(const Type& element, std::uint32_t count) {
    Type type = element;
    type.kind = element.convertible() ? Kind::fixed_array : Kind::unknown;
    type.element = std::make_shared<const Type>(element);
    type.count = count;
    type.size *= count;
    type.name += fmt::format("[{}]", count);
    return type;
}

Type type_of(Property property, const engine::Handle& declarer) {
    Type type;
    type.size = property.element_size();
    type.starts_zero = (property.flags() & engine::property_flag::zero_constructor) != 0;
    type.property = property.address();
    type.declarer = declarer;
    type.property_class = property.class_name();
    type.name = type.property_class.substr(0, type.property_class.rfind("Property"));
    const auto [row, leaf] = classify([&](Cast cast) { return property.is(cast); });
    const Kind kind = row != nullptr ? row->kind : Kind::unknown;
    // Refused here, since a value that has been made can no longer be refused its destruction.
    if ((property.flags() & engine::property_flag::no_destructor) == 0) {
        engine::require(engine::Feature::owning_values);
    }
    if (is_hashed(kind)) {
        engine::require(engine::Feature::keys);
    }
    if (kind == Kind::structure) {
        describe_struct(type, struct_of(engine::Struct(object_member(property))));
    } else if (is_container(kind)) {
        describe_container(type, property, kind);
    } else if (row != nullptr) {
        describe_leaf(type, property, *row, leaf);
    } else if (property.is(Cast::enum_property)) {
        const auto underlying = nested_type(type);
        type.kind = underlying->kind;
        type.plain = underlying->plain;
        type.name = object_member(property, 8) ? object_member(property, 8).name() : underlying->name;
    }
    return property.array_dim() == 1 ? type : fixed_array_of(type, property.array_dim());
}

void remember_copiers(const Type& type, engine::Struct owner) {
    if (type.kind == Kind::structure && !type.plain) {
        auto& copiers = type.structure->copiers;
        std::erase_if(
            copiers, [&](const auto& it) { return it.first == type.property || !engine::exists(it.second); });
        copiers.emplace_back(type.property, owner.handle());
    }
    for (const auto& inner : {type.element, type.mapped}) {
        if (inner) {
            remember_copiers(*inner, owner);
        }
    }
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

void find_hidden_bits(Struct& described) {
    std::vector<std::uint8_t> hidden(described.size, 0xFF);
    for (const Field& field : described.fields) {
        const Type& type = field.type;
        if (!type.convertible() || field.offset + type.size > described.size) {
            continue;
        }
        // A nested struct's own table answers for its hidden bits.
        if (type.kind == Kind::boolean) {
            hidden[field.offset + type.byte_offset] &= static_cast<std::uint8_t>(~type.mask);
        } else {
            std::fill_n(hidden.begin() + field.offset, type.size, std::uint8_t{0});
        }
    }
    // Lua sees a text without its source, and a reference to something not loaded as nil.
    const auto shows_less = [&](const Field& field) {
        return is_lossy(field.type.kind) && (field.type.convertible() || !described.plain);
    };
    const bool may_hide_a_pointer = !std::ranges::search_n(hidden, sizeof(void*), 0xFF).empty();
    described.has_opaque_state =
        (!described.plain && may_hide_a_pointer) || std::ranges::any_of(described.fields, shows_less);
    if (std::ranges::any_of(hidden, [](std::uint8_t bits) { return bits != 0; })) {
        described.hidden_bits = std::move(hidden);
    }
}

} // namespace

ClassTest class_test(engine::Struct type) {
    const bool is_interface = type.is(Cast::class_object) && engine::Class(type).is_interface();
    return {type.handle(), type.chain_entry(), type.depth(), is_interface, type.name()};
}

Field field_of(Property property, engine::Struct owner) {
    Field field{engine::to_string(property.fname()),
                type_of(property, owner ? owner.handle() : engine::Handle()), property.offset()};
    remember_copiers(field.type, owner);
    return field;
}

const Struct& struct_of(engine::Struct type) {
    static auto& by_serial = *new std::unordered_map<std::int32_t, Struct>;
    const engine::Handle handle = type.handle();
    const auto [entry, is_new] = by_serial.try_emplace(handle.serial);
    Struct& described = entry->second;
    if (!is_new) {
        return described;
    }
    described.handle = handle;
    described.name = type.name();
    described.size = type.size();
    described.alignment = std::max(type.alignment(), 1U);
    described.super = type.super() ? &struct_of(type.super()) : nullptr;
    // The parent may hold an array of this struct and so be unfinished, and its fields are read afresh.
    for (engine::Struct owner = type; owner; owner = owner.super()) {
        auto position = described.fields.begin();
        for (Property property = owner.first_property(); property; property = property.next()) {
            position = described.fields.insert(position, field_of(property, owner)) + 1;
        }
    }
    described.plain = is_plain(type, described);
    described.holds_objects =
        std::ranges::any_of(described.fields, [](const Field& field) { return field.type.holds_objects; });
    find_hidden_bits(described);
    described.type.size = described.size;
    described.type.declarer = handle;
    describe_struct(described.type, described);
    return described;
}

} // namespace uthunk::plan
