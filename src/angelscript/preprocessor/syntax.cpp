#include "angelscript/preprocessor/syntax.hpp"

#include "angelscript/preprocessor/preprocessor.hpp"
#include "base/log.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

constexpr std::size_t max_specifiers = 200;

// Empty where any name will do.
std::string_view specifiers_of(std::string_view macro) {
    if (macro == "UCLASS") {
        return "Abstract Blueprintable NotBlueprintable BlueprintType Placeable NotPlaceable Transient "
               "Deprecated "
               "Config DefaultConfig DefaultToInstanced EditInlineNew HideCategories ShowCategories "
               "ClassGroup "
               "Meta NotBlueprintType HideDropdown ComponentWrapperClass CollapseCategories "
               "AutoExpandCategories AutoCollapseCategories DisplayName";
    }
    if (macro == "UPROPERTY") {
        return "EditAnywhere EditDefaultsOnly EditInstanceOnly VisibleAnywhere VisibleDefaultsOnly "
               "VisibleInstanceOnly NotEditable NotVisible EditConst AdvancedDisplay BlueprintReadWrite "
               "BlueprintReadOnly BlueprintHidden Transient Config SaveGame Instanced Interp ExposeOnSpawn "
               "Replicated ReplicatedUsing ReplicationCondition Category DisplayName Meta DefaultComponent "
               "RootComponent Attach AttachSocket OverrideComponent ShowOnActor BindWidget "
               "BindWidgetOptional "
               "BindWidgetAnim NotReplicated SkipSerialization BlueprintProtected BlueprintAssignable "
               "BlueprintCallable EditFixedSize EditInline NoClear AssetRegistrySearchable Keywords ToolTip";
    }
    if (macro == "UFUNCTION") {
        return "BlueprintCallable NotBlueprintCallable BlueprintPure BlueprintEvent BlueprintOverride Server "
               "Client NetMulticast Reliable Unreliable BlueprintAuthorityOnly CallInEditor Exec Category "
               "DisplayName Meta BlueprintProtected WithValidation Keywords ToolTip";
    }
    return macro == "UMETA" ? "" : "BlueprintType Blueprintable Category DisplayName Meta";
}

// Case does not count, and the list's spelling is the one kept.
std::string checked_specifier(const Tokens& tokens, std::size_t at, std::string_view macro) {
    std::string name = tokens.name(at);
    std::string_view known = specifiers_of(macro);
    if (known.empty()) {
        return name;
    }
    while (!known.empty()) {
        const std::string_view word = known.substr(0, known.find(' '));
        if (std::ranges::equal(word, name,
                               [](char left, char right) { return (left | 32) == (right | 32); })) {
            return std::string(word);
        }
        known.remove_prefix(std::min(known.size(), word.size() + 1));
    }
    tokens.fail(at, fmt::format("{} has no specifier '{}' (it has: {})", macro, name, specifiers_of(macro)));
}

std::vector<Specifier> read_specifiers(const Tokens& tokens, std::size_t open, std::string_view macro) {
    std::vector<Specifier> specifiers;
    const std::size_t close = tokens[open].partner;
    for (std::size_t at = open + 1; at < close;) {
        const std::size_t end = expression_end(tokens, at);
        if (specifiers.size() == max_specifiers) {
            tokens.fail(at, fmt::format("there are more specifiers than the limit of {}", max_specifiers));
        }
        const auto text_of = [&](std::size_t begin) {
            const std::string text = tokens.one_line(begin, end);
            const bool quoted = begin + 1 == end && tokens[begin].kind == TokenKind::string;
            return quoted ? text.substr(1, text.size() - 2) : text;
        };
        const bool is_item = macro == "UMETA" && tokens[at].kind == TokenKind::string && at + 1 == end;
        Specifier specifier{is_item ? text_of(at) : checked_specifier(tokens, at, macro)};
        if (at + 1 != end) {
            if (!tokens[at + 1].is("=")) {
                tokens.expected(at + 1, "',' or '='");
            }
            if (at + 2 == end) {
                tokens.expected(end, "a value");
            }
            if (tokens[at + 2].is("(") && tokens.after(at + 2) == end) {
                specifier.inner = read_specifiers(tokens, at + 2, "UMETA");
            } else {
                specifier.value = text_of(at + 2);
            }
        }
        if (end != close) {
            tokens.expect(end, ",");
        }
        specifiers.push_back(std::move(specifier));
        at = end + 1;
    }
    return specifiers;
}

