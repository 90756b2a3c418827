#include "ffi/lexer.hpp"

#include "base/log.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace uthunk::ffi {
namespace {

Word word_of(std::string_view name) {
    static const auto& words = *[] {
        constexpr std::pair<Word, std::string_view> spellings[] = {
            {Word::void_type, "void"},
            {Word::bool_type, "bool _Bool"},
            {Word::char_type, "char"},
            {Word::int_type, "int"},
            {Word::sized_int, "__int8 __int16 __int32 __int64 __int128"},
            {Word::float_type, "float"},
            {Word::double_type, "double"},
            {Word::short_type, "short"},
            {Word::long_type, "long"},
            {Word::signed_type, "signed __signed __signed__"},
            {Word::unsigned_type, "unsigned"},
            {Word::complex_type, "complex _Complex __complex __complex__"},
            {Word::record, "struct union enum"},
            {Word::const_qualifier, "const __const __const__"},
            {Word::volatile_qualifier, "volatile __volatile __volatile__"},
            {Word::ignored,
             "restrict __restrict __restrict__ inline __inline __inline__ __forceinline extern "
             "auto register _Noreturn __extension__ __cdecl __stdcall __fastcall __thiscall "
             "__ptr64 __unaligned"},
            {Word::pointer_32, "__ptr32"},
            {Word::attribute, "__attribute __attribute__"},
            {Word::declspec, "__declspec"},
            {Word::align_as, "_Alignas"},
            {Word::typedef_storage, "typedef"},
            {Word::static_storage, "static"},
            {Word::assembler, "asm __asm __asm__"},
            {Word::size_of, "sizeof"},
            {Word::align_of, "_Alignof __alignof __alignof__"},
            {Word::assertion, "_Static_assert"},
        };
        auto* table = new std::unordered_map<std::string_view, Word>;
        for (auto [word, list] : spellings) {
            while (!list.empty()) {
                const std::string_view spelling = list.substr(0, list.find(' '));
                table->emplace(spelling, word);
                list.remove_prefix(std::min(spelling.size() + 1, list.size()));
            }
        }
        return table;
    }();
    const auto found = words.find(name);
    return found != words.end() ? found->second : Word::name;
}

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_in_name(char c) {
    return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80) != 0;
}

// `body` is what stands between the quotes. Returns false unless it is one character.
bool read_character(std::string_view body, std::int64_t& value) {
    if (body.size() < 2 || body[0] != '\\') {
        value = body.empty() ? 0 : static_cast<std::int64_t>(body[0]);
        return body.size() == 1;
    }
    const char* end = body.data() + body.size();
    if (body[1] == 'x' || is_digit(body[1])) {
        const bool is_hex = body[1] == 'x';
        const auto parsed = std::from_chars(body.data() + (is_hex ? 2 : 1), end, value, is_hex ? 16 : 8);
        value = ((value & 0xFF) ^ 0x80) - 0x80;
        return parsed.ec == std::errc() && parsed.ptr == end;
    }
    const std::size_t known = std::string_view("abefnrtv").find(body[1]);
    value =
        static_cast<unsigned char>(known != std::string_view::npos ? "\a\b\x1B\f\n\r\t\v"[known] : body[1]);
    return body.size() == 2;
}

} // namespace

std::string join_continued_lines(std::string_view text) {
    std::string joined;
    joined.reserve(text.size());
    std::size_t taken_out = 0;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
        const std::string_view line = text.substr(0, end);
        text.remove_prefix(end);
        if (line.ends_with("\\\n") || line.ends_with("\\\r\n")) {
            joined += line.substr(0, line.rfind('\\'));
            ++taken_out;
        } else {
            joined.append(line).append(std::exchange(taken_out, 0), '\n');
        }
    }
    return joined;
}

void Lexer::take(std::size_t size, Word word) {
    token.word = word;
    token.text = rest_.substr(0, size);
    rest_.remove_prefix(token.text.size());
}

void Lexer::skip_blanks() {
    while (!rest_.empty()) {
        std::size_t size = 1;
        if (rest_.starts_with("/*")) {
            size = rest_.find("*/", 2);
            if (size == std::string_view::npos) {
                take(2, Word::other);
                fail("unfinished comment");
            }
            size += 2;
        } else if (rest_.starts_with("//")) {
            size = std::min(rest_.find('\n'), rest_.size());
        } else if (rest_[0] == '#' && !in_directive_) {
            read_directive();
            continue;
        } else if (rest_[0] != ' ' && (rest_[0] < '\t' || rest_[0] > '\r')) {
            return;
        }
        token.line += static_cast<int>(std::count(rest_.begin(), rest_.begin() + size, '\n'));
        rest_.remove_prefix(size);
    }
}

void Lexer::read_directive() {
    take(rest_.find('\n'), Word::other);
    Lexer line(token.text.substr(1), {});
    line.in_directive_ = true;
    line.advance();
    if (line.token.text == "pragma") {
        line.advance();
        if (line.token.text == "pack") {
            read_pack(line);
        }
    } else if (line.token.word != Word::number && line.token.text != "line") {
        fail("there is no preprocessor: declaration specifier expected");
    }
}

