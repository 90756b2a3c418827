// Lowers statements and expressions. A stack of scopes tells locals from members; no expression gets a type.

#include "angelscript/preprocessor/passes.hpp"
#include "base/log.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

class Lowering {
public:
    Lowering(Project& project, std::string_view owner, const std::vector<ParameterSyntax>& params)
        : project_(project), owner_(owner) {
        scopes_.push_back({nowhere});
        for (const ParameterSyntax& param : params) {
            scopes_.back().locals[param.variable.name] = 0;
        }
    }

    // The compiler would leave them what the stack held before, and the engine gives a struct no initial
    // values.
    void clear_outputs(Token& brace, const std::vector<ParameterSyntax>& params) const {
        for (const ParameterSyntax& param : params) {
            const std::string& type = param.variable.type.name;
            const bool is_own_struct =
                project_.types.contains(type) && project_.category(type) == Category::structure;
            const std::string zero = is_own_struct ? type + "()" : zero_of(param.variable.type);
            if (param.variable.type.reference == Reference::out && !param.variable.type.is_const &&
                !param.variable.name.empty() && !zero.empty()) {
                brace.out += fmt::format(" {} = {};", param.variable.name, zero);
            }
        }
    }

    void lower(Tokens& tokens, std::size_t begin, std::size_t end) {
        for (position_ = begin; position_ < end; ++position_) {
            track_scopes(tokens, position_);
            lower_or_break(tokens, position_);
        }
    }

private:
    struct Scope {
        std::size_t end;
        std::map<std::string, std::size_t, std::less<>> locals = {}; // with the first token that sees each
    };

    static void mark(Tokens& tokens, std::size_t begin, std::size_t end) {
        for (std::size_t at = begin; at < end; ++at) {
            tokens[at].declares = true;
        }
    }

    // Empty for a type that has a constructor.
    [[nodiscard]] std::string zero_of(const TypeName& type) const {
        const Category category = project_.category(type.name);
        if (category == Category::enumeration) {
            return type.name + "(0)";
        }
        return category != Category::primitive ? "" : type.name == "bool" ? "false" : "0";
    }

    void track_scopes(Tokens& tokens, std::size_t at) {
        while (scopes_.back().end <= at) {
            scopes_.pop_back();
        }
        const Token& before = tokens[at - 1];
        if (tokens[at].is_any({"{", "for"})) {
            scopes_.push_back({statement_end(tokens, at)});
        } else if (before.is_any({"{", "}", ";"}) || (before.is("(") && tokens[at - 2].is("for")) ||
                   (before.is(":") && tokens[before.enclosing].is("{"))) {
            declare_locals(tokens, at);
        }
    }

    void declare_locals(Tokens& tokens, std::size_t begin) {
        std::size_t at = begin;
        const auto type = try_type(tokens, at);
        if (!type || !tokens[at].is_word() || is_reserved(tokens[at]) ||
            !tokens[at + 1].is_any({"=", ";", ",", "(", ":"})) {
            return;
        }
        const Category category = project_.category(type->name);
        if (type->reference != Reference::none && category == Category::unknown &&
            !tokens[at + 1].is_any({"=", ":"})) {
            return; // `a & b`
        }
        const bool is_element = tokens[at + 1].is(":") && tokens[begin - 1].is("(");
        mark(tokens, begin, at);
        const std::string zero = zero_of(*type);
        for (bool more = true; more; ++at) {
            tokens[at].declares = true;
            if (!zero.empty() && tokens[at + 1].is_any({";", ","})) {
                tokens[at].out += " = " + zero;
            }
            scopes_.back().locals[tokens.name(at)] = is_element ? tokens[begin - 1].partner : at;
            at = expression_end(tokens, at + 1);
            more = tokens[at].is(",");
        }
    }

    [[nodiscard]] bool is_local(std::string_view name) const {
        return std::ranges::any_of(scopes_, [&](const Scope& scope) {
            const auto local = scope.locals.find(name);
            return local != scope.locals.end() && local->second <= position_;
        });
    }

