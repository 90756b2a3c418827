#pragma once

// The types that one compilation knows. A script's own are laid out here, before the engine has them.

#include "angelscript/reflected_types.hpp"
#include "builder/descriptions.hpp"
#include "jit/engine/stack_thunk.hpp"

#include <deque>

namespace uthunk::angelscript {

enum class Form : std::uint8_t {
    boolean,
    integer,
    floating,
    enumeration,
    object,
    subclass, // from here on they are value types, which travel by their address
    name,
    string,
    text,
    pointer, // weak or soft
    engine_struct,
    script_struct,
    array,
    set,
    map,
    delegate,
    event,
};

struct ValueType;
struct Method;

struct Extent {
    std::uint32_t size = 0;
    std::uint32_t alignment = 1;
};

struct Field {
    std::string name;
    const ValueType* type = nullptr;
    std::uint32_t offset = 0;
};

struct Parameter {
    std::string name;
    const ValueType* type = nullptr;
    Reference reference = Reference::none;
    bool is_const = false;
    bool supplied = false;  // scripts leave it out
    std::string value = {}; // the code of its default

    [[nodiscard]] bool is_output() const { return reference >= Reference::out && !is_const; }
};

struct Signature {
    const ValueType* result = nullptr; // null for void
    std::vector<Parameter> params = {};
    bool returns_reference = false;
};

struct ValueType {
    Form form = Form::integer;
    std::string name;  // the compiler's, which for a template has no brackets
    std::string shown; // the script's
    // In the engine's memory. The compiler gives every enum 4 bytes, and aligns nothing to more than 4.
    std::uint32_t size = 0;
    std::uint32_t alignment = 1;
    bool plain = true; // copied as bytes, and never destroyed
    bool holds_objects = false;

    builder::Kind kind = builder::Kind::Int; // for an enum, that of its integer
    plan::Type planned = {};                 // of a number, text, pointer or engine struct
    std::vector<std::byte> prototype = {};   // a new plain value, unless that is all zero

    const ValueType* element = nullptr; // a container's; a map's key; the class that a template refers to
    const ValueType* mapped = nullptr;
    std::uint32_t mapped_offset = 0;
    engine::SetLayout set_layout = {};
    engine::Property key = {}; // hashes and compares the keys

    // A class, struct, enum or signature. A script's own gets it last, and may run without.
    engine::Object reflected = {};
    const Type* script = nullptr;
    const ValueType* parent = nullptr;
    std::vector<Field> fields = {}; // a script's own, without what it inherits
    Extent instance = {};           // of a class
    Signature signature = {};       // of a script's own delegate or event
    std::vector<Method*> methods = {};
    std::vector<const Method*> initializers = {};
    std::vector<const Method*> constructors = {};
    const Method* equality = nullptr; // a struct's own opEquals

    [[nodiscard]] bool is_scalar() const { return form <= Form::object; }
    [[nodiscard]] std::uint32_t script_size() const { return form == Form::enumeration ? 4 : size; }
    [[nodiscard]] bool derives_from(const ValueType& base) const;
    // Counts itself.
    [[nodiscard]] bool has_ancestor(std::string_view wanted) const;
    // The first that is not a script's own.
    [[nodiscard]] const ValueType& engine_ancestor() const;
};

// Each function throws, naming the cause, for a type that scripts cannot have.
class TypeTable {
public:
    TypeTable(const Module& module, ReflectedTypes& reflected, Faults& faults);
    TypeTable(const TypeTable&) = delete;
    TypeTable& operator=(const TypeTable&) = delete;
    ~TypeTable();

    // Null for an unknown name.
    const ValueType* find(std::string_view name);
    const ValueType& get(const TypeName& type);
    const ValueType& get(std::string_view name) { return get(TypeName{std::string(name)}); }
    const ValueType& of(engine::Object reflected);
    const ValueType& of(const plan::Type& type);
    // What a loop over the map gives.
    const ValueType& pair_of(const ValueType& map);

    Signature signature_of(const Function& function);
    Signature signature_of(const plan::Function& function);

    // In the order of first use. A struct or delegate of a script comes after those that it holds.
    std::deque<ValueType>& all() { return all_; }
    ValueType& own(const Type& description);

private:
    ValueType& add(ValueType type);
    const ValueType& make_template(const std::string& name, const ValueType& first, const ValueType* second);
    const ValueType& make_script_type(const Type& description);
    const ValueType& make_engine_type(engine::Object reflected, std::uint32_t enum_size);
    const ValueType& class_of(const plan::ClassTest& test);
    void lay_out(ValueType& type, Extent start);

    ReflectedTypes& reflected_;
    Faults& faults_;
    std::deque<ValueType> all_;
    std::map<std::string, ValueType*, std::less<>> by_name_;
    std::map<const void*, const ValueType*> by_object_;
    std::map<std::string, const Type*, std::less<>> declared_;
    std::vector<const Type*> unfinished_;
    std::vector<engine::Object> kept_;
};

// Throws if the engine does not have it yet.
engine::Class class_of(const ValueType& type);
// What scripts take it for: Vector for Vector_NetQuantize, which adds nothing.
const plan::Struct& plainest(const plan::Struct& type);
// Null for a plain integer.
engine::Object enum_of(const plan::Type& type);
// An enum's, without their scope.
engine::EnumValues values_of(const ValueType& type);
// "TArray__AActor" for `TArray<AActor>`.
std::string compiler_name(const TypeName& type);
// The arguments on the script's stack, and the number of bytes that they take.
std::pair<jit::StackLayout, std::uint32_t> stack_of(const Signature& signature);
// With `name` between the result and the parameters.
std::string declaration_of(const Signature& signature, std::string_view name);
// As a script would write it, such as "void(float32, FVector)".
std::string shown(const Signature& signature);
// Whether a call by that signature may go to the function.
bool fits(const Signature& signature, const plan::Function& function, bool any_width = false);

} // namespace uthunk::angelscript
