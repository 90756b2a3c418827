// Integer constant expressions, with C's types and conversions.

#include "base/log.hpp"
#include "ffi/grammar.hpp"

namespace uthunk::ffi {
namespace {

Constant wrapped(std::uint64_t bits, bool is_unsigned, bool is_wide) {
    const std::int64_t value = is_wide       ? static_cast<std::int64_t>(bits)
                               : is_unsigned ? std::int64_t{static_cast<std::uint32_t>(bits)}
                                             : std::int64_t{static_cast<std::int32_t>(bits)};
    return {value, is_unsigned, is_wide};
}

Constant truth(bool value) {
    return {value ? 1 : 0};
}

void balance(Constant& left, Constant& right) {
    const bool is_wide = left.is_wide || right.is_wide;
    const bool is_unsigned =
        (left.is_unsigned && left.is_wide == is_wide) || (right.is_unsigned && right.is_wide == is_wide);
    left = wrapped(static_cast<std::uint64_t>(left.value), is_unsigned, is_wide);
    right = wrapped(static_cast<std::uint64_t>(right.value), is_unsigned, is_wide);
}

int precedence_of(const Token& token) {
    constexpr std::pair<std::string_view, int> operators[] = {
        {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7},
        {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
    for (const auto& [sign, precedence] : operators) {
        if (token.word == Word::sign && token.text == sign) {
            return precedence;
        }
    }
    return 0;
}

// Of a string literal with its quotes. An escape counts as one.
std::int64_t characters_in(std::string_view literal) {
    std::int64_t count = 0;
    for (std::size_t at = 1; at + 1 < literal.size(); ++count) {
        if (literal[at++] != '\\') {
            continue;
        }
        const std::size_t octal_end =
            std::min(literal.substr(at, 3).find_first_not_of("01234567"), std::size_t{3});
        at = literal[at] == 'x' ? literal.find_first_not_of("0123456789abcdefABCDEF", at + 1)
                                : at + std::max(octal_end, std::size_t{1});
    }
    return count;
}

const Type* pointee_of(const Type* type) {
    if (type->kind != Kind::pointer && type->kind != Kind::array) {
        fail("'{}' cannot be indexed", describe(type));
    }
    return type->target;
}

Constant apply(std::string_view sign, Constant left, Constant right) {
    if (sign == "&&" || sign == "||") {
        return truth(sign == "&&" ? left.value != 0 && right.value != 0
                                  : left.value != 0 || right.value != 0);
    }
    if (sign != "<<" && sign != ">>") {
        balance(left, right);
    }
    const auto a = static_cast<std::uint64_t>(left.value);
    const auto b = static_cast<std::uint64_t>(right.value);
    const auto result = [&](auto bits) {
        return wrapped(static_cast<std::uint64_t>(bits), left.is_unsigned, left.is_wide);
    };
    const bool less = left.is_unsigned ? a < b : left.value < right.value;
    switch (sign[0]) {
    case '|':
        return result(a | b);
    case '^':
        return result(a ^ b);
    case '&':
        return result(a & b);
    case '+':
        return result(a + b);
    case '-':
        return result(a - b);
    case '*':
        return result(a * b);
    case '=':
        return truth(a == b);
    case '!':
        return truth(a != b);
    case '<':
        return sign == "<<" ? result(a << (b & 63)) : truth(less || (sign == "<=" && a == b));
    case '>':
        if (sign == ">>") {
            return left.is_unsigned ? result(a >> (b & 63)) : result(left.value >> (b & 63));
        }
        return truth(!less && (sign == ">=" || a != b));
    default:
        if (b == 0 || (!left.is_unsigned && left.value == INT64_MIN && right.value == -1)) {
            fail("invalid value: the division has no result");
        }
        if (left.is_unsigned) {
            return result(sign == "/" ? a / b : a % b);
        }
        return result(sign == "/" ? left.value / right.value : left.value % right.value);
    }
}

} // namespace

Constant Parser::converted(Constant constant, const Type* type) {
    const CKind kind = type->storage();
    if (type->kind == Kind::boolean) {
        return truth(constant.value != 0);
    }
    if (!is_integer(kind)) {
        fail("a constant must be an integer, and not a '{}'", describe(type));
    }
    const std::uint32_t unused = 64 - 8 * size_of(kind);
    const std::uint64_t bits = static_cast<std::uint64_t>(constant.value) << unused;
    return {is_signed(kind) ? static_cast<std::int64_t>(bits) >> unused
                            : static_cast<std::int64_t>(bits >> unused),
            !is_signed(kind) && size_of(kind) >= 4, size_of(kind) == 8};
}

Constant Parser::constant_of(const Operand& operand) {
    if (operand.type != nullptr) {
        fail("an integer constant expected, and not a '{}'", describe(operand.type));
    }
    return operand.value;
}

Constant Parser::parse_constant() {
    const Nesting nesting(*this);
    return parse_conditional(constant_of(parse_unary()));
}

// The expression's first operand has been read.
Constant Parser::parse_conditional(Constant first) {
    const Constant condition = parse_binary(first, 1);
    if (!lexer_.accept("?")) {
        return condition;
    }
    const bool evaluates = evaluates_;
    evaluates_ = evaluates && condition.value != 0;
    Constant yes = parse_constant();
    lexer_.expect(":");
    evaluates_ = evaluates && condition.value == 0;
    Constant no = parse_constant();
    evaluates_ = evaluates;
    balance(yes, no);
    return condition.value != 0 ? yes : no;
}

Constant Parser::parse_binary(Constant left, int lowest_precedence) {
    for (int precedence = 0; (precedence = precedence_of(lexer_.token)) >= lowest_precedence;) {
        const std::string_view sign = lexer_.token.text;
        lexer_.advance();
        const bool evaluates = evaluates_;
        evaluates_ = evaluates && sign != (left.value != 0 ? "||" : "&&");
        Constant right = parse_binary(constant_of(parse_unary()), precedence + 1);
        evaluates_ = evaluates;
        right.value = evaluates ? right.value : 1;
        left = apply(sign, left, right);
    }
    return left;
}

Constant Parser::parse_measure() {
    const bool wants_size = lexer_.token.word == Word::size_of;
    lexer_.advance();
    if (lexer_.token.word == Word::text || (lexer_.at("(") && lexer_.peek().word == Word::text)) {
        const bool bracketed = lexer_.accept("(");
        std::int64_t measure = 1;
        for (; lexer_.token.word == Word::text; lexer_.advance()) {
            measure += wants_size ? characters_in(lexer_.token.text) : 0;
        }
        if (bracketed) {
            lexer_.expect(")");
        }
        return {measure, true, true};
    }
    const Type* type = nullptr;
    if (lexer_.at("(") && starts_type(lexer_.peek())) {
        lexer_.advance();
        type = parse_type_name();
        lexer_.expect(")");
    } else {
        const Operand operand = parse_unary();
        type = operand.type != nullptr ? operand.type : types_.integer(operand.value.is_wide ? 8 : 4, false);
    }
    if (wants_size && type->size() == unknown) {
        fail("size of C type is unknown or too large: '{}'", describe(type));
    }
    return {wants_size ? type->size() : type->alignment(), true, true};
}

// Starts past the opening bracket.
Parser::Operand Parser::parse_bracketed() {
    Operand operand;
    do {
        operand = parse_unary();
        if (!lexer_.at(")") && !lexer_.at(",")) {
            operand = {parse_conditional(constant_of(operand))};
        }
    } while (lexer_.accept(","));
    lexer_.expect(")");
    return operand;
}

Parser::Operand Parser::parse_primary() {
    const Token token = lexer_.token;
    if (lexer_.accept("(")) {
        return parse_bracketed();
    }
    const auto symbol = token.word == Word::name ? types_.symbols.find(token.text) : types_.symbols.end();
    Operand operand;
    if (token.word == Word::number) {
        operand = {token.value};
    } else if (token.word == Word::name && scope_ != nullptr && scope_->constants.contains(token.text)) {
        operand = {scope_->constants.find(token.text)->second};
    } else if (symbol == types_.symbols.end() || symbol->second.role == Symbol::type_name) {
        fail("an integer constant expected");
    } else {
        operand = {symbol->second.value,
                   symbol->second.role == Symbol::external ? symbol->second.type : nullptr};
    }
    lexer_.advance();
    return operand;
}

// Elements and members. A member may be one of its struct's constants.
Parser::Operand Parser::parse_postfixes(Operand operand) {
    while (operand.type != nullptr) {
        if (lexer_.accept("[")) {
            operand.type = pointee_of(operand.type);
            parse_constant();
            lexer_.expect("]");
            continue;
        }
        if (!lexer_.at(".") && !lexer_.at("->")) {
            break;
        }
        const Type* owner = lexer_.at("->") ? pointee_of(operand.type) : operand.type;
        lexer_.advance();
        const std::string_view name = lexer_.token.text;
        if (owner->kind == Kind::record && owner->record->constants.contains(name)) {
            operand = {owner->record->constants.find(name)->second};
        } else if (owner->kind == Kind::record && owner->record->named_fields.contains(name)) {
            operand.type = owner->record->named_fields.find(name)->second.type;
        } else {
            fail("'{}' has no member named '{}'", describe(owner), name);
        }
        lexer_.advance();
    }
    return operand;
}

Parser::Operand Parser::parse_unary() {
    const Nesting nesting(*this);
    const Token token = lexer_.token;
    if (token.word == Word::size_of || token.word == Word::align_of) {
        return {parse_measure()};
    }
    if (lexer_.at("(") && starts_type(lexer_.peek())) {
        lexer_.advance();
        const Type* type = parse_type_name();
        lexer_.expect(")");
        const Operand operand = parse_unary();
        const bool is_constant = operand.type == nullptr && type->is_number() && type->kind != Kind::floating;
        return is_constant ? Operand{converted(operand.value, type)} : Operand{{}, type};
    }
    if (lexer_.accept("*")) {
        const Operand operand = parse_unary();
        return {{}, pointee_of(operand.type != nullptr ? operand.type : types_.of(CKind::i32))};
    }
    if (!lexer_.at("+") && !lexer_.at("-") && !lexer_.at("~") && !lexer_.at("!")) {
        return parse_postfixes(parse_primary());
    }
    lexer_.advance();
    const Constant operand = constant_of(parse_unary());
    const auto bits = static_cast<std::uint64_t>(operand.value);
    if (token.text == "!") {
        return {truth(bits == 0)};
    }
    return {wrapped(token.text == "-"   ? 0 - bits
                    : token.text == "~" ? ~bits
                                        : bits,
                    operand.is_unsigned, operand.is_wide)};
}

} // namespace uthunk::ffi