// Only Unreal's templates count, so that `a < b, c > d` stays two comparisons.
bool opens_template(const Tokens& tokens, std::size_t at) {
    const std::string_view name = tokens[at].text;
    return tokens[at + 1].is("<") && name.size() > 2 && name[0] == 'T' && name[1] >= 'A' && name[1] <= 'Z';
}

std::optional<TypeName> try_plain_type(const Tokens& tokens, std::size_t& at, std::size_t depth) {
    TypeName type;
    type.is_const = tokens[at].is("const");
    at += type.is_const ? 1U : 0U;
    if (!tokens[at].is_word() || is_reserved(tokens[at])) {
        return std::nullopt;
    }
    type.name = lowered_word(tokens[at].text);
    if (!opens_template(tokens, at++)) {
        return type;
    }
    if (depth == max_template_nesting) {
        tokens.fail(at,
                    fmt::format("templates are nested deeper than the limit of {}", max_template_nesting));
    }
    do {
        auto argument = try_plain_type(tokens, ++at, depth + 1);
        if (!argument) {
            return std::nullopt;
        }
        type.arguments.push_back(std::move(*argument));
    } while (tokens[at].is(",") && type.arguments.size() < 2);
    return tokens[at++].is(">") ? std::optional(type) : std::nullopt;
}

TypeName read_type(const Tokens& tokens, std::size_t& at) {
    auto type = try_type(tokens, at);
    if (!type) {
        tokens.expected(at, "a type");
    }
    if (tokens[at].is_any({"*", "@"})) {
        tokens.fail(at,
                    fmt::format("objects are references already, so leave out the '{}'", tokens[at].text));
    }
    return std::move(*type);
}

class DeclarationReader {
public:
    DeclarationReader(Tokens& tokens, Faults& faults, bool in_type)
        : tokens_(tokens), faults_(faults), in_type_(in_type) {}

    std::vector<Declaration> read(std::size_t begin, std::size_t end) {
        read_scope(begin, end, "");
        return std::move(found_);
    }

private:
    using Kind = Declaration::Kind;

    void read_scope(std::size_t at, std::size_t end, const std::string& scope) {
        while (at < end) {
            if (tokens_[at].is(";")) {
                ++at;
            } else if (!in_type_ && tokens_[at].is("namespace")) {
                std::string inner = scope;
                do {
                    inner += tokens_.name(at + 1) + "::";
                    at += 2;
                } while (tokens_[at].is("::"));
                if (inner.size() > max_name_size) {
                    tokens_.fail(at, fmt::format("this namespace's full name is longer than the limit of {} "
                                                 "letters",
                                                 max_name_size));
                }
                tokens_.expect(at, "{");
                read_scope(at + 1, tokens_[at].partner, inner);
                at = tokens_.after(at);
            } else {
                const std::size_t before = found_.size();
                const bool is_read = faults_.attempt(tokens_.file(), tokens_[at].line, [&] {
                    read_one({.begin = at, .macro_end = at, .scope = scope});
                });
                found_.resize(is_read ? found_.size() : before);
                at = is_read ? found_.back().last + 1 : skip(at, end);
            }
        }
    }

    // Blanks a declaration that has an error, and returns where the next may start.
    std::size_t skip(std::size_t begin, std::size_t end) {
        std::size_t at = begin;
        bool has_name = false;
        for (bool is_last = false; !is_last && at < end && (at == begin || !is_macro(tokens_[at]));
             at = tokens_.after(at)) {
            if (!has_name && tokens_[at].is_word() && !is_macro(tokens_[at]) &&
                tokens_[at + 1].is_any({"(", "=", ";", ",", "UPROPERTY", "UFUNCTION"})) {
                faults_.broken.emplace(tokens_[at].text);
                has_name = true;
            }
            is_last = tokens_[at].is_any({";", "{"});
        }
        tokens_.blank(begin, at);
        return at;
    }

