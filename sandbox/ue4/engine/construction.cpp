#include "ue4/engine/construction.hpp"

#include "common/schema/unicode.hpp"
#include "ue4/engine/collector.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/subobjects.hpp"

namespace sandbox {
namespace {

thread_local const UObject* object_in_constructor = nullptr;

FName unique_name(const UClass* type, const UObject* outer) {
    static std::uint32_t counter = 0;
    FName name = type->NamePrivate;
    do {
        name.Number = __atomic_add_fetch(&counter, 1, __ATOMIC_RELAXED);
    } while (find_child(outer, name) != nullptr);
    return name;
}

template <FProperty* FProperty::* Next>
void copy_defaults(UObject* object, const UObject* archetype, const FProperty* first) {
    for (const FProperty* property = first; property != nullptr; property = property->*Next) {
        if (!property->has(CPF_DuplicateTransient) && !property->is_a(CASTCLASS_FMulticastDelegateProperty)) {
            property->copy(property->in(object), property->in(archetype), property->ArrayDim);
        }
    }
}

void copy_all_defaults(UObject* object, const UObject* archetype) {
    copy_defaults<&FProperty::PropertyLinkNext>(object, archetype, archetype->ClassPrivate->PropertyLink);
}

void* allocate_for(const UStruct* type) {
    return FMemory::MallocZeroed(to_size(type->PropertiesSize),
                                 static_cast<std::uint32_t>(type->MinAlignment));
}

// The ubergraph's locals live as long as the object does.
void create_ubergraph_frames(UObject* object) {
    for (auto* type = object->ClassPrivate; type != nullptr; type = static_cast<UClass*>(type->SuperStruct)) {
        if (const UFunction* ubergraph = ubergraph_of(type)) {
            void* frame = allocate_for(ubergraph);
            initialize_struct(ubergraph, frame, 1);
            *at<void*>(object, ubergraph_frame_property(type)->Offset_Internal) = frame;
        }
    }
}

// What a class needs that the engine would have given it.
void check_class(const UClass* type) {
    const auto* super = static_cast<const UClass*>(type->SuperStruct);
    if (type->ClassConstructor == nullptr || type->ClassVTableHelperCtorCaller == nullptr ||
        type->ClassAddReferencedObjects == nullptr || type->ClassWithin == nullptr) {
        fatal("an object is made of a class that lacks a constructor, a pointer after it, or ClassWithin");
    }
    if (super != nullptr &&
        (type->lacks_its_chain() || !type->is_child_of(type) || !type->is_child_of(super) ||
         type->PropertiesSize < super->PropertiesSize || type->MinAlignment < super->MinAlignment ||
         (type->ClassCastFlags & super->ClassCastFlags) != super->ClassCastFlags)) {
        fatal("an object is made of a class whose base chain, size or cast flags do not fit its parent");
    }
}

void check_request(const FStaticConstructObjectParameters& request) {
    const UClass* type = request.Class;
    check_class(type);
    if (GIsGarbageCollecting) {
        fatal("an object is made while garbage is collected");
    }
    // Published mods make a plain UserWidget in this way, so shipped games are known to let that one through.
    if ((type->ClassFlags & CLASS_Abstract) != 0 &&
        (request.SetFlags & (RF_ClassDefaultObject | RF_ArchetypeObject)) == 0 &&
        type != find_by_path("/Script/UMG.UserWidget")) {
        fatal("an object is made of an abstract class");
    }
    if ((request.Outer == nullptr) != ((type->ClassCastFlags & CASTCLASS_UPackage) != 0) &&
        (request.SetFlags & RF_ClassDefaultObject) == 0) {
        fatal("a package has no outer, and every other object has one");
    }
    if (request.Name != FName{} && find_child(request.Outer, request.Name) != nullptr) {
        fatal("an object is made in the place of another of the same name");
    }
    if (request.Template != nullptr && !type->is_child_of(request.Template->ClassPrivate)) {
        fatal("an object's template is of an unrelated class");
    }
    if (request.InstanceGraph != nullptr || request.ExternalPackage != nullptr ||
        (stock::major >= 5 && request.PropertyInitCallback != nullptr)) {
        fatal("the tail of the construction parameters is not zero");
    }
}

// Stands for the member initialisers of the C++ constructor, which the compiled class's default object shows.
void initialize_compiled_members(UObject* object) {
    const UClass* compiled = compiled_class(object->ClassPrivate);
    for (const FProperty* member = compiled->PropertyLink; member != nullptr;
         member = member->PropertyLinkNext) {
        if (!member->has(CPF_ZeroConstructor)) {
            member->initialize(member->in(object));
        }
    }
    if (compiled->ClassDefaultObject != nullptr) {
        copy_all_defaults(object, compiled->ClassDefaultObject);
    }
}

// After the constructor. A class that calls itself native has constructed its members, and any other has not.
void initialize_properties(UObject* object, const UObject* archetype, bool is_native) {
    const UClass* type = object->ClassPrivate;
    for (const FProperty* member = is_native ? nullptr : type->PropertyLink;
         member != nullptr && !is_native_member(member); member = member->PropertyLinkNext) {
        if (!member->has(CPF_ZeroConstructor)) {
            member->initialize(member->in(object));
        }
    }
    if (archetype == nullptr) {
        return;
    }
    // Only a Blueprint class knows which inherited defaults it has changed.
    if (archetype == type->ClassDefaultObject && (is_native || !is_linked_by_engine(type))) {
        copy_defaults<&FProperty::PostConstructLinkNext>(object, archetype, type->PostConstructLink);
    } else {
        copy_all_defaults(object, archetype);
    }
}

// Tools know the function by this constant, which a compiler might split.
[[gnu::always_inline]] inline bool is_native_or_intrinsic(const UClass* type) {
    bool set = false;
    asm volatile("testl %2, %1" : "=@ccnz"(set) : "m"(type->ClassFlags), "i"(CLASS_Native | CLASS_Intrinsic));
    return set;
}

SANDBOX_OPAQUE bool ask_if_native_or_intrinsic(const UClass* type) {
    return is_native_or_intrinsic(type);
}

SANDBOX_OPAQUE UObject* StaticAllocateObject(const FStaticConstructObjectParameters& request) {
    check_request(request);
    auto* object = static_cast<UObject*>(allocate_for(request.Class));
    object->ClassPrivate = request.Class;
    construct_object({object});
    initialize_compiled_members(object);
    return object;
}

SANDBOX_OPAQUE void announce(UObject* object, const FStaticConstructObjectParameters& request) {
    constexpr std::uint32_t requests = RF_MarkAsNative | RF_MarkAsRootSet;
    const FName name = request.Name != FName{} ? request.Name : unique_name(request.Class, request.Outer);
    register_object(object, request.Class, request.Outer, name, request.SetFlags & ~requests);
    if ((request.SetFlags & RF_MarkAsRootSet) != 0) {
        set_rooted(object, true);
    }
    item_of(object).Flags |= (request.SetFlags & RF_MarkAsNative) != 0 ? Internal_Native : 0;
}

[[gnu::always_inline]] inline UObject* construct_from(const UClass* type,
                                                      const FStaticConstructObjectParameters& request) {
    const bool is_native =
        stock::build.construction_is_deeper ? ask_if_native_or_intrinsic(type) : is_native_or_intrinsic(type);
    const UObject* archetype = request.Template;
    if (archetype == nullptr && (request.SetFlags & RF_ClassDefaultObject) == 0) {
        archetype = default_object(request.Class);
    }
    UObject* object = StaticAllocateObject(request);
    announce(object, request);
    instance_subobjects(object, archetype);
    const UObject* enclosing = std::exchange(object_in_constructor, object);
    type->ClassConstructor({object});
    object_in_constructor = enclosing;
    initialize_properties(object, archetype, is_native);
    adopt_subobjects(object, archetype);
    create_ubergraph_frames(object);
    return object;
}

UObject* make_object(const FStaticConstructObjectParameters& request) {
    if constexpr (stock::construction_takes_struct) {
        return StaticConstructObject_Internal(request);
    } else {
        return StaticConstructObject_Internal(request.Class, request.Outer, request.Name, request.SetFlags, 0,
                                              request.Template, false, nullptr, false);
    }
}

} // namespace

SANDBOX_OPAQUE FStaticConstructObjectParameters::FStaticConstructObjectParameters(UClass* type,
                                                                                  UObject* outer, FName name,
                                                                                  std::uint32_t flags)
    : Class(type), Outer(outer), Name(name), SetFlags(flags) {}

SANDBOX_OPAQUE UObject* StaticConstructObject_Internal(const FStaticConstructObjectParameters& parameters) {
    if constexpr (stock::construction_takes_struct) {
        return construct_from(parameters.Class, parameters);
    }
    unimplemented_virtual();
}

SANDBOX_OPAQUE UObject* StaticConstructObject_Internal(UClass* type, UObject* outer, FName name,
                                                       std::uint32_t flags, std::int32_t /*internal_flags*/,
                                                       UObject* pattern, bool /*copy_transients*/,
                                                       void* instance_graph, bool /*template_is_archetype*/) {
    if constexpr (!stock::construction_takes_struct) {
        FStaticConstructObjectParameters request(type, outer, name, flags);
        request.Template = pattern;
        request.InstanceGraph = instance_graph;
        return construct_from(type, request);
    }
    unimplemented_virtual();
}

SANDBOX_OPAQUE void AssertIfInConstructor(const UObject* outer, const char16_t* message) {
    if (outer != nullptr && outer == object_in_constructor) {
        fatal("%s", to_utf8(message).c_str());
    }
}

SANDBOX_OPAQUE void AssertIfUnnamedInConstructor(const UObject* outer) {
    if constexpr (stock::build.construction_is_deeper) {
        AssertIfInConstructor(outer, empty_name_message);
    }
}

const UClass* compiled_class(const UClass* type) {
    while ((type->ClassFlags & CLASS_Native) == 0 || !is_linked_by_engine(type)) {
        type = static_cast<const UClass*>(type->SuperStruct);
    }
    return type;
}

UObject* new_object(UClass* type, UObject* outer, FName name, std::uint32_t flags, UObject* pattern) {
    FStaticConstructObjectParameters request(type, outer, name, flags);
    request.Template = pattern;
    return make_object(request);
}

UObject* default_object(UClass* type, UObject* pattern) {
    if (type->ClassDefaultObject == nullptr) {
        FString name(u"Default__");
        name.append(to_string(type->NamePrivate).view());
        FStaticConstructObjectParameters request(type, type->OuterPrivate, make_name(name.view()),
                                                 RF_Public | RF_ClassDefaultObject | RF_ArchetypeObject);
        if (type->SuperStruct != nullptr) {
            request.Template =
                pattern != nullptr ? pattern : default_object(static_cast<UClass*>(type->SuperStruct));
        }
        type->ClassDefaultObject = make_object(request);
    }
    return type->ClassDefaultObject;
}

} // namespace sandbox
