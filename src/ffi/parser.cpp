#include "ffi/grammar.hpp"
#include "os/log.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace uthunk::ffi {
namespace {

constexpr std::size_t max_quoted_token = 60;

// The keywords that name a basic type, in any order.
struct BasicType {
    bool add(const Token& token) {
        switch (token.word) {
        case Word::long_type:
            ++longs;
            break;
        case Word::short_type:
            size = 2;
            break;
        case Word::sized_int:
            std::from_chars(token.text.data() + 5, token.text.data() + token.text.size(), size);
            size /= 8;
            break;
        case Word::signed_type:
        case Word::unsigned_type:
            is_unsigned = token.word == Word::unsigned_type;
            break;
        case Word::complex_type:
            is_complex = true;
            return true;
        default:
            if (token.word < Word::void_type || token.word > Word::double_type) {
                return false;
            }
            if (std::exchange(base, token.word) != Word::end) {
                fail("invalid C type: it has two base types");
            }
        }
        return is_named = true;
    }

    Type* resolve(Types& types) const {
        switch (base) {
        case Word::void_type:
            return types.of(CKind::none);
        case Word::bool_type:
            return types.of(CKind::boolean);
        case Word::char_type:
            return types.integer(1, is_unsigned);
        case Word::float_type:
            return types.of(CKind::f32);
        case Word::double_type:
            return longs > 0 ? types.long_double : types.of(CKind::f64);
        default:
            return is_named ? types.integer(longs > (on_windows ? 1 : 0) ? 8 : size, is_unsigned)
                            : types.of(CKind::f64);
        }
    }

    Word base = Word::end;
    int longs = 0;
    int size = 4;
    bool is_unsigned = false;
    bool is_complex = false;
    bool is_named = false;
};

std::string_view without_underscores(std::string_view name) {
    return name.size() > 4 && name.starts_with("__") && name.ends_with("__") ? name.substr(2, name.size() - 4)
                                                                             : name;
}

std::uint32_t checked_alignment(std::int64_t value) {
    if (value > max_alignment || value <= 0 || !std::has_single_bit(static_cast<std::uint64_t>(value))) {
        fail("an alignment must be a power of two up to {}", max_alignment);
    }
    return static_cast<std::uint32_t>(value);
}

Constant narrowest(Constant constant) {
    const bool is_huge = constant.is_unsigned && constant.value < 0;
    const bool is_wide = is_huge || constant.value < INT32_MIN || constant.value > UINT32_MAX;
    return {constant.value, is_huge || (!is_wide && constant.value > INT32_MAX), is_wide};
}

} // namespace

Parser::Nesting::Nesting(Parser& parser) : depth_(parser.depth_) {
    if (++depth_ > 2 * max_nesting) {
        fail("the declaration is nested too deeply");
    }
}

void Parser::abandon(const char* reason) {
    for (const std::string& name : new_symbols_) {
        types_.symbols.erase(name);
    }
    for (const std::string& name : new_tags_) {
        types_.tags.erase(name);
    }
    for (Record* record : new_bodies_) {
        Record blank;
        blank.name = record->name;
        blank.is_union = record->is_union;
        *record = std::move(blank);
    }
    const Token& token = lexer_.token;
    fail("{} near '{}' at line {}", reason,
         token.word == Word::end ? "<eof>" : token.text.substr(0, max_quoted_token), token.line);
}

Type* Parser::named_type(const Token& token) const {
    if (token.word != Word::name || token.value.value != 0) {
        return token.word == Word::type ? token.type : nullptr;
    }
    const auto found = types_.symbols.find(token.text);
    return found != types_.symbols.end() && found->second.role == Symbol::type_name ? found->second.type
                                                                                    : nullptr;
}

bool Parser::starts_type(const Token& token) const {
    return (token.word >= Word::type && token.word <= Word::align_as) || named_type(token) != nullptr;
}

void Parser::declare(std::string_view name, Symbol symbol) {
    const auto found = types_.symbols.find(name);
    if (found == types_.symbols.end()) {
        types_.symbols.emplace(new_symbols_.emplace_back(name), std::move(symbol));
    } else if (symbol.role == Symbol::constant || symbol.role != found->second.role) {
        fail("attempt to redefine '{}'", name);
    } else if (!symbol.link_name.empty()) {
        // The C library's headers declare some functions plainly, and then again to rename them.
        found->second.link_name = std::move(symbol.link_name);
    }
}

