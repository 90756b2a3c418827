#include "angelscript/compiler/rewriting.hpp"

#include "angelscript/compiler/value_types.hpp"
#include "angelscript/preprocessor/syntax.hpp"
#include "base/letter_case.hpp"

#include <fmt/core.h>

namespace uthunk::angelscript {
namespace {

// Which calls on `this` need no look at the object's class.
class DirectCalls {
public:
    explicit DirectCalls(const Module& module) {
        for (const Type& type : module.types) {
            parents_.emplace(type.name, type.parent);
            for (const Function& function : type.functions) {
                definitions_.emplace(function.name, std::pair{&type, &function});
            }
        }
    }

    // The one type among the owner's ancestors and descendants that has such a method, or null.
    [[nodiscard]] const Type* find(std::string_view owner, std::string_view method) const {
        const Type* found = nullptr;
        for (auto [it, end] = definitions_.equal_range(method); it != end; ++it) {
            const auto [type, function] = it->second;
            // The compiler checks the use of a member, and not that of the function that it has become.
            const bool is_indirect = function->macro.present ||
                                     (function->visibility.access == Access::owner && type->name != owner);
            const bool is_inherited = derives(owner, type->name);
            if (is_inherited ? is_indirect || (found != nullptr && found != type)
                             : derives(type->name, owner)) {
                return nullptr;
            }
            found = is_inherited ? type : found;
        }
        return found;
    }

private:
    [[nodiscard]] bool derives(std::string_view type, std::string_view base) const {
        for (auto up = parents_.find(type); up != parents_.end(); up = parents_.find(up->second)) {
            if (up->first == base) {
                return true;
            }
        }
        return false;
    }

    std::map<std::string, std::string, std::less<>> parents_;
    std::multimap<std::string, std::pair<const Type*, const Function*>, std::less<>> definitions_;
};

// The preprocessor has lowered the words, and `float` must not be lowered again.
void restore_names(TypeName& type, const Tokens& tokens, std::size_t& at) {
    while (!tokens[at].is_word() || tokens[at].is("const")) {
        ++at;
    }
    type.name = tokens[at++].text;
    for (TypeName& argument : type.arguments) {
        restore_names(argument, tokens, at);
    }
}

// Returns the index of its last token.
std::size_t rewrite_template(Tokens& tokens, std::size_t begin, Vocabulary& vocabulary) {
    std::size_t end = begin;
    auto type = try_type(tokens, end);
    if (!type || type->arguments.empty()) {
        return begin; // the compiler does not know it, and says so
    }
    std::size_t at = begin;
    restore_names(*type, tokens, at);
    while (!tokens[end - 1].is(">")) {
        --end;
    }
    tokens.blank(begin + 1, end);
    tokens[begin].out =
        compiler_name(*type) + (tokens[end].is_word() && tokens[end].space.empty() ? " " : "");
    vocabulary.templates.try_emplace(compiler_name(*type), *type, std::string(tokens.file()),
                                     tokens[begin].line);
    return end - 1;
}

void note_word(const Tokens& tokens, std::size_t at, Vocabulary& vocabulary) {
    const std::string_view word = tokens[at].text;
    if (vocabulary.words.emplace(word).second) {
        vocabulary.by_lower_case.emplace(base::lower_case(word), word);
    }
    if (tokens[at - 1].is("::")) {
        vocabulary.scoped.emplace(tokens[at - 2].text, word);
    } else if (!tokens[at - 1].is(".")) {
        vocabulary.free_words.emplace(word);
        if (tokens[at + 1].is("(") && tokens.file() != library_file) { // it may be of the namespace around it
            vocabulary.called.emplace(word);
            std::size_t open = tokens[at].enclosing;
            while (tokens[open].enclosing != nowhere) {
                open = tokens[open].enclosing;
            }
            if (tokens[open - 2].is("namespace")) {
                vocabulary.scoped.emplace(tokens[open - 1].text, word);
            }
        }
    }
}

void rewrite_tokens(Tokens& tokens, Vocabulary& vocabulary, const DirectCalls& direct_calls) {
    std::string_view owner;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        Token& token = tokens[at];
        if (token.kind == TokenKind::string) {
            // A function that takes an FString& could change the literal itself.
            token.out.insert(0, tokens[at - 1].kind != TokenKind::string ? "FString(" : "");
            token.out += tokens[at + 1].kind != TokenKind::string ? ")" : "";
        } else if (is_template_name(token.text)) {
            at = rewrite_template(tokens, at, vocabulary);
        } else if (!token.is("this")) {
            token.is_word() ? note_word(tokens, at, vocabulary) : void();
        } else if (tokens[token.enclosing].is("(") && tokens[token.enclosing].enclosing == nowhere) {
            owner = tokens[at - (tokens[at - 1].is("&") ? 2 : 1)].text;
        } else if (tokens[at + 1].is(".") && tokens[at + 3].is("(")) {
            if (const Type* type = direct_calls.find(owner, tokens[at + 2].text)) {
                token.out = fmt::format("{}__{}", type->name, tokens[at + 2].text);
                tokens.blank(at + 1, at + 3);
                tokens[at + 3].out += tokens[at + 4].is(")") ? "this" : "this, ";
            }
        }
    }
}

} // namespace

std::vector<std::string> Vocabulary::spellings(std::string_view name) const {
    std::vector<std::string> found;
    for (auto [it, end] = by_lower_case.equal_range(base::lower_case(name)); it != end; ++it) {
        if (!is_keyword(it->second)) {
            found.push_back(it->second);
        }
    }
    return found;
}

std::vector<std::string> rewrite(const Module& module, Vocabulary& vocabulary) {
    const DirectCalls direct_calls(module);
    std::vector<std::string> code;
    vocabulary.declared = module.globals;
    vocabulary.words.emplace("NAME_None"); // a default argument of the library's
    for (const Section& section : module.sections) {
        Tokens tokens(section.file, section.code);
        rewrite_tokens(tokens, vocabulary, direct_calls);
        code.push_back(tokens.render());
    }
    return code;
}

std::string rewritten(std::string_view text) {
    Tokens tokens("", text);
    Vocabulary ignored;
    rewrite_tokens(tokens, ignored, DirectCalls({}));
    return tokens.render();
}

std::map<std::string, std::string> defaults_of(const Module& module) {
    std::map<std::string_view, std::string_view> owners;
    for (const Type& type : module.types) {
        for (const std::string& initializer : type.initializers) {
            owners.emplace(initializer, type.name);
        }
        for (const Function& function : type.functions) {
            if (function.name == constructor_name && function.params.empty()) {
                owners.emplace(function.body, type.name);
            }
        }
    }
    constexpr std::string_view literal = "__Name_";
    std::map<std::string, std::string> defaults;
    for (const Section& section : module.sections) {
        const Tokens tokens(section.file, section.code);
        for (std::size_t name = 0; name < tokens.size(); name = tokens.after(name)) {
            const auto owner = owners.find(tokens[name].text);
            const std::size_t body = tokens.after(name + 1);
            for (std::size_t at = body; owner != owners.end() && at < tokens.after(body); ++at) {
                // A literal's number depends on all the others.
                const std::string_view text = tokens[at].text;
                const std::size_t number = text.starts_with(literal)
                                               ? std::strtoul(text.data() + literal.size(), nullptr, 10)
                                               : nowhere;
                defaults[std::string(owner->second)] +=
                    fmt::format("{} ", number < module.names.size() ? module.names[number] : text);
            }
        }
    }
    return defaults;
}

} // namespace uthunk::angelscript
