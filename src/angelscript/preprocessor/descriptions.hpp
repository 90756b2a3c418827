#pragma once

// What the preprocessor yields, as plain data. Types have the names that the compiler sees, so a script's
// `float` is "double" here, and its `float32` is "float".

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace uthunk::angelscript {

enum class Category { unknown, primitive, object, structure, enumeration, delegate, event };
enum class Access { everyone, subclasses, owner };
enum class Reference { none, in, out, in_out };

// `Name`, `Name = Value` or `Name = (Inner, ...)`. A string loses its quotes and keeps its escapes.
struct Specifier {
    std::string name;
    std::string value = {};
    std::vector<Specifier> inner = {};
};

struct Macro {
    bool present = false;
    std::vector<Specifier> specifiers = {};

    [[nodiscard]] const Specifier* find(std::string_view name) const;
};

struct TypeName {
    std::string name;
    std::vector<TypeName> arguments = {};
    bool is_const = false;
    Reference reference = Reference::none;
};

// One entry of `access Name = private, UFriend (readonly), ...`.
struct Grant {
    std::string name;            // of a class, a global function, or "*"
    bool is_inherited = false;   // subclasses have it too
    bool is_read_only = false;   // with `edits_defaults`, outside default statements
    bool edits_defaults = false; // default statements may write
};

// Who may use a member.
struct Visibility {
    Access access = Access::everyone;
    std::vector<Grant> grants = {};
};

struct Variable {
    std::string name; // a parameter may have none
    TypeName type;
    int line = 0;
    Macro macro = {};
    Visibility visibility = {};
    bool editor_only = false; // it is within #if EDITOR or EDITORONLY_DATA
};

struct Function {
    std::string name;
    TypeName result;
    std::vector<Variable> params = {};
    int line = 0;
    Macro macro = {};
    Visibility visibility = {};
    bool is_const = false;
    bool is_accessor = false;     // GetX or SetX, marked `property`
    std::string overrides = {};   // the event's reflected name, such as ReceiveBeginPlay
    std::string body = {};        // the global function in the code. A method's takes `this` first
    std::string declaration = {}; // to register it by, with default arguments and without `this`
    std::string file = {};
    bool is_override = false;
    bool is_final = false;
    // Of a UFUNCTION: each parameter that has a default, and the function in the code that stores it in a
    // `T&`.
    std::vector<std::pair<std::size_t, std::string>> default_arguments = {};
};

// The method that a constructor becomes.
inline constexpr std::string_view constructor_name = "__Construct";

struct Enumerator {
    std::string name;
    std::int64_t value = 0;
    Macro macro = {};
};

struct Type {
    Category category = Category::unknown;
    std::string name;
    std::string file;
    int line = 0;
    Macro macro = {};
    std::string parent = {};
    std::vector<Variable> properties = {};
    std::vector<Function> functions = {}; // a delegate or an event has one, its signature
    // Functions in the code that take `this`. They run in order, after those of the parents.
    std::vector<std::string> initializers = {};
    std::vector<Enumerator> values = {};
    std::string scope = {}; // the namespaces around it, each with "::". Its name is global all the same
};

// A global object that the host makes and registers under `name`.
struct Asset {
    std::string name;
    std::string type;
    std::string initializer; // empty if it has no body
    int line = 0;
};

struct Section {
    std::string file;
    std::string code;                     // each line of the file keeps its number
    std::vector<Function> functions = {}; // the global ones that have UFUNCTION
    std::vector<Asset> assets = {};
    std::vector<Function> mixins =
        {}; // methods of their first parameter's type, which `declaration` leaves out
};

struct Module {
    std::vector<Section> sections;
    std::vector<Type> types;        // a parent comes before its children
    std::vector<std::string> names; // the code reads names[N] from the global `const FName __Name_N`
    // The scripts' global functions and variables, both with their namespaces and without.
    std::set<std::string, std::less<>> globals = {};
};

std::string to_string(const TypeName& type);
// The descriptions of one file, and then its code with line numbers.
std::string to_string(const Module& module, const Section& section);

} // namespace uthunk::angelscript
