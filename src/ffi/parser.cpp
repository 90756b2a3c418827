#include "base/log.hpp"
#include "ffi/grammar.hpp"

#include <algorithm>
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
            if (base == Word::bool_type && token.word == Word::int_type) {
                is_wide_boolean = true;
            } else if (std::exchange(base, token.word) != Word::end) {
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
            return is_wide_boolean ? types.wide_boolean : types.of(CKind::boolean);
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
    bool is_wide_boolean = false;
    bool is_named = false;
};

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

// Stops at the semicolon, or past a function's body. Only a lone declaration may go without its semicolon.
void Parser::parse_declaration(bool is_first) {
    const auto is_at_end = [&] { return lexer_.at(";") || (is_first && lexer_.token.word == Word::end); };
    const Specifiers specifiers = parse_specifiers();
    if (specifiers.type->record != nullptr && is_at_end()) {
        return;
    }
    do {
        Declarator declarator = parse_declarator(specifiers);
        if (declarator.name.empty()) {
            fail("{} expected",
                 specifiers.type->record != nullptr && lexer_.token.word == Word::end ? "';'" : "identifier");
        }
        const std::uint32_t alignment = declarator.attributes.alignment;
        if (specifiers.is_typedef) {
            declare(declarator.name,
                    {.type = alignment != 0 ? types_.aligned(declarator.type, alignment) : declarator.type});
        } else if (lexer_.at("=") || (specifiers.is_static && declarator.type->kind != Kind::function)) {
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
    if (!is_at_end()) {
        fail("';' expected");
    }
}

void Parser::parse_all_declarations() {
    lexer_.advance();
    for (bool is_first = true; lexer_.token.word != Word::end; is_first = false) {
        if (!lexer_.accept(";") && !parse_assertion()) {
            parse_declaration(is_first);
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
    const std::string joined = join_continued_lines(text);
    Parser parser(types, joined, substitutes);
    try {
        parser.parse_all_declarations();
    } catch (const Error& error) {
        parser.abandon(error.what());
    }
}

ParsedType parse_type(Types& types, std::string_view text, std::span<const Substitute> substitutes) {
    const std::string joined = join_continued_lines(text);
    Parser parser(types, joined, substitutes);
    try {
        return parser.parse_lone_type();
    } catch (const Error& error) {
        parser.abandon(error.what());
    }
}

} // namespace uthunk::ffi