void Lexer::read_pack(Lexer line) {
    line.advance();
    line.expect("(");
    if (line.at(")")) {
        pack = 0;
    }
    for (; !line.at(")"); line.accept(",")) {
        const std::int64_t number = line.token.value.value;
        if (line.token.text == "push") {
            if (pushed_count_ == max_pushed_packs) {
                fail("#pragma pack is pushed more than {} times", max_pushed_packs);
            }
            pushed_packs_[pushed_count_++] = static_cast<std::uint8_t>(pack);
        } else if (line.token.text == "pop") {
            pack = pushed_count_ > 0 ? pushed_packs_[--pushed_count_] : 0;
        } else if (line.token.word == Word::number && number >= 0 && number <= 128 &&
                   (number & (number - 1)) == 0) {
            pack = static_cast<std::uint32_t>(number);
        } else if (line.token.word != Word::name) {
            fail("#pragma pack takes push, pop and a power of two up to 128");
        }
        line.advance();
    }
}

void Lexer::read_number() {
    const auto end = std::ranges::find_if(rest_, [](char c) { return !is_in_name(c) && c != '.'; });
    take(static_cast<std::size_t>(end - rest_.begin()), Word::other);
    // Lua 5.4 writes a whole float with ".0", as in "char[" .. 2 ^ 4 .. "]", where LuaJIT writes the integer.
    const std::string_view text =
        token.text.substr(0, token.text.size() - (token.text.ends_with(".0") ? 2 : 0));
    const int marker = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;
    const int base = marker == 'x' ? 16 : marker == 'b' ? 2 : text[0] == '0' ? 8 : 10;
    std::uint64_t value = 0;
    const char* digits = text.data() + (base == 16 || base == 2 ? 2 : 0);
    const auto parsed = std::from_chars(digits, text.data() + text.size(), value, base);
    const std::string_view suffix(parsed.ptr, text.data() + text.size());
    if (parsed.ec != std::errc() || suffix.size() > 3 ||
        suffix.find_first_not_of("uUlL") != std::string_view::npos) {
        return;
    }
    const bool says_unsigned = suffix.find_first_of("uU") != std::string_view::npos;
    const std::size_t longs = suffix.size() - (says_unsigned ? 1 : 0);
    const bool is_wide =
        longs > (on_windows ? 1 : 0) || value > (says_unsigned || base != 10 ? UINT32_MAX : INT32_MAX);
    token.word = Word::number;
    token.value = {static_cast<std::int64_t>(value),
                   says_unsigned || value > (is_wide ? INT64_MAX : INT32_MAX), is_wide};
}

void Lexer::read_quoted() {
    const char quote = rest_[0];
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != quote && rest_[end] != '\n') {
        end += rest_[end] == '\\' ? 2U : 1U;
    }
    if (end >= rest_.size() || rest_[end] != quote) {
        take(end, Word::other);
        fail("unfinished string");
    }
    take(end + 1, Word::text);
    if (quote == '\'') {
        token.word =
            read_character(token.text.substr(1, end - 1), token.value.value) ? Word::number : Word::other;
    }
}

void Lexer::read_substitute() {
    take(1, Word::other);
    if (substitutes_.empty()) {
        fail("wrong number of type parameters");
    }
    const Substitute& substitute = substitutes_.front();
    substitutes_ = substitutes_.subspan(1);
    if (const auto* type = std::get_if<Type*>(&substitute)) {
        token.word = Word::type;
        token.type = *type;
    } else if (const auto* name = std::get_if<std::string_view>(&substitute)) {
        token.word = Word::name;
        token.text = *name;
        token.value.value = 1; // never a type's name
    } else {
        const std::int64_t number = std::get<std::int64_t>(substitute);
        token.word = Word::number;
        token.value = {number, false, number != static_cast<std::int32_t>(number)};
    }
}

void Lexer::advance() {
    skip_blanks();
    token.value = {};
    if (rest_.empty()) {
        take(0, Word::end);
    } else if (is_digit(rest_[0])) {
        read_number();
    } else if (is_in_name(rest_[0])) {
        take(static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_in_name) - rest_.begin()),
             Word::name);
        token.word = word_of(token.text);
    } else if (rest_[0] == '"' || rest_[0] == '\'') {
        read_quoted();
    } else if (rest_[0] == '$') {
        read_substitute();
    } else {
        constexpr std::array<std::string_view, 10> signs{
            "...", "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
        const auto* sign = std::ranges::find_if(signs, [&](auto each) { return rest_.starts_with(each); });
        take(sign != signs.end() ? sign->size() : 1, Word::sign);
    }
}

Token Lexer::peek() const {
    Lexer ahead = *this;
    ahead.advance();
    return ahead.token;
}

bool Lexer::accept(std::string_view sign) {
    const bool found = at(sign);
    if (found) {
        advance();
    }
    return found;
}

void Lexer::expect(std::string_view sign) {
    if (!accept(sign)) {
        fail("'{}' expected", sign);
    }
}

void Lexer::skip_brackets() {
    const std::string_view open = token.text;
    const std::string_view close = open == "(" ? ")" : open == "[" ? "]" : "}";
    std::size_t depth = 0;
    do {
        if (token.word == Word::end) {
            fail("'{}' expected", close);
        }
        depth = depth + (at(open) ? 1 : 0) - (at(close) ? 1 : 0);
        advance();
    } while (depth > 0);
}

} // namespace uthunk::ffi
