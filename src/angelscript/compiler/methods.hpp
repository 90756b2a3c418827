#pragma once

// A script's own functions, as others call them.

#include "angelscript/compiler/engine_calls.hpp"
#include "angelscript/compiler/machine.hpp"

#include <unordered_map>

namespace uthunk::angelscript {

struct NativeCall;
struct Program;

struct Method {
    const ValueType* owner = nullptr;      // null for a global function
    const Function* description = nullptr; // null for an initializer
    std::string body;
    Signature signature = {};
    std::uint32_t argument_bytes = 0; // without `this`
    bool is_mixin = false;
    std::vector<std::pair<std::size_t, const Method*>> default_arguments = {}; // each takes a `T&`

    Contexts* contexts = nullptr; // these two once it is compiled
    as::asIScriptFunction* code = nullptr;

    std::vector<const Method*> overriders = {}; // a parent's comes before its child's
    mutable std::unordered_map<const void*, const Method*> by_class = {};

    // The first method of the chain that is a UFUNCTION, which has the members below.
    Method* reflecting = nullptr;
    engine::FName event = {};       // its name, unless only scripts can override it
    engine::Function function = {}; // null until the class has it
    engine::Exec unhooked = nullptr;
    std::unique_ptr<CallsByName> calls = {};

    [[nodiscard]] bool is_event() const;
    [[nodiscard]] const std::string& reflected_name() const;
    // Itself, or the override that the object's class has.
    [[nodiscard]] const Method& version_for(void* object) const {
        return overriders.empty() ? *this : find_version(object);
    }
    // Returns where its arguments go. See begin_call().
    [[nodiscard]] std::byte* begin(void* self) const;

private:
    [[nodiscard]] const Method& find_version(void* object) const;
};

// One that has no parameters. Throws its exception.
void run_on(const Method& method, void* self);

// Calls a struct's opEquals.
bool are_equal_by(const Method& equality, const std::byte* left, const std::byte* right);

// Gives the type its methods and initializers, and checks its overrides. The parent must have its own.
void describe_methods(Program& program, ValueType& type);
void describe_mixin(Program& program, const Function& description);
// With the mod's mixins, and a struct's constructors.
void register_methods(Program& program, const ValueType& type);
// They are further overloads, so call it after the engine's methods.
void register_library_mixins(Program& program, const ValueType& type);
// With the arguments of `call`. The result goes there too.
void call_directly(const Method& method, void* self, const NativeCall& call);

} // namespace uthunk::angelscript
