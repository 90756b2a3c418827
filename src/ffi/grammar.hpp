#pragma once

// The parser's inside: recursive descent that never goes back, so its time is linear in the text.

#include "ffi/layout.hpp"
#include "ffi/lexer.hpp"

#include <algorithm>
#include <optional>

namespace uthunk::ffi {

class Parser {
public:
    Parser(Types& types, std::string_view text, std::span<const Substitute> substitutes)
        : types_(types), lexer_(text, substitutes) {}

    void parse_all_declarations();
    ParsedType parse_lone_type();
    // Undoes the current declaration, and throws again with the position.
    [[noreturn]] void abandon(const char* reason);

private:
    struct Attributes {
        void align(std::uint32_t wanted) {
            alignment = wanted;
            strictest_alignment = std::max(strictest_alignment, wanted);
        }

        bool is_packed = false;
        std::optional<bool> microsoft_bit_fields;
        std::optional<jit::Abi> abi;
        // Of several alignments, a type gets the last and a member the strictest.
        std::uint32_t alignment = 0;
        std::uint32_t strictest_alignment = 0;
        std::int64_t vector_size = 0;
        std::int64_t mode_size = 0;
        std::uint8_t qualifiers = 0;
        bool is_pointer_32 = false;
    };
    struct Specifiers {
        Type* type = nullptr;
        Attributes attributes;
        bool is_typedef = false;
        bool is_static = false;
    };
    // One pointer, reference, array or function level of a declarator.
    struct Level {
        Kind kind = Kind::pointer;
        Attributes attributes{};
        std::int64_t count = 0;
        Prototype prototype{};
    };
    struct Declarator {
        std::string_view name;
        Type* type = nullptr;
        Attributes attributes;
        std::string link_name;
    };
    // A part of an expression. One that is no constant, such as a variable, has a type in place of a value.
    struct Operand {
        Constant value{};
        const Type* type = nullptr;
    };
    class Nesting {
    public:
        explicit Nesting(Parser& parser);
        Nesting(const Nesting&) = delete;
        Nesting& operator=(const Nesting&) = delete;
        ~Nesting() { --depth_; }

    private:
        int& depth_;
    };

    // parser.cpp
    void parse_declaration(bool is_first);
    bool parse_assertion();
    Specifiers parse_specifiers();
    Declarator parse_declarator(const Specifiers& specifiers, bool is_parameter = false);
    void parse_levels(Declarator& declarator, std::vector<Level>& levels, bool is_parameter);
    std::int64_t parse_array_count(bool is_parameter);
    Prototype parse_parameters();
    Type* parse_type_name();
    Type* with_abi(Type* type, jit::Abi abi);
    void declare(std::string_view name, Symbol symbol);
    [[nodiscard]] Type* named_type(const Token& token) const;
    [[nodiscard]] bool starts_type(const Token& token) const;

    // attributes.cpp
    bool parse_attribute(Attributes& attributes);
    void parse_attributes(Attributes& attributes);
    void parse_named_attribute(Attributes& attributes);
    void parse_mode(Attributes& attributes);

    // records.cpp
    Type* parse_record(Attributes& outer);
    void parse_members(Record& record, Attributes& attributes);
    void parse_member(Record& record, const Specifiers& specifiers, std::vector<DeclaredField>& fields);
    void parse_enumerators(Type* type, Attributes& attributes);
    Constant parse_static_constant(const Declarator& declarator);

    // expression.cpp
    Constant parse_constant();
    Constant parse_conditional(Constant first);
    Constant parse_binary(Constant left, int lowest_precedence);
    Operand parse_unary();
    Operand parse_primary();
    Operand parse_bracketed();
    Operand parse_postfixes(Operand operand);
    Constant parse_measure();
    static Constant constant_of(const Operand& operand);
    static Constant converted(Constant constant, const Type* type);

    Types& types_;
    Lexer lexer_;
    int depth_ = 0;
    bool evaluates_ = true; // false in an operand that `?:`, `&&` or `||` skips
    Record* scope_ = nullptr;
    std::vector<std::string> new_symbols_;
    std::vector<std::string> new_tags_;
    std::vector<Record*> new_bodies_;
};

} // namespace uthunk::ffi
