#pragma once

// Plain descriptions of what is to be made. Flags are in UE4's terms, whatever the engine.

#include "engine/reflection.hpp"
#include "uthunk/flags.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace uthunk::builder {

using Kind = EPropertyClass;

struct FunctionDescription;

struct TypeDescription {
    Kind kind = Kind::Int;
    // The class, struct, enum or delegate signature. For the kinds that hold a class, what it derives from.
    engine::Object target = {};
    // In place of `target`: the name of a class that is yet to be made. Until then any object fits.
    std::string later_class = {};
    // An element, a key and a value, or an enum's integer, which by default is the least that fits.
    std::vector<TypeDescription> inner = {};
    // In place of `target`, for a delegate that is a member of a class: a signature that is made with the
    // class.
    std::shared_ptr<const FunctionDescription> own_signature = {};
};

struct PropertyDescription {
    std::string name;
    TypeDescription type;
    std::uint64_t flags = 0;                  // those that follow from the type are added
    std::optional<std::uint32_t> offset = {}; // else the next one that is aligned
    std::uint32_t array_dim = 1;
    std::uint8_t bit = 0; // of a bool that shares its byte
    std::uint32_t object_flags = RF_Public | RF_Transient;
    bool own_to_each = false; // an instance keeps what Lifecycle::construct gave it, and takes no default
};

inline constexpr std::uint64_t output_flags = CPF_Parm | CPF_OutParm;
inline constexpr std::uint64_t result_flags = output_flags | CPF_ReturnParm;
inline constexpr std::uint32_t method_flags = FUNC_Final | FUNC_Native | FUNC_Public | FUNC_BlueprintCallable;

struct FunctionDescription {
    std::string name;
    std::vector<PropertyDescription> params = {}; // the result goes last, wherever it is here
    std::uint32_t flags = method_flags;           // Native is always set, and HasOutParms as needed
    std::uint32_t object_flags = RF_Public | RF_Transient | RF_MarkAsNative;
};

inline constexpr const char* default_package = "/Script/Mods";
inline constexpr const char* own_package = "/Script/Uthunk"; // for what uthunk itself needs

struct StructDescription {
    std::string name;
    std::string package = default_package;
    engine::Struct parent = {};
    std::vector<PropertyDescription> properties = {};
    std::uint32_t size = 0; // at least
    std::uint32_t alignment = 1;
};

struct ClassDescription : StructDescription {
    std::uint32_t first_offset = 0; // of the automatic ones, if it is past the parent's end
    // One that has the name of an inherited function overrides it, and must have its parameters.
    std::vector<FunctionDescription> functions = {};
    std::vector<engine::ImplementedInterface> interfaces = {};
    // With CLASS_Native, an instance's members are as its constructor leaves them. Without, they then become
    // those of the default object. It is dropped for an actor that ticks, and below a class that lacks it.
    std::uint32_t flags = 0;
    std::uint32_t removed_flags = 0; // of the inherited ones
    std::uint64_t cast_flags = 0;
    std::uint64_t removed_cast_flags = 0;
    std::string config = {};
    const void* vtable = nullptr; // to copy; else that of the parent's default object
    engine::Class declared = {};  // what declare_class() gave, if it was called

    // The parent's or an interface's, or null.
    [[nodiscard]] engine::Function inherited_function(std::string_view function) const;
};

struct EnumDescription {
    std::string name;
    std::string package = default_package;
    std::vector<std::pair<std::string, std::int64_t>> values = {};
    ECppForm form = ECppForm::EnumClass;
};

// Takes what ue.explain shows, such as "int", "Vector", "array<Actor>" or "map<name, string>". A class named
// `later_class` need not exist yet.
TypeDescription parse_type(std::string_view text, std::string_view later_class = {});

// Any function, or a delegate's signature, whose name may lack its suffix.
engine::Function find_signature(std::string_view name);

// Both throw for a kind that cannot be made.
PropertyDescription describe(engine::Property property);
// With the flags that an override of it has.
FunctionDescription describe(engine::Function function);

} // namespace uthunk::builder
