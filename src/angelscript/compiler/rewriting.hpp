#pragma once

// The last changes to the preprocessor's code, which depend on how types are registered.

#include "angelscript/preprocessor/descriptions.hpp"

#include <map>
#include <set>

namespace uthunk::angelscript {

struct TypeUse {
    TypeName type;
    std::string file;
    int line = 0;
};

// What the scripts mention. Nothing else is registered.
struct Vocabulary {
    std::set<std::string, std::less<>> words;
    std::set<std::string, std::less<>> free_words; // those that do not follow a '.'
    std::set<std::string, std::less<>> called;     // those of the free ones that a '(' follows
    std::set<std::string, std::less<>> declared;   // the scripts' own globals, as "::Name" or "::Scope::Name"
    std::set<std::pair<std::string, std::string>> scoped; // A::B
    std::map<std::string, TypeUse> templates;
    // The engine keeps the first spelling of a name that it meets, which may be another than a script's.
    std::multimap<std::string, std::string> by_lower_case;

    [[nodiscard]] std::vector<std::string> spellings(std::string_view name) const;
};

// Returns each section's code.
std::vector<std::string> rewrite(const Module& module, Vocabulary& vocabulary);
// A declaration.
std::string rewritten(std::string_view text);

// The text of each type's initializers. It is equal for as long as they are.
std::map<std::string, std::string> defaults_of(const Module& module);

} // namespace uthunk::angelscript
