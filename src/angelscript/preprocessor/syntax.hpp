#pragma once

// Readers for the parts of the grammar that several passes need. Those that take `at` by reference move it
// past what they have read.

#include "angelscript/preprocessor/descriptions.hpp"
#include "angelscript/preprocessor/tokens.hpp"

#include <optional>

namespace uthunk::angelscript {

// `float`, `float32`, `float64` and `nullptr` as the compiler spells them. Any other word stays.
std::string_view lowered_word(std::string_view word);

// Leaves `at` alone if no type starts there.
std::optional<TypeName> try_type(const Tokens& tokens, std::size_t& at);

// Reads nothing unless that macro is at `at`. Throws for a specifier that it does not have.
Macro read_macro(const Tokens& tokens, std::size_t& at, std::string_view name);
bool is_macro(const Token& token);

// The first ',', ';' or closing bracket that is outside brackets and template arguments.
std::size_t expression_end(const Tokens& tokens, std::size_t at);
// Past the statement's last token.
std::size_t statement_end(const Tokens& tokens, std::size_t at, std::size_t depth = 0);
// Whether the word is neither a member of something else nor the name of a named argument.
bool stands_alone(const Tokens& tokens, std::size_t at);

struct ParameterSyntax {
    Variable variable;
    std::size_t begin = 0;
    std::size_t type_end = 0;
    std::size_t value = 0; // where the default starts, or `end`
    std::size_t end = 0;
};

std::vector<ParameterSyntax> read_parameters(const Tokens& tokens, std::size_t open);

struct Declaration {
    enum class Kind { variable, function, default_statement, asset, import, access_rule };
    Kind kind = Kind::variable;
    std::size_t begin = 0;
    std::size_t macro_end = 0;
    std::size_t type_begin = 0;
    std::size_t name = 0;
    std::size_t last = 0; // its ';', its ',' or the '}' of its body
    std::size_t body = 0; // the '{'
    Macro macro = {};
    Visibility visibility = {};
    TypeName type = {};
    std::string scope = {}; // its namespaces, each with "::"
    bool is_const = false;
    bool is_accessor = false;
    bool is_mixin = false;
    bool is_override = false;
    bool is_final = false;
    bool is_constructor = false;
};

// Those of a global chunk, or those between the braces of a class or struct. One that cannot be read goes to
// `faults`, and is blanked.
std::vector<Declaration> read_globals(Tokens& tokens, Faults& faults);
std::vector<Declaration> read_members(Tokens& tokens, Faults& faults);

} // namespace uthunk::angelscript