    // After an error the rest of the statement is not looked at, and the rest of the body is.
    void lower_or_break(Tokens& tokens, std::size_t at) {
        if (!project_.faults.attempt(tokens.file(), tokens[at].line, [&] { lower_token(tokens, at); })) {
            const bool has_more = tokens[at].is_any({"Cast", "Super"});
            const std::size_t end = !has_more                                         ? at + 1
                                    : tokens[at].is("Cast") && tokens[at + 3].is(">") ? at + 4
                                    : tokens[at + 2].is_word()                        ? at + 3
                                                                                      : at + 1;
            mark(tokens, at, end);
            tokens.blank(at + 1, end);
            tokens[at].out = broken_word;
        }
    }

    void lower_token(Tokens& tokens, std::size_t at) {
        Token& token = tokens[at];
        if (token.kind == TokenKind::name_literal) {
            lower_name(tokens, at);
        } else if (token.kind == TokenKind::format_literal) {
            token.out = formatted(tokens, at);
        } else if ((token.is(",") && tokens[at + 1].is(")")) ||
                   (token.is("fallthrough") && tokens[at - 1].is_any({":", ";", "}"}) &&
                    tokens[at + 1].is(";"))) {
            token.out.clear();
        } else if (is_macro(token)) {
            tokens.fail(at, fmt::format("{} cannot be used here", token.text));
        } else if (token.is("Super") && tokens[at + 1].is("::")) {
            lower_super(tokens, at);
        } else if (token.is("Cast") && tokens[at + 1].is("<")) {
            lower_cast(tokens, at);
        } else if (token.is_word() && !token.declares && !is_reserved(token) && stands_alone(tokens, at)) {
            lower_word(tokens, at);
        }
    }

    void lower_word(Tokens& tokens, std::size_t at) {
        Token& token = tokens[at];
        if (is_local(token.text)) {
            return;
        }
        const auto kind = tokens[at + 1].is("(") ? &KnownType::functions : &KnownType::properties;
        if (project_.has_member(owner_, kind, token.text)) {
            token.out.insert(0, "this.");
        } else if (const std::string_view scope = scope_of(token.text); !scope.empty()) {
            token.out.insert(0, scope);
        } else if (std::size_t end = at; tokens[at + 1].is("<") && try_type(tokens, end)) {
            mark(tokens, at, end);
        } else if (!tokens[at + 1].is("(") && project_.category(token.text) == Category::object) {
            token.out += "::__Class()";
        } else if (project_.types.contains(token.text) && project_.category(token.text) == Category::object) {
            token.out += "::__New";
        }
    }

    // The namespace around the owner that declares the name, since methods are lowered outside it.
    [[nodiscard]] std::string_view scope_of(std::string_view name) const {
        const auto owner = project_.types.find(owner_);
        std::string_view scope =
            owner != project_.types.end() ? owner->second.description.scope : std::string_view();
        while (!scope.empty() && !project_.globals.contains(fmt::format("{}{}", scope, name))) {
            const std::size_t joint = scope.rfind("::", scope.size() - 3);
            scope = scope.substr(0, joint == std::string_view::npos ? 0 : joint + 2);
        }
        return scope;
    }

    void lower_cast(Tokens& tokens, std::size_t at) {
        const std::string type = tokens.name(at + 2);
        tokens.expect(at + 3, ">");
        if (project_.category(type) != Category::object) {
            tokens.fail(at + 2, fmt::format("Cast needs a class, and '{}' is {}{}", type,
                                            project_.category(type) == Category::unknown ? "unknown" : "none",
                                            hint_for_type(type)));
        }
        mark(tokens, at, at + 4);
        tokens.blank(at + 1, at + 4);
        tokens[at].out = type + "::__Cast";
    }

    void lower_super(Tokens& tokens, std::size_t at) {
        const std::string name = tokens.name(at + 2);
        tokens.expect(at + 3, "(");
        const KnownType* own = project_.find(owner_);
        auto up = project_.types.find(own != nullptr ? own->parent : "");
        while (up != project_.types.end() && !up->second.known.functions.contains(name)) {
            up = project_.types.find(up->second.known.parent);
        }
        if (up == project_.types.end()) {
            tokens.fail(at,
                        fmt::format("Super:: reaches script parents only, and none has a method '{}'", name));
        }
        tokens.blank(at + 1, at + 3);
        tokens[at].out = fmt::format("{}__{}", up->first, name);
        tokens[at + 3].out += tokens[at + 4].is(")") ? "this" : "this, ";
    }