    // `access Name = private, UFriend (inherited, readonly), * (editdefaults);`
    void read_rule(Declaration found) {
        std::size_t at = found.begin + 3;
        if (!tokens_[at].is_any({"private", "protected"})) {
            tokens_.expected(at, "'private' or 'protected'");
        }
        Visibility rule{tokens_[at++].is("private") ? Access::owner : Access::subclasses};
        while (tokens_[at].is(",")) {
            Grant& grant = rule.grants.emplace_back(tokens_[at + 1].is("*") ? "*" : tokens_.name(at + 1));
            at += 2;
            for (std::size_t word = at + 1; tokens_[at].is("(") && word < tokens_[at].partner; word += 2) {
                if (!tokens_[word].is_any({"inherited", "readonly", "editdefaults"})) {
                    tokens_.expected(word, "'inherited', 'readonly' or 'editdefaults'");
                }
                grant.is_inherited |= tokens_[word].is("inherited");
                grant.is_read_only |= tokens_[word].is("readonly");
                grant.edits_defaults |= tokens_[word].is("editdefaults");
            }
            at = tokens_[at].is("(") ? tokens_.after(at) : at;
        }
        tokens_.expect(at, ";");
        rules_[tokens_.name(found.begin + 1)] = std::move(rule);
        found.kind = Kind::access_rule;
        found.last = at;
        found_.push_back(std::move(found));
    }

    Visibility read_visibility(std::size_t& at) const {
        if (tokens_[at].is_any({"private", "protected"}) && !tokens_[at + 1].is(":")) {
            return {tokens_[at++].is("private") ? Access::owner : Access::subclasses};
        }
        if (!tokens_[at].is("access") || !tokens_[at + 1].is(":")) {
            return {};
        }
        const auto rule = rules_.find(tokens_.name(at + 2));
        if (rule == rules_.end()) {
            tokens_.fail(at + 2,
                         fmt::format("there is no 'access {} = ...' before this", tokens_[at + 2].text));
        }
        at += 3;
        return rule->second;
    }

    void read_one(Declaration found) {
        std::size_t at = found.begin;
        if (tokens_[at].is(in_type_ ? "default" : "import")) {
            found.kind = in_type_ ? Kind::default_statement : Kind::import;
            found.last = expression_end(tokens_, at + 1);
            tokens_.expect(found.last, ";");
            found_.push_back(std::move(found));
            return;
        }
        if (!in_type_ && tokens_[at].is("asset") && tokens_[at + 2].is("of")) {
            read_asset(std::move(found));
            return;
        }
        if (in_type_ && tokens_[at].is("access") && tokens_[at + 2].is("=")) {
            read_rule(std::move(found));
            return;
        }
        const std::string_view macro = in_type_ && tokens_[at].is("UPROPERTY") ? "UPROPERTY" : "UFUNCTION";
        found.macro = read_macro(tokens_, at, macro);
        found.macro_end = at;
        found.visibility = in_type_ ? read_visibility(at) : Visibility();
        if (in_type_ && !found.macro.present && tokens_[at].is(tokens_[1].text) && tokens_[at + 1].is("(")) {
            found.is_constructor = true;
            found.type.name = "void";
            found.type_begin = found.name = at;
            read_function(std::move(found));
            return;
        }
        found.is_mixin = !in_type_ && !found.macro.present && tokens_[at].is("mixin");
        at += found.is_mixin ? 1U : 0U;
        refuse_unsupported(at);
        found.type_begin = at;
        found.type = read_type(tokens_, at);
        found.name = at;
        const std::string name = tokens_.name(at);
        const bool is_function =
            tokens_[at + 1].is("(") &&
            (found.type.name == "void" || !tokens_[tokens_.after(at + 1)].is_any({";", ","}));
        if (found.macro.present && is_function != (macro == "UFUNCTION")) {
            tokens_.fail(found.begin, fmt::format("{} does not fit '{}', which is a {}", macro, name,
                                                  is_function ? "function" : "variable"));
        }
        if (found.is_mixin && !is_function) {
            tokens_.fail(found.begin, "only a function can be a mixin");
        }
        is_function ? read_function(std::move(found)) : read_variables(std::move(found));
    }

