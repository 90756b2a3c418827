#pragma once

#include "ffi/parser.hpp"

namespace uthunk::ffi {

enum class Word : std::uint8_t {
    end,
    name,
    number,
    text,
    sign,  // punctuation
    other, // only valid in what is skipped, as 1.5
    type,  // from a `$`
    void_type,
    bool_type,
    char_type,
    int_type,
    sized_int, // as __int64
    float_type,
    double_type,
    short_type,
    long_type,
    signed_type,
    unsigned_type,
    complex_type,
    record,
    const_qualifier,
    volatile_qualifier,
    ignored, // restrict, inline, calling conventions
    pointer_32,
    attribute,
    declspec,
    align_as,
    typedef_storage,
    static_storage,
    assembler,
    size_of,
    align_of,
    assertion,
};

struct Token {
    Word word = Word::end;
    std::string_view text;
    int line = 1;
    Constant value;
    Type* type = nullptr;
};

// Takes out each backslash at the end of a line, with that line end. The lines after it keep their numbers.
std::string join_continued_lines(std::string_view text);

class Lexer {
public:
    Lexer(std::string_view text, std::span<const Substitute> substitutes)
        : rest_(text), substitutes_(substitutes) {}

    void advance();
    // Of the token after this one.
    [[nodiscard]] Token peek() const;

    [[nodiscard]] bool at(std::string_view sign) const {
        return token.word == Word::sign && token.text == sign;
    }
    bool accept(std::string_view sign);
    void expect(std::string_view sign);
    // From an opening bracket to just past its partner.
    void skip_brackets();

    [[nodiscard]] bool used_all_substitutes() const { return substitutes_.empty(); }

    Token token;
    std::uint32_t pack = 0; // as #pragma pack has left it

private:
    void skip_blanks();
    void read_directive();
    void read_pack(Lexer line);
    void read_number();
    void read_quoted();
    void read_substitute();
    void take(std::size_t size, Word word);

    static constexpr std::size_t max_pushed_packs = 32;

    std::string_view rest_;
    std::span<const Substitute> substitutes_;
    std::array<std::uint8_t, max_pushed_packs> pushed_packs_{};
    std::size_t pushed_count_ = 0;
    bool in_directive_ = false;
};

} // namespace uthunk::ffi
