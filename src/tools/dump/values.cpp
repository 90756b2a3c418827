#include "tools/dump/values.hpp"

#include "plan/containers.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"
#include "plan/references.hpp"
#include "plan/texts.hpp"
#include "tools/dump/kinds.hpp"
#include "uthunk/error.hpp"

#include <fmt/core.h>

#include <cmath>
#include <unordered_set>

namespace uthunk::dump {
namespace {

using plan::Kind;

bool is_written(const plan::Type& type) {
    if (plan::is_sequence(type.kind) || plan::is_hashed(type.kind)) {
        return is_written(*type.element) && (!type.mapped || is_written(*type.mapped));
    }
    return plan::is_number_or_bool(type.kind) || plan::is_text(type.kind) || type.kind == Kind::structure ||
           type.kind == Kind::object || type.kind == Kind::soft_object;
}

// UE3 reflects an object's header, and members that only C++ knows how to read.
bool is_ue3_internal(engine::Struct owner, engine::Property property) {
    constexpr std::uint64_t native = 0x1000;
    return is_ue3() && ((property.stored_flags() & native) != 0 ||
                        (owner.is(engine::Cast::class_object) && !owner.super()));
}

// JSON has no infinities.
template <class Float>
void write_float(Writer& out, Float number) {
    const std::string digits = !std::isfinite(number) ? "null" : fmt::format("{}", number);
    const std::string text = digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
    out.RawValue(text.data(), text.size(), rapidjson::kNumberType);
}

} // namespace

void ValueWriter::properties(engine::Object object) {
    members(object.type(), object.address());
}

const std::vector<plan::Field>& ValueWriter::own_fields(engine::Struct type) {
    const auto [entry, is_new] = fields_.try_emplace(type.address());
    for (auto property = is_new ? type.first_property() : engine::Property(); property;
         property = property.next()) {
        if (plan::Field field = plan::field_of(property, type);
            is_written(field.type) && !is_ue3_internal(type, property)) {
            entry->second.push_back(std::move(field));
        }
    }
    return entry->second;
}

void ValueWriter::members(engine::Struct type, const std::byte* container) {
    std::unordered_set<std::string_view> written; // A Blueprint's member may hide an inherited one.
    out_.StartObject();
    for (; type; type = type.super()) {
        for (const plan::Field& field : own_fields(type)) {
            if (written.insert(field.name).second) {
                out_.value(field.name);
                value(field.type, container + field.offset);
            }
        }
    }
    out_.EndObject();
}

void ValueWriter::value(const plan::Type& type, const std::byte* address) {
    if (type.kind == Kind::structure) {
        members(plan::reflection_of(*type.structure), address);
    } else if (plan::is_sequence(type.kind)) {
        const plan::Elements elements = plan::elements_of(type, address);
        out_.StartArray();
        for (std::size_t index = 0; index < elements.count; ++index) {
            value(*type.element, elements[index]);
        }
        out_.EndArray();
    } else if (plan::is_hashed(type.kind)) {
        hashed(type, address);
    } else if (plan::is_integer(type.kind)) {
        integer(type, address);
    } else if (plan::is_floating(type.kind)) {
        type.kind == Kind::float32 ? write_float(out_, engine::load<float>(address))
                                   : write_float(out_, engine::load<double>(address));
    } else if (type.kind == Kind::boolean) {
        out_.Bool(plan::read_bool(type, address));
    } else if (type.kind == Kind::object) {
        // A permanent object keeps nothing alive, so its pointer may be stale.
        const void* pointer = engine::load<void*>(address);
        const engine::Object object = pointer != nullptr ? engine::object_if_any(pointer) : engine::Object();
        object ? out_.value(path_of(object)) : void(out_.Null());
    } else {
        text(type, address);
    }
}

void ValueWriter::integer(const plan::Type& type, const std::byte* address) {
    const std::int64_t number = plan::read_integer(type, address);
    if (const engine::Object enumeration = enum_of(engine::Property(type.property))) {
        const auto [entry, is_new] = enums_.try_emplace(enumeration.address());
        if (is_new) {
            entry->second = engine::enum_values(enumeration);
        }
        const auto named = std::ranges::find(entry->second, number, &engine::EnumValues::value_type::second);
        if (named != entry->second.end()) {
            return out_.value(named->first);
        }
    }
    type.kind == Kind::signed_integer ? out_.Int64(number) : out_.Uint64(static_cast<std::uint64_t>(number));
}

void ValueWriter::text(const plan::Type& type, const std::byte* address) {
    std::string read;
    try {
        type.kind == Kind::soft_object ? void(read = plan::read_soft_path(type, address))
                                       : plan::read_text(type.kind, address, read);
    } catch (const Error&) { // The feature that reads it is off in this game.
        out_.Null();
        return;
    }
    out_.value(read);
}

// A map is a list of pairs.
void ValueWriter::hashed(const plan::Type& type, const std::byte* address) {
    const engine::Set set = plan::set_of(type, address);
    out_.StartArray();
    for (std::int32_t slot = set.next_slot(0); slot != engine::Set::none; slot = set.next_slot(slot + 1)) {
        type.mapped ? void(out_.StartArray()) : void();
        value(*type.element, set.element(slot));
        if (type.mapped) {
            value(*type.mapped, set.element(slot) + type.mapped_offset);
            out_.EndArray();
        }
    }
    out_.EndArray();
}

} // namespace uthunk::dump
