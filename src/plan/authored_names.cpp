#include "plan/authored_names.hpp"

#include "base/letter_case.hpp"
#include "base/log.hpp"
#include "base/suggest.hpp"
#include "engine/names.hpp"
#include "engine/strings.hpp"
#include "plan/containers.hpp"
#include "plan/describe.hpp"

#include <unordered_map>

namespace uthunk::plan {
namespace {

std::string without_scope(const std::string& name) {
    return name.substr(name.rfind(':') + 1);
}

// By the entries' names in lower case.
std::unordered_map<std::string, std::string> display_names_of(engine::Object enumeration) {
    std::unordered_map<std::string, std::string> names;
    const engine::Property property = enumeration.type().find_property("DisplayNameMap");
    const Type type = property ? field_of(property, enumeration.type()).type : Type();
    if (type.kind != Kind::map || type.element->kind != Kind::name || type.mapped->kind != Kind::text) {
        return names;
    }
    const engine::Set map = set_of(type, enumeration.address() + property.offset());
    for (std::int32_t slot = map.next_slot(0); slot != engine::Set::none; slot = map.next_slot(slot + 1)) {
        const std::string key = without_scope(engine::to_string(engine::load_name(map.element(slot))));
        engine::read_text(map.element(slot) + type.mapped_offset, names[base::lower_case(key)]);
    }
    return names;
}

const EnumEntry* find_entry(const std::vector<EnumEntry>& entries, engine::Object enumeration,
                            std::string_view name) {
    if (const std::size_t end = name.find("::");
        end != std::string_view::npos && engine::name_equals(enumeration.fname(), name.substr(0, end))) {
        name.remove_prefix(end + 2);
    }
    for (const auto member : {&EnumEntry::name, &EnumEntry::display_name}) {
        for (const EnumEntry& entry : entries) {
            if (!name.empty() && base::equal_ignoring_case(entry.*member, name)) {
                return &entry;
            }
        }
    }
    return nullptr;
}

} // namespace

std::string_view authored_name(std::string_view stored) {
    constexpr std::size_t guid_digits = 32;
    const std::size_t guid = stored.find_last_not_of("0123456789ABCDEFabcdef");
    if (guid == std::string_view::npos || guid == 0 || stored[guid] != '_' ||
        stored.size() - guid - 1 != guid_digits) {
        return stored;
    }
    const std::size_t number = stored.find_last_not_of("0123456789", guid - 1);
    return number != std::string_view::npos && number != 0 && number + 1 != guid && stored[number] == '_'
               ? stored.substr(0, number)
               : stored;
}

std::size_t find_field_number(const Struct& type, std::string_view name) {
    std::size_t authored = 0;
    // From the end, so that a struct's own field hides an inherited one.
    for (std::size_t number = type.fields.size(); number > 0; --number) {
        const std::string& stored = type.fields[number - 1].name;
        if (base::equal_ignoring_case(stored, name)) {
            return number;
        }
        if (authored == 0 && base::equal_ignoring_case(authored_name(stored), name)) {
            authored = number;
        }
    }
    return authored;
}

std::vector<EnumEntry> entries_of(engine::Object enumeration) {
    const auto display_names = display_names_of(enumeration);
    std::vector<EnumEntry> entries;
    for (const auto& [name, value] : engine::enum_values(enumeration)) {
        EnumEntry& entry = entries.emplace_back(EnumEntry{without_scope(name), "", value});
        if (const auto shown = display_names.find(base::lower_case(entry.name));
            shown != display_names.end()) {
            entry.display_name = shown->second;
        }
    }
    return entries;
}

engine::Object enum_of(const Type& integer) {
    // A struct that Lua owns may outlive its properties.
    const engine::Property property(integer.property);
    if (!property || (integer.declarer.object != nullptr && !engine::exists(integer.declarer))) {
        return {};
    }
    return engine::Object(property.is(engine::Cast::enum_property) ? property.extra<void*>(8)
                          : property.is(engine::Cast::byte)        ? property.extra<void*>()
                                                                   : nullptr);
}

std::int64_t enum_value(engine::Object enumeration, std::string_view name) {
    const std::vector<EnumEntry> entries = entries_of(enumeration);
    if (const EnumEntry* entry = find_entry(entries, enumeration, name)) {
        return entry->value;
    }
    base::Suggestions suggestions(name);
    for (const EnumEntry& entry : entries) {
        suggestions.consider(entry.display_name.empty() ? entry.name : entry.display_name);
    }
    fail("{} has no entry '{}'{}", enumeration.name(), name.substr(0, 80), suggestions.text());
}

} // namespace uthunk::plan
