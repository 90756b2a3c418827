#include "angelscript/preprocessor/tokens.hpp"

#include "angelscript/preprocessor/preprocessor.hpp"
#include "base/log.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

class Scanner {
public:
    Scanner(std::string_view file, std::string_view text, int line) : file_(file), rest_(text), line_(line) {}

    Token next() {
        Token token;
        token.space = take(space_size());
        token.line = line_;
        if (!rest_.empty()) {
            const auto [kind, size] = measure();
            token.kind = kind;
            token.out = token.text = take(size);
        }
        return token;
    }

private:
    [[nodiscard]] char at(std::size_t index) const { return index < rest_.size() ? rest_[index] : '\0'; }

    std::string_view take(std::size_t size) {
        const std::string_view taken = rest_.substr(0, size);
        rest_.remove_prefix(taken.size());
        line_ += static_cast<int>(std::ranges::count(taken, '\n'));
        return taken;
    }

    std::size_t space_size() {
        for (std::size_t size = 0;;) {
            size = std::min(rest_.find_first_not_of(" \t\r\n", size), rest_.size());
            if (rest_.substr(size, 2) == "//") {
                size = rest_.find('\n', size);
            } else if (rest_.substr(size, 2) == "/*") {
                const std::size_t close = rest_.find("*/", size + 2);
                if (close == std::string_view::npos) {
                    take(size);
                    fail_at(file_, line_, "this comment is never closed");
                }
                size = close + 2;
            } else {
                return size;
            }
        }
    }

    [[nodiscard]] std::size_t string_end(std::size_t quote) const {
        for (std::size_t end = quote + 1; end < rest_.size() && at(end) != '\n'; ++end) {
            if (at(end) == at(quote)) {
                return end + 1;
            }
            end += at(end) == '\\' && at(end + 1) != '\n' ? 1U : 0U;
        }
        fail_at(file_, line_, "this string is not closed on its line");
    }

    [[nodiscard]] std::size_t number_end() const {
        const bool is_hex = at(1) == 'x' || at(1) == 'X';
        std::size_t end = 1;
        while (is_word_letter(at(end)) || at(end) == '.' ||
               (!is_hex && (at(end) == '-' || at(end) == '+') && (at(end - 1) | 0x20) == 'e')) {
            ++end;
        }
        return end;
    }

    [[nodiscard]] std::pair<TokenKind, std::size_t> measure() const {
        constexpr std::string_view triple_quote = R"(""")";
        const char first = at(0);
        if (rest_.starts_with(triple_quote)) {
            const std::size_t close = rest_.find(triple_quote, 3);
            if (close == std::string_view::npos) {
                fail_at(file_, line_, "this string is never closed");
            }
            return {TokenKind::string, close + 3};
        }
        if (first == '"' || first == '\'') {
            return {TokenKind::string, string_end(0)};
        }
        if ((first == 'n' || first == 'f') && at(1) == '"') {
            return {first == 'n' ? TokenKind::name_literal : TokenKind::format_literal, string_end(1)};
        }
        if (is_digit(first) || (first == '.' && is_digit(at(1)))) {
            return {TokenKind::number, number_end()};
        }
        std::size_t end = 1;
        if (first == '#') {
            while (end < rest_.size() && at(end) != '\n' && at(end) != '/') {
                ++end;
            }
            return {TokenKind::directive, end};
        }
        if (is_word_letter(first)) {
            while (is_word_letter(at(end))) {
                ++end;
            }
            return {TokenKind::word, end};
        }
        if (std::string_view("()[]{}<>=!+-*/%&|^~?:;,.@").find(first) == std::string_view::npos) {
            fail_at(file_, line_,
                    first > ' ' && first <= '~'
                        ? fmt::format("unexpected character '{}'", first)
                        : fmt::format("unexpected byte 0x{:02X} outside a string or comment",
                                      static_cast<unsigned char>(first)));
        }
        // ">>" stays two tokens, since it may close two templates.
        const bool doubled =
            at(1) == first && std::string_view(":&|<+-").find(first) != std::string_view::npos;
        const bool assigns =
            at(1) == '=' && std::string_view("<>=!+-*/%&|^").find(first) != std::string_view::npos;
        return {TokenKind::symbol, doubled || assigns ? 2 : 1};
    }

    std::string_view file_;
    std::string_view rest_;
    int line_;
};

} // namespace

bool Token::is_any(std::initializer_list<std::string_view> wanted) const {
    return std::ranges::find(wanted, text) != wanted.end();
}

bool is_keyword(std::string_view word) {
    Token token;
    token.text = word;
    return is_reserved(token) ||
           token.is_any({"auto", "bool", "double", "float", "int", "int8", "int16", "int32", "int64", "uint",
                         "uint8", "uint16", "uint32", "uint64", "void"});
}

