#pragma once

// Turns Hazelight's dialect into plain AngelScript, in which no class or struct is left, and descriptions of
// the types for the host to register. It needs neither an engine nor the AngelScript library.

#include "angelscript/preprocessor/descriptions.hpp"
#include "angelscript/preprocessor/faults.hpp"

#include <functional>
#include <map>

namespace uthunk::angelscript {

inline constexpr std::size_t max_file_size = std::size_t{4} << 20;
inline constexpr std::size_t max_name_size = 255;
inline constexpr std::size_t max_nesting = 200; // of brackets, statements, #if blocks and ancestors
inline constexpr std::size_t max_template_nesting = 8;

struct Member {
    std::string event = {}; // of a function that can be overridden: its reflected name
    bool yields = false; // it is only another name for something, so a script's global of that name hides it
};

// Under the names that scripts use, and without what it inherits.
struct KnownType {
    Category category = Category::unknown;
    std::string parent = {};
    std::map<std::string, Member, std::less<>> properties = {};
    std::map<std::string, Member, std::less<>> functions = {};
};

class EngineTypes {
public:
    virtual ~EngineTypes() = default;
    // Takes a name such as "AActor" or "FVector". Null if there is none. The result lives as long as this.
    virtual const KnownType* find(std::string_view name) = 0;
};

enum class ChunkKind { global, class_type, struct_type, enum_type, delegate_type };

struct Chunk {
    ChunkKind kind = ChunkKind::global;
    std::string text;
    int line = 1;           // on which the text starts
    std::string type = {};  // the name of what it declares
    std::string scope = {}; // the namespaces that a type was written in
};

struct Settings {
    // What #if may ask for.
    std::map<std::string, bool, std::less<>> flags = {
        {"EDITOR", false}, {"EDITORONLY_DATA", false}, {"RELEASE", true}, {"TEST", false}};
    // Each listener is called once for each file. One that adds or removes lines shifts the later ones.
    // These see chunks whose macros are gone and whose members are still as written.
    std::vector<std::function<void(const std::string& file, std::vector<Chunk>&)>> on_process_chunks = {};
    // These see the final text.
    std::vector<std::function<void(const std::string& file, std::string& code)>> on_post_process_code = {};
};

// The files may use each other's types, in any order. What has an error is left out of the result.
Module preprocess(const std::vector<SourceFile>& sources, EngineTypes& engine, const Settings& settings,
                  Faults& faults);
// Throws an Error that has a line for each of the errors.
Module preprocess(const std::vector<SourceFile>& sources, EngineTypes& engine, const Settings& settings = {});

} // namespace uthunk::angelscript
