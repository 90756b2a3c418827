#pragma once

// One compilation of a mod's scripts, with a script engine of its own.

#include "angelscript/compiler/methods.hpp"
#include "angelscript/compiler/registry.hpp"
#include "angelscript/compiler/rules.hpp"
#include "angelscript/library/input.hpp"
#include "angelscript/library/source.hpp"
#include "angelscript/scripts.hpp"

namespace uthunk::angelscript {

// What outlasts a compilation.
struct Mod {
    Host host;
    std::vector<std::int64_t> hooks = {};
    Input input = {};
    Words failed_ensures = {}; // their places
};

// The failures of the test that is running.
using UnitTest = std::vector<std::string>;

// Each stage adds to the faults and goes on, or throws if it cannot. None changes the scripts' types.
struct Program {
    // Preprocesses. `hidden` has the types that the mod has made before.
    Program(Mod& owner, const std::vector<SourceFile>& sources, const std::set<const void*>& hidden,
            const Unavailable& unavailable, Faults& found);

    void lay_out_types();
    void register_signatures();
    // Returns whether the bytecode was a saved one.
    bool compile_bytecode();
    void initialize_globals();
    // Once the classes exist, initializes them again if one has asked for a class that did not.
    void revisit_globals();

    // A global function with those parameters and no result, or null.
    [[nodiscard]] as::asIScriptFunction* find_function(std::string_view name, std::string_view params) const;
    [[nodiscard]] std::vector<std::string> test_names() const;

    struct MadeAsset {
        const Asset* description;
        std::string file;
        const ValueType* type;
        const Method* initializer; // or null
        engine::Object object = {};
    };

    Mod& mod;
    ReflectedTypes reflected; // only while it is being compiled
    Faults& faults;           // the same
    std::vector<std::string> warnings;
    std::size_t sources_hash = 0;
    LibrarySource library_source;
    Module module;
    const Type* library = nullptr; // the class of the global UFUNCTIONs, among the module's types
    Vocabulary vocabulary;
    std::vector<std::string> code; // of each section
    TypeTable types;
    std::deque<Method> methods;
    std::multimap<const ValueType*, const Method*> mixins;
    std::deque<MadeAsset> assets;
    Registry registry{types, vocabulary, mod.host.channels};
    Rules rules{*this};
    Contexts contexts{registry.engine(), mod.host.name};
    as::asIScriptModule* compiled = nullptr;
    bool has_missed_class = false;
    std::optional<std::vector<const ValueType*>> subsystem_classes; // listed on first use
};

// What scripts can use, each in a file of its own. Those that take a type are called once for it.
void register_members(Program& program, const ValueType& type);
void register_libraries(Program& program);
void register_container(Program& program, const ValueType& type);
void register_delegate(Program& program, const ValueType& type);
// Returns the type of a sparse delegate, which is known by its place in an object.
const ValueType& register_sparse_event(Program& program, const plan::Field& field);
void register_strings(Program& program);
void register_formatting(Program& program);
void register_maths(Program& program);
// FVector and its kin.
bool has_arithmetic(const ValueType& type);
void register_arithmetic(Program& program, const ValueType& type);
void register_object_methods(Program& program, const ValueType& type);
void register_object_pointer(Program& program, const ValueType& type);
void register_object_functions(Program& program);
void register_actor_functions(Program& program);
void register_actor_methods(Program& program, const ValueType& type);
void register_assets(Program& program);
void register_data_table(Program& program, const ValueType& type);
void register_subsystem(Program& program, const ValueType& type);
void register_input(Program& program);
void register_tags(Program& program);
void register_loops(Program& program);
// Last, since it depends on which types there are.
void register_class_conversions(Program& program);
void register_hooks(Program& program);
void register_unit_tests(Program& program);

// Gives each hook whose target has been replaced to its successor. It logs those that no longer fit.
// Those of Lua and of C++ go to the functions and objects that have replaced theirs.
void move_hooks(const std::map<const void*, engine::Object>& successors);

// As Fmt shows it. It may lie in the engine's memory or on the script's stack.
std::string format_value(const ValueType& type, const std::byte* value, std::string_view specifier = {});

} // namespace uthunk::angelscript