void Parser::parse_mode(Attributes& attributes) {
    lexer_.expect("(");
    std::string_view mode = without_underscores(lexer_.token.text);
    std::int64_t lanes = 0;
    if (mode.starts_with('V')) {
        const char* end = std::from_chars(mode.data() + 1, mode.data() + mode.size(), lanes).ptr;
        mode.remove_prefix(static_cast<std::size_t>(end - mode.data()));
    }
    constexpr std::pair<std::string_view, int> sizes[] = {{"QI", 1},      {"byte", 1}, {"HI", 2}, {"SI", 4},
                                                          {"SF", 4},      {"DI", 8},   {"DF", 8}, {"word", 8},
                                                          {"pointer", 8}, {"TI", 16}};
    for (const auto& [name, size] : sizes) {
        if (mode == name) {
            attributes.mode_size = size;
            attributes.vector_size = std::clamp<std::int64_t>(lanes, 0, max_size) * size;
        }
    }
    lexer_.advance();
    lexer_.expect(")");
}

void Parser::parse_named_attribute(Attributes& attributes) {
    if (lexer_.token.word == Word::sign || lexer_.token.word == Word::end) {
        fail("an attribute's name expected");
    }
    const std::string_view name = without_underscores(lexer_.token.text);
    lexer_.advance();
    if (name == "packed") {
        attributes.is_packed = true;
    } else if (name == "ms_struct" || name == "gcc_struct") {
        attributes.microsoft_bit_fields = name == "ms_struct";
    } else if (name == "ms_abi" || name == "sysv_abi") {
        attributes.abi = name == "ms_abi" ? jit::Abi::win64 : jit::Abi::system_v;
    } else if (name == "aligned" || name == "align") {
        std::uint32_t alignment = 16;
        if (lexer_.accept("(")) {
            alignment = checked_alignment(parse_constant().value);
            lexer_.expect(")");
        }
        attributes.alignment = std::max(attributes.alignment, alignment);
    } else if (name == "vector_size") {
        lexer_.expect("(");
        attributes.vector_size = parse_constant().value;
        lexer_.expect(")");
    } else if (name == "mode") {
        parse_mode(attributes);
    } else if (lexer_.at("(")) {
        lexer_.skip_brackets();
    }
}

// Also takes qualifiers, which may stand wherever attributes do.
bool Parser::parse_attribute(Attributes& attributes) {
    const Word word = lexer_.token.word;
    if (word < Word::const_qualifier || word > Word::align_as) {
        return false;
    }
    lexer_.advance();
    if (word == Word::const_qualifier || word == Word::volatile_qualifier) {
        attributes.qualifiers |= word == Word::const_qualifier ? is_const : is_volatile;
    } else if (word == Word::pointer_32) {
        attributes.is_pointer_32 = true;
    } else if (word == Word::align_as) {
        lexer_.expect("(");
        const std::int64_t wanted =
            starts_type(lexer_.token) ? parse_type_name()->alignment() : parse_constant().value;
        attributes.alignment = std::max(attributes.alignment, checked_alignment(wanted));
        lexer_.expect(")");
    } else if (word != Word::ignored) {
        lexer_.expect("(");
        if (word == Word::attribute) {
            lexer_.expect("(");
        }
        while (!lexer_.accept(")")) {
            if (!lexer_.accept(",")) {
                parse_named_attribute(attributes);
            }
        }
        if (word == Word::attribute) {
            lexer_.expect(")");
        }
    }
    return true;
}

void Parser::parse_attributes(Attributes& attributes) {
    while (parse_attribute(attributes)) {
    }
}

Parser::Specifiers Parser::parse_specifiers() {
    const Nesting nesting(*this);
    Specifiers result;
    BasicType basic;
    for (;;) {
        const Token& token = lexer_.token;
        const bool wants_type = result.type == nullptr && !basic.is_named;
        if (parse_attribute(result.attributes)) {
            continue;
        }
        if (wants_type && token.word == Word::record) {
            result.type = parse_record(result.attributes);
            continue;
        }
        if (result.is_typedef && !wants_type && token.text == "bool") {
            break; // older code defines its own
        }
        if (token.word == Word::typedef_storage) {
            result.is_typedef = true;
        } else if (token.word == Word::static_storage) {
            result.is_static = true;
        } else if (Type* named = wants_type ? named_type(token) : nullptr;
                   named != nullptr && (!basic.is_complex || token.text.starts_with("_Float"))) {
            result.type = named;
        } else if ((result.type != nullptr && !token.text.starts_with("_Complex")) || !basic.add(token)) {
            break;
        }
        lexer_.advance();
    }
    if (result.type == nullptr) {
        if (!basic.is_named && !basic.is_complex) {
            fail("declaration specifier expected");
        }
        result.type = basic.resolve(types_);
    }
    if (basic.is_complex) {
        if (result.type->kind != Kind::floating && result.type->kind != Kind::opaque) {
            fail("invalid C type: a complex '{}'", describe(result.type));
        }
        result.type = types_.complex_of(result.type->plain);
    }
    return result;
}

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
                              specifiers.attributes.alignment});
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
        if ((kind != CKind::boolean && !is_integer(kind)) || width < (declarator.name.empty() ? 0 : 1) ||
            width > (kind == CKind::boolean ? 1 : 8 * declarator.type->size())) {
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
                      declarator.attributes.alignment});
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
    record.alignment = static_cast<std::uint32_t>(size);
}