    static std::string_view content(const Token& literal) {
        return literal.text.substr(2, literal.text.size() - 3);
    }

    void lower_name(Tokens& tokens, std::size_t at) {
        const std::string_view name = content(tokens[at]);
        if (name.find('\\') != std::string_view::npos) {
            tokens.fail(at, "a name literal cannot have escapes");
        }
        tokens[at].out =
            fmt::format("__Name_{}", project_.names.emplace(name, project_.names.size()).first->second);
    }

    // The ':' before a field's specifier, which is neither in brackets nor part of a "::" or a "?:".
    static std::size_t specifier_start(std::string_view field) {
        int open = 0;
        for (std::size_t at = 0; at < field.size(); ++at) {
            if (field.substr(at, 2) == "::") {
                ++at;
            } else if (field[at] == '(' || field[at] == '[' || field[at] == '?') {
                ++open;
            } else if (field[at] == ':' && open == 0) {
                return at;
            } else if (field[at] == ')' || field[at] == ']' || field[at] == ':') {
                --open;
            }
        }
        return field.size();
    }

    // Ends the string that `code` has open, and opens the next.
    void append_field(std::string& code, std::string_view field, std::string_view file, int line) {
        const std::size_t colon = specifier_start(field);
        Tokens written(file, field.substr(0, colon), line);
        unqualify_types(project_, written);
        const std::string expression = written.render();
        Tokens inner(file, expression, line);
        std::size_t end = inner.size();
        const bool echoes = inner[end - 1].is("=");
        end -= echoes ? 1U : 0U;
        if (end == 0 || field.find('\\') != std::string_view::npos) {
            fail_at(file, line,
                    "braces in a format literal need an expression with no escapes; '{{' is a brace");
        }
        if (echoes) {
            code += inner.one_line(0, end) + " = ";
        }
        for (std::size_t at = 0; at < end; ++at) {
            inner[at].out = lowered_word(inner[at].text);
        }
        for (std::size_t at = 0; at < end; ++at) {
            lower_token(inner, at);
        }
        code += "\" + Fmt(" + inner.one_line(0, end);
        if (colon + 1 < field.size()) {
            code += fmt::format(", \"{}\"", field.substr(colon + 1));
        }
        code += ") + \"";
    }

    std::string formatted(const Tokens& tokens, std::size_t literal) {
        const std::string_view text = content(tokens[literal]);
        std::string code = "(\"";
        std::size_t field_end = 0;
        for (std::size_t at = 0; at < text.size(); ++at) {
            const std::string_view two = text.substr(at, 2);
            if (two == "{{" || two == "}}") {
                code += text[at++];
            } else if (text[at] == '\\') {
                code += two;
                ++at;
            } else if (text[at] == '{' || text[at] == '}') {
                const std::size_t close = text.find('}', at);
                if (close == at || close == std::string_view::npos) {
                    tokens.fail(literal,
                                fmt::format("a format literal has a lone '{0}'; write '{0}{0}'", text[at]));
                }
                append_field(code, text.substr(at + 1, close - at - 1), tokens.file(), tokens[literal].line);
                field_end = code.size();
                at = close;
            } else {
                code += text[at];
            }
        }
        return field_end == code.size() ? code.substr(0, code.size() - std::string_view(" + \"").size()) + ")"
                                        : code + "\")";
    }

    Project& project_;
    std::string_view owner_;
    std::vector<Scope> scopes_;
    std::size_t position_ = 0; // stays at a format literal while its fields are lowered
};

} // namespace

void lower_code(Project& project, Tokens& tokens, std::size_t begin, std::size_t end, std::string_view owner,
                const std::vector<ParameterSyntax>& params) {
    Lowering lowering(project, owner, params);
    lowering.lower(tokens, begin, end);
    if (tokens[begin].is("{")) {
        lowering.clear_outputs(tokens[begin], params);
    }
}

} // namespace uthunk::angelscript
