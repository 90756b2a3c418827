#pragma once

// A pass reads `text` and writes `out`. Newlines stay where they are, so every line keeps its number.

#include "angelscript/preprocessor/faults.hpp"

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace uthunk::angelscript {

enum class TokenKind { end, word, number, string, name_literal, format_literal, symbol, directive };

inline constexpr std::size_t nowhere = ~std::size_t{0};

constexpr bool is_word_letter(char letter) {
    return (letter >= '0' && letter <= '9') || letter == '_' || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z');
}

struct Token {
    TokenKind kind = TokenKind::end;
    int line = 0;
    std::string_view space; // the blanks and comments before it
    std::string_view text;
    std::string out;
    std::size_t partner = nowhere;   // of an opening bracket
    std::size_t enclosing = nowhere; // the opening bracket around it
    bool declares = false;           // it is part of a type, or the name being declared

    [[nodiscard]] bool is_word() const { return kind == TokenKind::word; }
    [[nodiscard]] bool is(std::string_view wanted) const { return text == wanted; }
    [[nodiscard]] bool is_any(std::initializer_list<std::string_view> wanted) const;
};

// Refers to the file's name and to the text, which must outlive it. Ranges leave out their end.
class Tokens {
public:
    enum class Brackets { matched, ignored };
    Tokens(std::string_view file, std::string_view text, int line = 1, Brackets brackets = Brackets::matched);

    [[nodiscard]] std::string_view file() const { return file_; }
    // The index of the end token, which also stands for every index outside the text.
    [[nodiscard]] std::size_t size() const { return list_.size() - 1; }
    Token& operator[](std::size_t at) { return list_[at < size() ? at : size()]; }
    const Token& operator[](std::size_t at) const { return list_[at < size() ? at : size()]; }
    // Past the token, or past the brackets that it opens.
    [[nodiscard]] std::size_t after(std::size_t at) const;

    [[noreturn]] void fail(std::size_t at, std::string_view message) const;
    [[noreturn]] void expected(std::size_t at, std::string_view what) const;
    void expect(std::size_t at, std::string_view text) const;
    // Throws unless the token can name something.
    [[nodiscard]] std::string name(std::size_t at) const;

    void blank(std::size_t begin, std::size_t end);
    [[nodiscard]] std::string render(std::size_t begin, std::size_t end) const;
    [[nodiscard]] std::string render() const { return render(0, size() + 1); }
    // Without comments, for use in another place.
    [[nodiscard]] std::string one_line(std::size_t begin, std::size_t end) const;

private:
    void match_brackets();

    std::string_view file_;
    std::vector<Token> list_;
};

bool is_reserved(const Token& token);
// Those, and the names of the compiler's own types.
bool is_keyword(std::string_view word);
// TArray and its kin.
bool is_template_name(std::string_view word);

} // namespace uthunk::angelscript
