// UObject and the reflection objects, and the table that lists them all.
#pragma once

#include "common/schema/ue3_flags.hpp"
#include "ue3/engine/names.hpp"

namespace sandbox::ue3 {

struct FFrame;
struct FStateFrame;
struct UClass;
struct UFunction;
struct UObject;
struct UProperty;

using UBOOL = std::uint32_t; // Any value but zero is true.
using Native = void (*)(UObject* context, FFrame& stack, void* result);
using Constructor = void (*)(UObject*);

union ObjectSlot {
    void (*unused)() = unimplemented_virtual;
    void (*process_event)(UObject*, UFunction*, void* parms, void* unused_result);
    bool (*call_remote)(UObject*, UFunction*);               // True if the call went elsewhere.
    void (*tick)(UObject*, float delta_seconds);             // Of the engine.
    Kind (*kind)();                                          // Of properties.
    void (*add_referenced_objects)(UObject*, void* objects); // What no property describes.
};

constexpr int process_event_slot = abi_slot(stock::slot::process_event);
constexpr int add_referenced_objects_slot = process_event_slot - 30;
constexpr int call_remote_slot = process_event_slot + 3;
constexpr int kind_slot = process_event_slot + 12;
constexpr int tick_slot = process_event_slot + 14;
using ObjectVTable = VTable<ObjectSlot, process_event_slot + 24>;

SANDBOX_BEGIN_PACKING

struct UObject {
    const ObjectSlot* vptr;
    UObject* HashNext;
    std::uint64_t ObjectFlags;
    UObject* HashOuterNext;
    FStateFrame* StateFrame;
    UObject* Linker;
    std::int64_t LinkerIndex;
    std::int32_t Index;
    std::int32_t NetIndex;
    UObject* Outer;
    FName Name;
    UClass* Class;
    UObject* ObjectArchetype;

    void ProcessEvent(UFunction* function, void* parms) {
        vptr[process_event_slot].process_event(this, function, parms, nullptr);
    }
    [[nodiscard]] bool flagged(std::uint64_t flags) const { return (ObjectFlags & flags) != 0; }
    [[nodiscard]] bool is_a(const UClass* type) const;
};

struct UField : UObject {
    UField* Next;
    [[no_unique_address]] Gap<stock::size::field - 0x68, 1> AfterNext;
};

struct UConst : UField {
    FString Value;
};

struct UEnum : UField {
    TArray<FName> Names;
};

struct UStruct : UField {
    Gap<stock::offset::struct_super - stock::size::field> SourceTexts;
    UStruct* SuperField;
    UField* Children;
    std::int32_t PropertySize;
    TArray<std::uint8_t> Script;
    std::int32_t MinAlignment;
    Gap<stock::offset::struct_property_link - stock::offset::struct_script - 0x14> BeforeLinks;
    UProperty* PropertyLink;    // Its own properties, then its super's. A function has only its own.
    UProperty* ConstructorLink; // Those of them that own memory.
    Gap<stock::size::ustruct - stock::offset::struct_property_link - 0x10> AfterLinks;

    [[nodiscard]] bool is_child_of(const UStruct* ancestor) const {
        const UStruct* type = this;
        while (type != nullptr && type != ancestor) {
            type = type->SuperField;
        }
        return type != nullptr;
    }
};

struct UScriptStruct : UStruct {
    Gap<0x24> DefaultsAndFlags;
};

struct UFunction : UStruct {
    stock::FunctionFlagWord FunctionFlags;
    std::uint16_t iNative;
    std::uint16_t RepOffset;
    FName FriendlyName;
    std::uint8_t OperPrecedence;
    std::uint8_t NumParms;
    std::uint16_t ParmsSize;
    std::uint16_t ReturnValueOffset;
    UProperty* FirstStructWithDefaults;
    Native Func;

    [[nodiscard]] bool has(std::uint32_t flags) const { return (FunctionFlags & flags) != 0; }
};

struct UState : UStruct {
    Gap<stock::size::state - stock::size::ustruct> StateMembers;
};

struct FImplementedInterface {
    UClass* Class;
    const UProperty* PointerProperty; // Null unless the class implements it in C++.
};

struct UClass : UState {
    std::uint32_t ClassFlags;
    std::int32_t ClassUnique; // The number in the last generated name.
    Gap<stock::offset::class_default_object - stock::size::state - 8> BeforeDefaults;
    UObject* ClassDefaultObject;
    Constructor ClassConstructor;
    Gap<stock::offset::class_interfaces - stock::offset::class_default_object - 0x10> BeforeInterfaces;
    TArray<FImplementedInterface> Interfaces; // Without those of its supers.
    Gap<stock::size::uclass - stock::offset::class_interfaces - 0x10> AfterInterfaces;
};

struct UProperty : UField {
    std::int32_t ArrayDim;
    std::int32_t ElementSize;
    std::uint64_t PropertyFlags;
    Gap<stock::offset::property_offset - stock::size::field - 0x10> CategoryAndReplication;
    std::int32_t Offset;
    UProperty* PropertyLinkNext;
    UProperty* ConstructorLinkNext;
    Gap<stock::size::property - align_up(stock::offset::property_offset + 4, stock::packing) - 0x10>
        OtherLinks;

