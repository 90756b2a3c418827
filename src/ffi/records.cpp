// Structs, unions and enums.

#include "base/log.hpp"
#include "ffi/grammar.hpp"

#include <algorithm>
#include <bit>

namespace uthunk::ffi {
namespace {

Constant narrowest(Constant constant) {
    const bool is_huge = constant.is_unsigned && constant.value < 0;
    const bool is_wide = is_huge || constant.value < INT32_MIN || constant.value > UINT32_MAX;
    return {constant.value, is_huge || (!is_wide && constant.value > INT32_MAX), is_wide};
}

} // namespace

Type* Parser::parse_record(Attributes& outer) {
    const std::string_view keyword = lexer_.token.text;
    lexer_.advance();
    Attributes attributes;
    parse_attributes(attributes);
    Type* type = nullptr;
    if (lexer_.token.word == Word::name) {
        const std::string_view tag = lexer_.token.text;
        if (const auto found = types_.tags.find(tag); found != types_.tags.end()) {
            type = found->second;
        } else {
            type = types_.new_record(keyword, tag);
            types_.tags.emplace(new_tags_.emplace_back(tag), type);
        }
        if (!type->record->name.starts_with(keyword)) {
            fail("attempt to redefine '{}'", type->record->name);
        }
        lexer_.advance();
        if (!lexer_.at("{")) {
            return type;
        }
        if (type->record->size != unknown || type->record->being_defined) {
            fail("attempt to redefine '{}'", tag);
        }
    } else {
        type = types_.new_record(keyword, {});
    }
    new_bodies_.push_back(type->record);
    type->record->being_defined = true;
    lexer_.expect("{");
    type->kind == Kind::record ? parse_members(*type->record, attributes)
                               : parse_enumerators(type, attributes);
    type->record->being_defined = false;
    outer.qualifiers |= attributes.qualifiers;
    outer.abi = attributes.abi ? attributes.abi : outer.abi;
    return type;
}

void Parser::parse_members(Record& record, Attributes& attributes) {
    Record* outer_scope = std::exchange(scope_, &record);
    std::vector<DeclaredField> fields;
    while (!lexer_.at("}")) {
        if (lexer_.accept(";") || parse_assertion()) {
            continue;
        }
        const Specifiers specifiers = parse_specifiers();
        if (!lexer_.at(";")) {
            do {
                parse_member(record, specifiers, fields);
            } while (lexer_.accept(","));
        } else if (specifiers.type->kind == Kind::record && specifiers.type->size() != unknown) {
            fields.push_back({{},
                              types_.qualified(specifiers.type, specifiers.attributes.qualifiers),
                              -1,
                              specifiers.attributes.is_packed,
                              specifiers.attributes.strictest_alignment});
        }
        lexer_.expect(";");
    }
    scope_ = outer_scope;
    const std::uint32_t pack = lexer_.pack;
    lexer_.advance();
    parse_attributes(attributes);
    lay_out(types_, record, fields,
            {attributes.is_packed, attributes.microsoft_bit_fields.value_or(on_windows), attributes.alignment,
             pack});
}

void Parser::parse_member(Record& record, const Specifiers& specifiers, std::vector<DeclaredField>& fields) {
    Declarator declarator = parse_declarator(specifiers);
    int bits = -1;
    if (lexer_.accept(":")) {
        const std::int64_t width = parse_constant().value;
        const CKind kind = declarator.type->storage();
        const bool is_boolean = declarator.type->kind == Kind::boolean;
        if ((!is_boolean && !is_integer(kind)) || width < (declarator.name.empty() ? 0 : 1) ||
            width > (is_boolean ? 1 : 8 * declarator.type->size())) {
            fail("invalid C type: a bit-field of '{}' with {} bits", describe(declarator.type), width);
        }
        bits = static_cast<int>(width);
        parse_attributes(declarator.attributes);
    } else if (declarator.name.empty()) {
        fail("identifier expected");
    } else if (specifiers.is_static) {
        record.constants.emplace(declarator.name, parse_static_constant(declarator));
        return;
    }
    fields.push_back({std::string(declarator.name), declarator.type, bits, declarator.attributes.is_packed,
                      declarator.attributes.strictest_alignment});
}

void Parser::parse_enumerators(Type* type, Attributes& attributes) {
    Record& record = *type->record;
    Constant next;
    std::int64_t lowest = 0;
    std::uint64_t highest = 0;
    while (!lexer_.at("}")) {
        if (lexer_.token.word != Word::name) {
            fail("identifier expected");
        }
        const std::string_view name = lexer_.token.text;
        if (types_.symbols.contains(name)) {
            fail("attempt to redefine '{}'", name);
        }
        lexer_.advance();
        Attributes ignored;
        parse_attributes(ignored);
        const Constant constant = narrowest(lexer_.accept("=") ? parse_constant() : next);
        declare(name, {Symbol::constant, type, constant});
        record.constants.emplace(name, constant);
        if (scope_ != nullptr) {
            scope_->constants.emplace(name, constant);
        }
        if (constant.value < 0 && !constant.is_unsigned) {
            lowest = std::min(lowest, constant.value);
        } else {
            highest = std::max(highest, static_cast<std::uint64_t>(constant.value));
        }
        next = {static_cast<std::int64_t>(static_cast<std::uint64_t>(constant.value) + 1),
                constant.is_unsigned};
        if (!lexer_.accept(",")) {
            break;
        }
    }
    lexer_.expect("}");
    parse_attributes(attributes);
    const auto magnitude = lowest < 0 ? std::max(highest, ~static_cast<std::uint64_t>(lowest)) : highest;
    const auto needed = static_cast<std::int64_t>(std::bit_width(magnitude)) + (lowest < 0 ? 1 : 0);
    std::int64_t size = attributes.mode_size != 0 ? std::min<std::int64_t>(attributes.mode_size, 8)
                        : attributes.is_packed    ? 1
                                                  : 4;
    while (size < 8 && 8 * size < needed) {
        size *= 2;
    }
    record.storage = types_.integer(size, lowest == 0)->storage();
    record.size = size;
    type->integer_size = static_cast<std::uint8_t>(size);
    record.alignment = static_cast<std::uint32_t>(size);
}

Constant Parser::parse_static_constant(const Declarator& declarator) {
    if ((declarator.type->qualifiers & is_const) == 0 || declarator.type->kind == Kind::boolean) {
        fail("only a 'static const' integer can be static or have a value");
    }
    lexer_.expect("=");
    return converted(parse_constant(), declarator.type);
}

} // namespace uthunk::ffi
