#include "plan/c_declarations.hpp"

#include "plan/describe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace uthunk::plan {
namespace {

constexpr std::string_view reserved_words = " asm auto bool char complex const double enum extern float "
                                            "inline int long register restrict short signed sizeof"
                                            " static struct typedef union unsigned void volatile ";

// A Blueprint's names can hold any character.
std::string identifier(std::string name, std::set<std::string>& taken) {
    const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
    std::ranges::replace_if(
        name,
        [&](char letter) { return !is_digit(letter) && ((letter | 0x20) < 'a' || (letter | 0x20) > 'z'); },
        '_');
    if (name.empty() || is_digit(name[0]) || name[0] == '_') {
        name.insert(0, "n");
    }
    while (reserved_words.find(' ' + name + ' ') != std::string_view::npos || !taken.insert(name).second) {
        name += '_';
    }
    return name;
}

std::vector<Field> fields_of(engine::Struct type) {
    std::vector<Field> fields;
    if (type.is(engine::Cast::function)) {
        for_each_param(*function_of(engine::Function(type)),
                       [&](const Field& field) { fields.push_back(field); });
        return fields;
    }
    for (; type; type = type.super()) {
        for (engine::Property property = type.first_property(); property; property = property.next()) {
            fields.push_back(field_of(property, type));
        }
    }
    return fields;
}

bool is_bit_field(const Type& type) {
    return type.kind == Kind::boolean && type.mask != 0xFF && !type.whole_word;
}

// UE3 leaves the tail padding out of a struct's size.
std::uint32_t stride_of(engine::Struct type) {
    const std::uint32_t step =
        engine::layout().major == 3 && !type.is(engine::Cast::class_object) ? type.alignment() : 1;
    return (type.size() + step - 1) / step * step;
}

// Whether the type's own declaration takes the room that the property does.
bool fits_declaration(const Type& type) {
    return type.kind != Kind::structure || stride_of(reflection_of(*type.structure)) == type.size;
}

std::uint64_t first_bit(const Field& field) {
    const int within_byte = is_bit_field(field.type) ? std::countr_zero(field.type.mask) : 0;
    return (std::uint64_t{field.offset} + field.type.byte_offset) * 8 + static_cast<unsigned>(within_byte);
}

std::string padding(std::uint64_t from_bit, std::uint64_t to_bit) {
    std::string text;
    if (const std::uint64_t end = std::min(to_bit, (from_bit + 7) / 8 * 8); end > from_bit) {
        text += fmt::format("    uint8_t : {};\n", end - std::exchange(from_bit, end));
    }
    if (const std::uint64_t bytes = (to_bit - from_bit) / 8; bytes != 0) {
        text += fmt::format("    uint8_t _gap_{}[{}];\n", from_bit / 8, bytes);
        from_bit += 8 * bytes;
    }
    return from_bit < to_bit ? text + fmt::format("    uint8_t : {};\n", to_bit - from_bit) : text;
}

} // namespace

const std::string& CDeclarations::name_of(engine::Struct type) {
    std::string& name = names_by_serial_[type.handle().serial];
    if (name.empty()) {
        const std::string wanted = type.is(engine::Cast::function)
                                       ? fmt::format("{}_{}_Params", type.outer().name(), type.name())
                                       : (type.is(engine::Cast::class_object) ? "U" : "F") + type.name();
        name = identifier(prefix_ + wanted, names_);
        text_ += fmt::format("typedef struct {0} {0};\n", name);
    }
    return name;
}

std::string CDeclarations::spell_builtin(std::string_view name, std::string_view members) {
    std::string full = prefix_ + std::string(name);
    if (names_.insert(full).second) {
        text_ += fmt::format("typedef struct {0} {{ {1} }} {0};\n", full, members);
    }
    return full;
}

std::string CDeclarations::spell(const Type& type) {
    switch (fits_declaration(type) ? type.kind : Kind::unknown) {
    case Kind::signed_integer:
    case Kind::unsigned_integer:
        return fmt::format("{}int{}_t", type.kind == Kind::signed_integer ? "" : "u", 8 * type.size);
    case Kind::float32:
    case Kind::float64:
        return type.kind == Kind::float32 ? "float" : "double";
    case Kind::boolean:
        return type.whole_word ? "uint32_t" : "bool";
    case Kind::object:
        return "void *";
    case Kind::name:
        return spell_builtin("FName", fmt::format("uint32_t words[{}];", type.size / 4));
    case Kind::string:
        return spell_builtin("FString", "uint16_t *data; int32_t count, capacity;");
    case Kind::structure:
        define(reflection_of(*type.structure));
        return name_of(reflection_of(*type.structure));
    case Kind::array: {
        const bool holds_structs = type.element->kind == Kind::structure && fits_declaration(*type.element);
        const std::string element =
            holds_structs ? name_of(pointed_to_.emplace_back(reflection_of(*type.element->structure)))
                          : spell(*type.element);
        return fmt::format("struct {{ {} *data; int32_t count, capacity; }}", element);
    }
    default:
        return spell_builtin(fmt::format("Opaque{}", type.size),
                             fmt::format("uint8_t bytes[{}];", type.size));
    }
}

std::string CDeclarations::members_of(std::vector<Field> fields, std::uint32_t size) {
    std::ranges::sort(fields, {}, first_bit);
    std::set<std::string> taken;
    std::string text;
    std::uint64_t position = 0; // in bits
    for (const Field& field : fields) {
        const Type& type = field.type;
        if (first_bit(field) < position) {
            continue; // a later member of a union
        }
        const bool is_fixed = type.kind == Kind::fixed_array;
        text += padding(position, first_bit(field));
        text += fmt::format("    {} {}{};\n", spell(is_fixed ? *type.element : type),
                            identifier(field.name, taken),
                            is_fixed             ? fmt::format("[{}]", type.count)
                            : is_bit_field(type) ? " : 1"
                                                 : "");
        position = first_bit(field) + (is_bit_field(type) ? 1 : std::uint64_t{8} * type.size);
    }
    return text + padding(position, std::max(position, std::uint64_t{8} * size));
}

void CDeclarations::define(engine::Struct type) {
    if (!defined_.insert(type.handle().serial).second) {
        return;
    }
    const std::string name = name_of(type);
    const bool is_function = type.is(engine::Cast::function);
    const std::uint32_t size = is_function ? 0 : stride_of(type);
    const std::string members = members_of(fields_of(type), size);
    // A struct's size is its stride in an array, so alignment must not round it up.
    const std::uint32_t wanted = std::max(type.alignment(), 1U);
    const std::uint32_t alignment = size % wanted == 0 || type.is(engine::Cast::class_object) ? wanted : 1;
    text_ +=
        fmt::format("struct __attribute__((packed, aligned({}))) {} {{\n{}}};\n", alignment, name, members);
}

void CDeclarations::define_pointed_to() {
    while (!pointed_to_.empty()) {
        for (const engine::Struct type : std::exchange(pointed_to_, {})) {
            define(type);
        }
    }
}

std::string CDeclarations::declare(engine::Struct type) {
    define(type);
    define_pointed_to();
    return name_of(type);
}

std::string CDeclarations::declare(const Type& type) {
    std::string name = spell(type);
    define_pointed_to();
    return name;
}

} // namespace uthunk::plan