Constant Parser::parse_static_constant(const Declarator& declarator) {
    if ((declarator.type->qualifiers & is_const) == 0) {
        fail("only a 'static const' integer can have a value");
    }
    lexer_.expect("=");
    return converted(parse_constant(), declarator.type);
}

Prototype Parser::parse_parameters() {
    Prototype prototype;
    while (!lexer_.at(")")) {
        if (lexer_.accept("...")) {
            prototype.is_variadic = true;
            break;
        }
        const Declarator parameter = parse_declarator(parse_specifiers(), true);
        Type* type = parameter.type;
        if (type->kind == Kind::nothing) {
            if (!prototype.parameters.empty() || !parameter.name.empty()) {
                fail("invalid C type: a parameter of type 'void'");
            }
            break;
        }
        if (prototype.parameters.size() == max_parameters) {
            fail("a function has more than {} parameters", max_parameters);
        }
        prototype.parameters.push_back(type->kind == Kind::array      ? types_.pointer_to(type->target)
                                       : type->kind == Kind::function ? types_.pointer_to(type)
                                                                      : type->plain);
        if (!lexer_.accept(",")) {
            break;
        }
    }
    lexer_.expect(")");
    return prototype;
}

std::int64_t Parser::parse_array_count(bool is_parameter) {
    if (is_parameter) {
        // The array decays, so its bound may be anything, such as another parameter.
        lexer_.skip_brackets();
        return unknown;
    }
    lexer_.advance();
    std::int64_t count = unknown;
    if (lexer_.accept("?")) {
        count = variable;
    } else if (!lexer_.at("]")) {
        count = parse_constant().value;
        if (count < 0) {
            fail("size of C type is unknown or too large: an array of {} elements", count);
        }
    }
    lexer_.expect("]");
    return count;
}

// Appends the levels from the name outwards.
void Parser::parse_levels(Declarator& declarator, std::vector<Level>& levels, bool is_parameter) {
    const Nesting nesting(*this);
    parse_attributes(declarator.attributes);
    if (lexer_.at("*") || lexer_.at("&") || lexer_.at("&&")) {
        Level level{lexer_.at("*") ? Kind::pointer : Kind::reference};
        lexer_.advance();
        parse_attributes(level.attributes);
        declarator.attributes.abi = level.attributes.abi ? level.attributes.abi : declarator.attributes.abi;
        parse_levels(declarator, levels, is_parameter);
        levels.push_back(std::move(level));
        return;
    }
    if (lexer_.token.word == Word::name || lexer_.token.word == Word::bool_type) {
        declarator.name = lexer_.token.text;
        lexer_.advance();
    } else if (lexer_.at("(")) {
        const Token next = lexer_.peek();
        const bool is_nested = next.word == Word::sign ? next.text != ")" && next.text != "..."
                               : next.word == Word::name
                                   ? named_type(next) == nullptr
                                   : next.word == Word::attribute || next.word == Word::ignored;
        if (is_nested && next.text != "register") {
            lexer_.advance();
            parse_levels(declarator, levels, is_parameter);
            lexer_.expect(")");
        }
    }
    for (;;) {
        if (lexer_.at("[")) {
            levels.push_back(
                {.kind = Kind::array, .count = parse_array_count(is_parameter && levels.empty())});
        } else if (lexer_.accept("(")) {
            levels.push_back({.kind = Kind::function, .prototype = parse_parameters()});
        } else {
            return;
        }
    }
}

// Applies to the function nearest to the name.
Type* Parser::with_abi(Type* type, jit::Abi abi) {
    if (type->kind == Kind::function) {
        Prototype prototype = *type->prototype;
        prototype.abi = abi;
        return types_.function_returning(type->target, std::move(prototype));
    }
    if (type->kind == Kind::pointer && type->own_size == 8) {
        return types_.qualified(types_.pointer_to(with_abi(type->target, abi)), type->qualifiers);
    }
    return type->kind == Kind::array ? types_.array_of(with_abi(type->target, abi), type->count) : type;
}

