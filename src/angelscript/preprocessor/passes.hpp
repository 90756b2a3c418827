#pragma once

// The passes, in the order in which they run. Each has run on every file before the next one starts.

#include "angelscript/preprocessor/preprocessor.hpp"
#include "angelscript/preprocessor/syntax.hpp"

#include <set>

namespace uthunk::angelscript {

struct File {
    Section section;
    std::vector<Chunk> chunks = {};
    std::string generated = {}; // goes after the last line
    std::set<int> editor_lines = {};

    [[nodiscard]] Tokens tokens_of(const Chunk& chunk) const {
        return {section.file, chunk.text, chunk.line};
    }
};

struct ScriptType {
    Type description;
    KnownType known;
    std::size_t order = 0; // of declaration
    std::size_t ancestors = 0;
};

// What all files share.
struct Project {
    using Members = std::map<std::string, Member, std::less<>> KnownType::*;

    EngineTypes& engine;
    Faults& faults;
    std::map<std::string, ScriptType, std::less<>> types = {};
    std::map<std::string, std::size_t, std::less<>> names = {};  // each literal's number
    std::map<std::string, std::string, std::less<>> assets = {}; // each one's file
    std::map<std::string, KnownType, std::less<>> mixins = {};   // what each type gains
    bool has_scoped_types = false;
    Words globals = {}; // the scripts' functions and variables, both with their namespaces and without

    [[nodiscard]] const KnownType* find(std::string_view type) const;
    [[nodiscard]] Category category(std::string_view type) const;
    // Whether a bare name within the type means a member. Searches the ancestors and mixins too.
    [[nodiscard]] bool has_member(std::string_view type, Members kind, std::string_view name) const;
    // As the compiler is to see it: a struct that would go by value is a read-only reference.
    [[nodiscard]] TypeName parameter_type(TypeName type) const;
};

// Also ends every line with a '\n'.
std::string apply_conditions(File& file, const SourceFile& source, const Settings& settings);
void parse_into_chunks(File& file, std::string_view text);
void detect_types(Project& project, File& file);
// A type that was written in a namespace loses that wherever it is named, and TObjectPtr<T> becomes T.
void unqualify_types(Project& project, File& file);
void unqualify_types(const Project& project, Tokens& tokens);
void analyze_classes(Project& project, File& file);
void process_macros(Project& project, File& file);
void process_delegates(Project& project, File& file);
void resolve_overrides(Project& project, File& file);
// Default statements, initial values and methods become global functions.
void lower_chunks(Project& project, File& file);
void condense(File& file);
void lower_range_for(Section& section);
void lower_assets(Project& project, Section& section);

// Lowers the statements or the expression in a range of tokens. `owner` is the type of `this`, or empty.
void lower_code(Project& project, Tokens& tokens, std::size_t begin, std::size_t end, std::string_view owner,
                const std::vector<ParameterSyntax>& params = {});

} // namespace uthunk::angelscript