    [[nodiscard]] Kind kind() const { return vptr[kind_slot].kind(); }
    [[nodiscard]] bool has(std::uint64_t flags) const { return (PropertyFlags & flags) != 0; }
    [[nodiscard]] bool is_out() const { return has(CPF_OutParm) && !has(CPF_ReturnParm); }
    [[nodiscard]] int size() const { return ArrayDim * ElementSize; }
    [[nodiscard]] Bytes in(const void* container) const { return at(container, Offset); }
    [[nodiscard]] Bytes element(const void* values, int index) const {
        return at(values, std::ptrdiff_t{index} * ElementSize);
    }
};

struct UBoolProperty : UProperty {
    std::uint32_t BitMask;
};

// The enum, class, struct, inner property or signature.
struct UTargetProperty : UProperty {
    UObject* Target;
};

struct UClassProperty : UTargetProperty {
    [[no_unique_address]] Gap<stock::offset::meta_class - stock::size::property - 8, 2> BeforeMetaClass;
    UClass* MetaClass;
};

struct FScriptInterface {
    UObject* Object;
    void* Interface;
};

// A game may keep more bytes after these.
struct FScriptDelegate {
    UObject* Object;
    FName FunctionName;
};

#pragma pack(pop)

static_assert(sizeof(UObject) == 0x60 && offsetof(UObject, Index) == 0x38 &&
              offsetof(UObject, Class) == 0x50);
static_assert(sizeof(UField) == stock::size::field && sizeof(UStruct) == stock::size::ustruct);
static_assert(offsetof(UStruct, SuperField) == stock::offset::struct_super &&
              offsetof(UStruct, Script) == stock::offset::struct_script &&
              offsetof(UStruct, PropertyLink) == stock::offset::struct_property_link);
static_assert(offsetof(UFunction, iNative) == stock::offset::function_native_index &&
              offsetof(UFunction, ParmsSize) == stock::offset::function_parms_size &&
              offsetof(UFunction, Func) == stock::size::function - 8);
static_assert(offsetof(UClass, ClassDefaultObject) == stock::offset::class_default_object &&
              offsetof(UClass, Interfaces) == stock::offset::class_interfaces &&
              sizeof(UClass) == stock::size::uclass);
static_assert(offsetof(UProperty, Offset) == stock::offset::property_offset &&
              sizeof(UProperty) == stock::size::property &&
              offsetof(UClassProperty, MetaClass) == stock::offset::meta_class);

inline bool UObject::is_a(const UClass* type) const {
    return Class->is_child_of(type);
}

struct FVector {
    float X, Y, Z;
};

struct FRotator {
    std::int32_t Pitch, Yaw, Roll;
};

// The classes that the engine's own code tests for.
struct KnownClasses {
    UClass *object, *field, *constant, *enumeration, *property, *structure, *function, *state, *type,
        *package, *actor;
};
extern KnownClasses known;

extern Immortal<TArray<UObject*>> GObjects;
extern UObject* GTransientPackage;

void object_process_event(UObject* self, UFunction* function, void* parms, void* unused_result);

constexpr ObjectVTable object_virtuals() {
    ObjectVTable table;
    table[add_referenced_objects_slot] = {.add_referenced_objects = [](UObject*, void*) {}};
    table[process_event_slot] = {.process_event = object_process_event};
    table[call_remote_slot] = {.call_remote = [](UObject*, UFunction*) { return false; }};
    return table;
}

void construct_object(UObject* object);

// Zeroed, listed and named, but without a class. For types, the first of which have none yet.
UObject* allocate_object(int size, UObject* outer, FName name, std::uint64_t flags);

// None makes up a name. An object of the same name and outer is rebuilt in place. Null for an abstract class.
UObject* StaticConstructObject(UClass* type, UObject* outer, FName name = {}, std::uint64_t flags = 0,
                               UObject* model = nullptr, void* error_device = nullptr,
                               UObject* subobject_root = nullptr, void* instancing_graph = nullptr);
UObject* default_object(UClass* type);
void rename_object(UObject* object, FName name);

// The youngest go first, so that the next objects get the same slots and addresses.
void free_objects(UObject** objects, std::size_t count);

bool is_live_object(const void* address);
UObject* find_child(const UObject* outer, FName name);
UObject* find_by_path(std::string_view path); // Takes '.' or ':' between names.
std::string path_of(const UObject* object);

template <class T = UObject>
T* require(std::string_view path) {
    UObject* object = find_by_path(path);
    if (object == nullptr) {
        fatal("%s is missing", std::string(path).c_str());
    }
    return static_cast<T*>(object);
}

void warn(const std::string& message);

} // namespace sandbox::ue3