Parser::Declarator Parser::parse_declarator(const Specifiers& specifiers, bool is_parameter) {
    Declarator declarator{{}, nullptr, specifiers.attributes, {}};
    Attributes& attributes = declarator.attributes;
    std::vector<Level> levels;
    parse_levels(declarator, levels, is_parameter);
    parse_attributes(attributes);
    if (lexer_.token.word == Word::assembler) {
        lexer_.advance();
        for (lexer_.expect("("); lexer_.token.word == Word::text; lexer_.advance()) {
            declarator.link_name += lexer_.token.text.substr(1, lexer_.token.text.size() - 2);
        }
        lexer_.expect(")");
        parse_attributes(attributes);
    }

    Type* type = specifiers.type;
    if (attributes.mode_size != 0 && type->kind == Kind::integer) {
        type = types_.integer(attributes.mode_size, !is_signed(type->storage()));
    } else if (attributes.mode_size != 0 && type->kind == Kind::floating) {
        type = types_.of(attributes.mode_size == 4 ? CKind::f32 : CKind::f64);
    }
    if (attributes.vector_size != 0) {
        type = types_.vector_of(type, attributes.vector_size);
    }
    type = types_.qualified(type, attributes.qualifiers);
    for (; !levels.empty(); levels.pop_back()) {
        Level& level = levels.back();
        if (level.kind == Kind::pointer) {
            type = types_.pointer_to(type, level.attributes.is_pointer_32 ? 4 : 8);
            type = types_.qualified(type, level.attributes.qualifiers);
            type = level.attributes.alignment != 0 ? types_.aligned(type, level.attributes.alignment) : type;
        } else if (level.kind == Kind::reference) {
            type = types_.reference_to(type);
        } else if (level.kind == Kind::array) {
            type = types_.array_of(type, level.count);
        } else {
            type = types_.function_returning(type, std::move(level.prototype));
        }
    }
    declarator.type = attributes.abi ? with_abi(type, *attributes.abi) : type;
    return declarator;
}

Type* Parser::parse_type_name() {
    const Specifiers specifiers = parse_specifiers();
    const Declarator declarator = parse_declarator(specifiers);
    if (specifiers.is_typedef || specifiers.is_static || !declarator.name.empty()) {
        fail("a type expected, and not a declaration");
    }
    const std::uint32_t alignment = declarator.attributes.alignment;
    return alignment != 0 ? types_.aligned(declarator.type, alignment) : declarator.type;
}

bool Parser::parse_assertion() {
    if (lexer_.token.word != Word::assertion) {
        return false;
    }
    lexer_.advance();
    lexer_.expect("(");
    const bool holds = parse_constant().value != 0;
    lexer_.accept(",");
    if (!holds) {
        fail("static assertion failed");
    }
    while (lexer_.token.word == Word::text) {
        lexer_.advance();
    }
    lexer_.expect(")");
    return true;
}

// Stops at the semicolon, or past a function's body.
void Parser::parse_declaration() {
    const Specifiers specifiers = parse_specifiers();
    if (lexer_.at(";") || lexer_.token.word == Word::end) {
        return;
    }
    do {
        Declarator declarator = parse_declarator(specifiers);
        if (declarator.name.empty()) {
            fail("identifier expected");
        }
        const std::uint32_t alignment = declarator.attributes.alignment;
        if (specifiers.is_typedef) {
            declare(declarator.name,
                    {.type = alignment != 0 ? types_.aligned(declarator.type, alignment) : declarator.type});
        } else if (lexer_.at("=")) {
            declare(declarator.name, {Symbol::constant, declarator.type, parse_static_constant(declarator)});
        } else {
            declare(declarator.name,
                    {Symbol::external, declarator.type, {}, std::move(declarator.link_name)});
            if (declarator.type->kind == Kind::function && lexer_.at("{")) {
                lexer_.skip_brackets();
                return;
            }
        }
    } while (lexer_.accept(","));
    if (!lexer_.at(";") && lexer_.token.word != Word::end) {
        fail("';' expected");
    }
}

void Parser::parse_all_declarations() {
    lexer_.advance();
    while (lexer_.token.word != Word::end) {
        if (!lexer_.accept(";") && !parse_assertion()) {
            parse_declaration();
        }
        new_symbols_.clear();
        new_tags_.clear();
        new_bodies_.clear();
    }
    if (!lexer_.used_all_substitutes()) {
        fail("wrong number of type parameters");
    }
}

ParsedType Parser::parse_lone_type() {
    lexer_.advance();
    Type* type = parse_type_name();
    if (lexer_.token.word != Word::end) {
        fail("'<eof>' expected");
    }
    if (!lexer_.used_all_substitutes()) {
        fail("wrong number of type parameters");
    }
    return {type, !new_bodies_.empty()};
}

void parse_declarations(Types& types, std::string_view text, std::span<const Substitute> substitutes) {
    Parser parser(types, text, substitutes);
    try {
        parser.parse_all_declarations();
    } catch (const Error& error) {
        parser.abandon(error.what());
    }
}

ParsedType parse_type(Types& types, std::string_view text, std::span<const Substitute> substitutes) {
    Parser parser(types, text, substitutes);
    try {
        return parser.parse_lone_type();
    } catch (const Error& error) {
        parser.abandon(error.what());
    }
}

} // namespace uthunk::ffi