bool is_template_name(std::string_view word) {
    Token token;
    token.text = word;
    return token.is_any(
        {"TArray", "TMap", "TSet", "TSubclassOf", "TWeakObjectPtr", "TSoftObjectPtr", "TSoftClassPtr"});
}

bool is_reserved(const Token& token) {
    return token.is_any({"and",      "break",     "case",   "cast",   "catch",   "class",     "const",
                         "continue", "default",   "do",     "else",   "enum",    "false",     "for",
                         "funcdef",  "if",        "import", "in",     "inout",   "interface", "is",
                         "mixin",    "namespace", "not",    "null",   "nullptr", "or",        "out",
                         "private",  "protected", "return", "struct", "switch",  "this",      "true",
                         "try",      "typedef",   "while",  "xor"});
}

Tokens::Tokens(std::string_view file, std::string_view text, int line, Brackets brackets) : file_(file) {
    Scanner scanner(file, text, line);
    do {
        list_.push_back(scanner.next());
        if (list_.back().is_word() &&
            list_.back().text.size() > 4 * max_name_size) { // lowered ones are joined
            fail(size(), fmt::format("this name is longer than the limit of {} letters", max_name_size));
        }
    } while (list_.back().kind != TokenKind::end);
    if (brackets == Brackets::matched) {
        match_brackets();
    }
}

void Tokens::match_brackets() {
    constexpr std::string_view opening = "([{";
    constexpr std::string_view closing = ")]}";
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < size(); ++at) {
        Token& token = list_[at];
        token.enclosing = open.empty() ? nowhere : open.back();
        if (opening.find(token.text[0]) != std::string_view::npos) {
            if (open.size() == max_nesting) {
                fail(at, fmt::format("brackets are nested deeper than the limit of {}", max_nesting));
            }
            open.push_back(at);
        } else if (const std::size_t kind = closing.find(token.text[0]); kind != std::string_view::npos) {
            if (open.empty()) {
                fail(at, fmt::format("this '{}' closes nothing", token.text));
            }
            Token& opener = list_[open.back()];
            if (opener.text[0] != opening[kind]) {
                fail(at, fmt::format("this '{}' does not close the '{}' of line {}", token.text, opener.text,
                                     opener.line));
            }
            opener.partner = at;
            open.pop_back();
        }
    }
    if (!open.empty()) {
        fail(open.back(), fmt::format("this '{}' is never closed", list_[open.back()].text));
    }
}

std::size_t Tokens::after(std::size_t at) const {
    const std::size_t partner = (*this)[at].partner;
    return (partner == nowhere ? at : partner) + 1;
}

void Tokens::fail(std::size_t at, std::string_view message) const {
    at = std::min(at, size());
    Diagnostic error{std::string(file_), list_[at].line, std::string(message)};
    std::size_t other = at;
    while (other > 0 && list_[other - 1].line == error.line) {
        --other;
    }
    for (; other < size() && list_[other].line == error.line; ++other) {
        error.offset = other == at ? error.context.size() : error.offset;
        error.context.append(list_[other].text).append(" ");
    }
    throw PlacedError(std::move(error));
}

void Tokens::expected(std::size_t at, std::string_view what) const {
    if (at >= size()) {
        fail(size() - 1, fmt::format("expected {} after '{:.40}'", what, (*this)[size() - 1].text));
    }
    fail(at, fmt::format("expected {}, and found '{:.40}'", what, list_[at].text));
}

void Tokens::expect(std::size_t at, std::string_view text) const {
    if (!(*this)[at].is(text)) {
        expected(at, fmt::format("'{}'", text));
    }
}

std::string Tokens::name(std::size_t at) const {
    const Token& token = (*this)[at];
    if (!token.is_word()) {
        expected(at, "a name");
    }
    if (is_reserved(token)) {
        fail(at, fmt::format("'{}' is reserved, and cannot be a name", token.text));
    }
    if (token.text.size() > max_name_size) {
        fail(at, fmt::format("this name is longer than the limit of {} letters", max_name_size));
    }
    return std::string(token.text);
}

void Tokens::blank(std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < std::min(end, size()); ++at) {
        Token& token = list_[at];
        token.out.assign(static_cast<std::size_t>(std::ranges::count(token.text, '\n')), '\n');
        if (token.space == " ") {
            token.space = {};
        }
    }
}

std::string Tokens::render(std::size_t begin, std::size_t end) const {
    std::string text;
    for (std::size_t at = begin; at < std::min(end, list_.size()); ++at) {
        text.append(list_[at].space).append(list_[at].out);
    }
    return text;
}

std::string Tokens::one_line(std::size_t begin, std::size_t end) const {
    std::string text;
    for (std::size_t at = begin; at < std::min(end, size()); ++at) {
        text.append(at == begin || list_[at].space.empty() ? "" : " ").append(list_[at].out);
    }
    return text;
}

} // namespace uthunk::angelscript