    void refuse_unsupported(std::size_t at) const {
        const Token& token = tokens_[at];
        if (is_macro(token)) {
            tokens_.fail(at, fmt::format("{} cannot be used here", token.text));
        }
        if (token.is_any({"class", "struct", "enum", "delegate", "event"})) {
            tokens_.fail(at, "a type cannot be declared inside another type");
        }
        if (token.is("mixin")) {
            tokens_.fail(at, "a mixin is a global function, and no UFUNCTION");
        }
        if (token.is_any({"interface", "funcdef", "typedef", "static"})) {
            tokens_.fail(at, fmt::format("'{}' is not supported", token.text));
        }
        if (token.is_any({"public", "private", "protected"}) && tokens_[at + 1].is(":")) {
            tokens_.fail(at, "members are public, unless each is marked 'private' or 'protected'");
        }
        if (token.is("~")) {
            tokens_.fail(at, "destructors are not supported");
        }
    }

    void read_asset(Declaration found) {
        if (!found.scope.empty()) {
            tokens_.fail(found.begin, "an asset cannot be declared inside a namespace");
        }
        found.kind = Kind::asset;
        found.name = found.begin + 1;
        found.type.name = tokens_.name(found.begin + 3);
        found.body = found.begin + 4;
        if (!tokens_[found.body].is_any({"{", ";"})) {
            tokens_.expected(found.body, "'{' or ';'");
        }
        found.last = tokens_.after(found.body) - 1;
        found_.push_back(std::move(found));
    }

    void read_function(Declaration found) {
        found.kind = Kind::function;
        std::size_t at = tokens_.after(found.name + 1);
        for (; tokens_[at].is("property") || (in_type_ && tokens_[at].is_any({"const", "override", "final"}));
             ++at) {
            found.is_override |= tokens_[at].is("override");
            found.is_final |= tokens_[at].is("final");
            found.is_const |= tokens_[at].is("const");
            found.is_accessor |= tokens_[at].is("property");
        }
        if (!tokens_[at].is("{")) {
            tokens_.expected(at, fmt::format("the body of '{}'", tokens_[found.name].text));
        }
        const std::string_view name = tokens_[found.name].text;
        if (found.is_accessor && (name.size() < 4 || !(name.starts_with("Get") || name.starts_with("Set")))) {
            tokens_.fail(found.name, "the name of a 'property' method must be GetX or SetX");
        }
        found.body = at;
        found.last = tokens_[at].partner;
        found_.push_back(std::move(found));
    }

    void read_variables(Declaration found) {
        for (;;) {
            found.last = found.name + 1;
            if (tokens_[found.last].is_any({"=", "("})) {
                found.last = expression_end(tokens_, found.last);
            }
            found_.push_back(found);
            if (!tokens_[found.last].is(",")) {
                tokens_.expect(found.last, ";");
                return;
            }
            found.begin = found.macro_end = found.type_begin = found.name = found.last + 1;
        }
    }

    Tokens& tokens_;
    Faults& faults_;
    bool in_type_;
    std::map<std::string, Visibility> rules_;
    std::vector<Declaration> found_;
};

} // namespace

std::string_view lowered_word(std::string_view word) {
    if (word == "float" || word == "float64") {
        return "double";
    }
    if (word == "FMath") { // its name before UE5
        return "Math";
    }
    return word == "float32" ? "float" : word == "nullptr" ? "null" : word;
}

std::optional<TypeName> try_type(const Tokens& tokens, std::size_t& at) {
    std::size_t end = at;
    auto type = try_plain_type(tokens, end, 0);
    if (!type) {
        return type;
    }
    if (tokens[end].is("&")) {
        const Token& way = tokens[++end];
        type->reference = way.is("in") ? Reference::in : way.is("out") ? Reference::out : Reference::in_out;
        end += way.is_any({"in", "out", "inout"}) ? 1U : 0U;
    }
    at = end;
    return type;
}

