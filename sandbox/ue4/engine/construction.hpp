// The engine's one way of making an object, and the templates that lead to it.
#pragma once

#include "ue4/engine/object.hpp"

// No caller is to see through such a function, as none does across a game's translation units.
#ifdef __clang__
#define SANDBOX_OPAQUE [[gnu::noinline, gnu::used]]
#else
#define SANDBOX_OPAQUE [[gnu::noipa]]
#endif

namespace sandbox {

// From 4.26. Before that the same values are separate arguments.
struct FStaticConstructObjectParameters {
    FStaticConstructObjectParameters(UClass* type, UObject* outer, FName name, std::uint32_t flags);

    UClass* Class;
    UObject* Outer;
    FName Name;
    std::uint32_t SetFlags;
    std::int32_t InternalSetFlags = 0;
    bool bCopyTransientsFromClassDefaults = false;
    bool bAssumeTemplateIsArchetype = false;
    UObject* Template = nullptr;
    void* InstanceGraph = nullptr;
    UObject* ExternalPackage = nullptr;
    void (*PropertyInitCallback)() = nullptr; // In 5.x.
};
static_assert(offsetof(FStaticConstructObjectParameters, Template) == 0x28 &&
              offsetof(FStaticConstructObjectParameters, SetFlags) == 0x10 + sizeof(FName));

// Each profile has one of the two.
UObject* StaticConstructObject_Internal(const FStaticConstructObjectParameters& parameters);
UObject* StaticConstructObject_Internal(UClass* type, UObject* outer, FName name, std::uint32_t flags,
                                        std::int32_t internal_flags, UObject* pattern, bool copy_transients,
                                        void* instance_graph, bool template_is_archetype);

constexpr const char16_t* empty_name_message =
    u"NewObject with empty name can't make a subobject in a constructor";
void AssertIfInConstructor(const UObject* outer, const char16_t* message);
void AssertIfUnnamedInConstructor(const UObject* outer);

[[gnu::always_inline]] inline UObject* NewObject(UObject* outer, UClass* type, FName name = {},
                                                 std::uint32_t flags = 0) {
    if (name == FName{}) {
        stock::build.construction_is_deeper ? AssertIfUnnamedInConstructor(outer)
                                            : AssertIfInConstructor(outer, empty_name_message);
    }
    if constexpr (stock::construction_takes_struct) {
        return StaticConstructObject_Internal({type, outer, name, flags});
    } else {
        return StaticConstructObject_Internal(type, outer, name, flags, 0, nullptr, false, nullptr, false);
    }
}

// The class whose C++ constructor and destructor an object of this class has. They know its members alone.
const UClass* compiled_class(const UClass* type);

} // namespace sandbox
