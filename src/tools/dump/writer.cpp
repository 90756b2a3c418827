#include "tools/dump/writer.hpp"

#include "engine/names.hpp"
#include "tools/dump/kinds.hpp"

#include <fmt/core.h>
#include <utf8.h>

namespace uthunk::dump {
namespace {

using engine::Cast;
using engine::Object;
using engine::Property;

// The flags that mean the same in UE3 as later.
constexpr std::uint64_t ue3_shared_flags = 0xF222665E9;

std::uint64_t schema_flags_of(Property property) {
    namespace flag = engine::property_flag;
    const std::uint64_t flags = property.stored_flags();
    const std::uint64_t of_params = (flags & flag::param) != 0 ? flag::const_param : 0;
    return is_ue3() ? flags & (ue3_shared_flags | of_params) : flags;
}

// jmap has a closed list of types, and its reader refuses a file that has another.
std::string type_of(Property property) {
    const KindNames* kind = names_of(property);
    if (kind == nullptr) {
        return "ByteProperty";
    }
    const bool is_before_sparse = property.class_name() == "MulticastDelegateProperty";
    return is_before_sparse ? property.class_name() : kind->in_jmap;
}

} // namespace

std::string path_of(Object object) {
    const Object outer = object.outer();
    return !outer ? object.name() : path_of(outer) + (outer.outer() ? ':' : '.') + object.name();
}

void Writer::value(std::string_view text) {
    std::string mended;
    if (!utf8::is_valid(text.begin(), text.end())) { // An ANSI string may hold anything.
        utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(mended));
        text = mended;
    }
    String(text.empty() ? "" : text.data(), static_cast<rapidjson::SizeType>(text.size()));
}

void Writer::text(const char* key, std::string_view text) {
    Key(key);
    value(text);
}

void Writer::number(const char* key, std::int64_t number) {
    Key(key);
    Int64(number);
}

void Writer::hex(const char* key, std::uint64_t number) {
    text(key, fmt::format("{:#x}", number));
}

void Writer::address(const char* key, const void* address) {
    hex(key, reinterpret_cast<std::uintptr_t>(address));
}

void Writer::reference(const char* key, Object object) {
    Key(key);
    object ? value(path_of(object)) : void(Null());
}

void Writer::flags(const char* key, FlagSet set, std::uint64_t flags) {
    text(key, flag_names(set, flags));
}

void Writer::properties(engine::Struct type) {
    Key("properties");
    StartArray();
    for (Property each = type.first_property(); each; each = each.next()) {
        property(each);
    }
    EndArray();
}

void Writer::property(Property property) {
    StartObject();
    address("address", property.address());
    text("name", engine::to_string(property.fname()));
    number("offset", property.offset());
    number("array_dim", property.array_dim());
    number("size", property.element_size());
    const std::string type = type_of(property);
    text("type", type);
    if (names_of(property) != nullptr) {
        details(property);
    } else {
        reference("enum", {});
        text("opaque_type", property.class_name());
    }
    flags("flags", FlagSet::property, schema_flags_of(property));
    if (is_ue3()) {
        flags("ue3_flags", FlagSet::ue3_property, property.stored_flags());
        hex("ue3_flag_bits", property.stored_flags());
        if (type != property.class_name() && names_of(property) != nullptr) {
            text("ue3_type", property.class_name());
        }
    }
    EndObject();
}

void Writer::nested(const char* key, Property part) {
    Key(key);
    property(part);
}

// jmap has no null for these.
void Writer::class_reference(const char* key, Property property, int offset) {
    const Object type(property.extra<void*>(offset));
    text(key, type ? path_of(type) : is_ue3() ? "Core.Object" : "/Script/CoreUObject.Object");
}

void Writer::details(Property property) {
    const auto is = [&](auto... casts) { return (property.is(casts) || ...); };
    const std::vector<Property> parts = parts_of(property);
    if (is(Cast::boolean)) {
        const engine::BoolMasks masks = property.bool_masks();
        number("field_size", masks.field_size);
        number("byte_offset", masks.byte_offset);
        number("byte_mask", masks.byte_mask);
        number("field_mask", masks.field_mask);
        if (is_ue3()) {
            number("ue3_bit_mask", property.extra<std::uint32_t>());
        }
    } else if (is(Cast::byte)) {
        reference("enum", enum_of(property));
    } else if (is(Cast::enum_property)) {
        nested("container", parts[0]);
        reference("enum", enum_of(property));
    } else if (is(Cast::object, Cast::object_pointer, Cast::weak_object, Cast::lazy_object,
                  Cast::soft_object)) {
        class_reference("property_class", property, 0);
        if (is(Cast::class_property, Cast::soft_class)) {
            class_reference("meta_class", property, engine::layout().meta_class);
        }
    } else if (is(Cast::interface)) {
        class_reference("interface_class", property, 0);
    } else if (is(Cast::struct_property)) {
        reference("struct", Object(property.extra<void*>()));
    } else if (is(Cast::delegate, Cast::multicast_delegate)) {
        reference("signature_function", Object(property.extra<void*>()));
    } else if (is(Cast::array, Cast::optional)) {
        nested("inner", parts[0]);
    } else if (is(Cast::set, Cast::map)) {
        nested("key_prop", parts[0]);
        if (is(Cast::map)) {
            nested("value_prop", parts[1]);
        }
    }
}

} // namespace uthunk::dump