bool is_macro(const Token& token) {
    return token.is_any({"UCLASS", "USTRUCT", "UENUM", "UPROPERTY", "UFUNCTION", "UMETA"});
}

Macro read_macro(const Tokens& tokens, std::size_t& at, std::string_view name) {
    if (!tokens[at].is(name)) {
        return {};
    }
    const std::size_t open = at + 1;
    tokens.expect(open, "(");
    at = tokens.after(open);
    return {true, read_specifiers(tokens, open, name)};
}

std::size_t expression_end(const Tokens& tokens, std::size_t at) {
    // No expression has a macro in it, so one that does has lost its ';'.
    while (at < tokens.size() && !tokens[at].is_any({",", ";", ")", "]", "}", "default"}) &&
           !is_macro(tokens[at])) {
        if (!opens_template(tokens, at) || !try_type(tokens, at)) {
            at = tokens.after(at);
        }
    }
    return at;
}

std::size_t statement_end(const Tokens& tokens, std::size_t at, std::size_t depth) {
    if (depth > max_nesting) {
        tokens.fail(at, fmt::format("statements are nested deeper than the limit of {}", max_nesting));
    }
    while (tokens[at].is_any({"if", "for", "while", "switch"})) {
        tokens.expect(at + 1, "(");
        const std::size_t end = statement_end(tokens, tokens.after(at + 1), depth + 1);
        if (!tokens[at].is("if") || !tokens[end].is("else")) {
            return end;
        }
        at = end + 1;
    }
    if (tokens[at].is("{")) {
        return tokens.after(at);
    }
    if (tokens[at].is("try")) {
        return tokens.after(tokens.after(at + 1) + 1);
    }
    if (tokens[at].is("do")) {
        at = statement_end(tokens, at + 1, depth + 1);
    }
    for (at = expression_end(tokens, at); tokens[at].is(",");) {
        at = expression_end(tokens, at + 1);
    }
    tokens.expect(at, ";");
    return at + 1;
}

bool stands_alone(const Tokens& tokens, std::size_t at) {
    if (tokens[at - 1].is_any({".", "::"}) || tokens[at + 1].is("::")) {
        return false;
    }
    const std::size_t open = tokens[at].enclosing;
    if (!tokens[open].is("(") || !tokens[at - 1].is_any({"(", ","}) || !tokens[at + 1].is_any({"=", ":"})) {
        return true;
    }
    return !tokens[open - 1].is_word() || is_reserved(tokens[open - 1]);
}

std::vector<ParameterSyntax> read_parameters(const Tokens& tokens, std::size_t open) {
    std::vector<ParameterSyntax> params;
    const std::size_t close = tokens[open].partner;
    for (std::size_t at = open + 1; at < close;) {
        ParameterSyntax param{.variable = {}, .begin = at};
        param.variable.line = tokens[at].line;
        param.variable.type = read_type(tokens, at);
        param.type_end = at;
        if (tokens[at].is_word()) {
            param.variable.name = tokens.name(at++);
        }
        param.value = param.end = at;
        if (tokens[at].is("=")) {
            param.value = at + 1;
            param.end = expression_end(tokens, at);
        }
        if (param.end != close) {
            tokens.expect(param.end, ",");
        }
        at = param.end + 1;
        params.push_back(std::move(param));
    }
    return params;
}

std::vector<Declaration> read_globals(Tokens& tokens, Faults& faults) {
    return DeclarationReader(tokens, faults, false).read(0, tokens.size());
}

std::vector<Declaration> read_members(Tokens& tokens, Faults& faults) {
    std::size_t open = 0;
    while (open < tokens.size() && !tokens[open].is("{")) {
        ++open;
    }
    tokens.expect(open, "{");
    return DeclarationReader(tokens, faults, true).read(open + 1, tokens[open].partner);
}

} // namespace uthunk::angelscript
