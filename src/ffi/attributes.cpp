// Qualifiers, and the attributes of GCC and MSVC.

#include "base/log.hpp"
#include "ffi/grammar.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace uthunk::ffi {
namespace {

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

} // namespace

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
                                                          {"pointer", 8}, {"TI", 16},  {"OI", 32}};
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
        attributes.align(alignment);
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
        attributes.align(std::max(attributes.alignment, checked_alignment(wanted)));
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

} // namespace uthunk::ffi
