// A .usmap is a header, a table of names, the enums, and the structs and classes. All numbers are
// little-endian.

#include "base/log.hpp"
#include "engine/names.hpp"
#include "tools/dump/dump.hpp"
#include "tools/dump/kinds.hpp"
#include "tools/dump/types.hpp"
#include "tools/dump/writer.hpp"

#include <unordered_map>

namespace uthunk::dump {
namespace {

template <class Number>
void append_number(std::string& bytes, Number number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

class Mappings {
public:
    void add_enum(engine::Object enumeration) {
        engine::EnumValues values = engine::enum_values(enumeration);
        values.resize(std::min<std::size_t>(values.size(), UINT16_MAX));
        ++enum_count_;
        append_name(enums_, enumeration.name());
        append_number(enums_, static_cast<std::uint16_t>(values.size()));
        for (const auto& [name, value] : values) {
            const std::size_t scope = name.find("::");
            append_number(enums_, value);
            append_name(enums_, scope != std::string::npos ? name.substr(scope + 2) : name);
        }
    }

    // An asset refers to a property by its number, and each element of a fixed array has one. The format
    // counts elements in a byte, so a longer array is given in pieces, which keeps the later numbers right.
    void add_struct(engine::Struct type) {
        std::string properties;
        std::uint32_t next_number = 0;
        std::uint16_t count = 0;
        for (auto property = type.first_property(); property; property = property.next()) {
            for (std::uint32_t left = property.array_dim(); left != 0 && next_number < UINT16_MAX; ++count) {
                const auto piece = std::min({left, std::uint32_t{UINT8_MAX}, UINT16_MAX - next_number});
                append_number(properties, static_cast<std::uint16_t>(next_number));
                append_number(properties, static_cast<std::uint8_t>(piece));
                append_name(properties, engine::to_string(property.fname()));
                append_type(properties, property);
                next_number += piece;
                left -= piece;
            }
        }
        ++struct_count_;
        append_name(structs_, type.name());
        type.super() ? append_name(structs_, type.super().name()) : append_number(structs_, UINT32_MAX);
        append_number(structs_, static_cast<std::uint16_t>(next_number));
        append_number(structs_, count);
        structs_ += properties;
    }

    [[nodiscard]] std::string file() const {
        constexpr std::uint16_t magic = 0x30C4;
        constexpr std::uint8_t version_with_enum_values = 4;
        std::string body;
        append_number(body, static_cast<std::uint32_t>(name_numbers_.size()));
        append_number(body += names_, enum_count_);
        append_number(body += enums_, struct_count_);
        body += structs_;

        std::string header;
        append_number(header, magic);
        append_number(header, version_with_enum_values);
        append_number(header, std::int32_t{0}); // no package versions follow
        append_number(header, std::uint8_t{0}); // not compressed, so the two sizes are equal
        append_number(header, static_cast<std::uint32_t>(body.size()));
        append_number(header, static_cast<std::uint32_t>(body.size()));
        return header + body;
    }

private:
    void append_name(std::string& bytes, const std::string& name) {
        const auto [entry, is_new] =
            name_numbers_.try_emplace(name, static_cast<std::uint32_t>(name_numbers_.size()));
        if (is_new) {
            append_number(names_, static_cast<std::uint16_t>(name.size()));
            names_ += name;
        }
        append_number(bytes, entry->second);
    }

    void append_type(std::string& bytes, engine::Property property) {
        constexpr std::uint8_t unknown = 0xFF;
        constexpr std::uint8_t enum_property = 26;
        const KindNames* kind = names_of(property);
        if (kind == nullptr) {
            return append_number(bytes, unknown);
        }
        const engine::Object enumeration = enum_of(property);
        if (enumeration &&
            kind->cast == engine::Cast::byte) { // The format has only the one way to name an enum.
            append_number(bytes, enum_property);
        }
        append_number(bytes, kind->in_usmap);
        for (const engine::Property part : parts_of(property)) {
            append_type(bytes, part);
        }
        if (enumeration || kind->cast == engine::Cast::enum_property) {
            append_name(bytes, enumeration ? enumeration.name() : "None");
        } else if (kind->cast == engine::Cast::struct_property) {
            append_name(bytes, engine::Object(property.extra<void*>()).name());
        }
    }

    std::unordered_map<std::string, std::uint32_t> name_numbers_;
    std::string names_, enums_, structs_;
    std::uint32_t enum_count_ = 0;
    std::uint32_t struct_count_ = 0;
};

} // namespace

std::string reflection_as_usmap() {
    if (is_ue3()) {
        fail("a .usmap is for UE4 and UE5: UE3's packages describe their own types");
    }
    Mappings mappings;
    for (const engine::Object type : game_types()) {
        if (type.is(engine::Cast::enumeration)) {
            mappings.add_enum(type);
        } else if (!type.is(engine::Cast::function)) {
            mappings.add_struct(engine::Struct(type));
        }
    }
    return mappings.file();
}

} // namespace uthunk::dump
