// UObject and the reflection objects. They start as zeroed bytes of their class's size, never by a C++
// constructor.
#pragma once

#include "common/schema/flags.hpp"
#include "ue4/engine/set.hpp"

namespace sandbox {

struct FField;
struct UField;
struct FFrame;
struct FOutParmRec;
struct FProperty;
struct TokenStream;
struct UClass;
struct UObject;
struct UStruct;

// What properties derive from and are linked as.
using Field = std::conditional_t<stock::properties_are_objects, UField, FField>;

using NativeFunction = void (*)(UObject* context, FFrame& stack, void* result);

enum Callspace : std::int32_t { Remote = 1, Local = 2 };

struct FOutputDevice;

union ObjectSlot {
    void (*unused)() = unimplemented_virtual;
    void (*destruct)(UObject*);
    void (*process_event)(UObject*, UFunction*, void* parms);
    std::int32_t (*callspace)(UObject*, UFunction*, FFrame*);
    std::int32_t (*old_callspace)(UObject*, UFunction*, void* parms, FFrame*);
    bool (*call_remote)(UObject*, UFunction*, void* parms, FOutParmRec*, FFrame*);
    bool (*console_exec)(UObject*, const char16_t* line, FOutputDevice&, UObject* executor);
    void (*bind)(UFunction*);
    void (*on_values)(const UStruct*, void* values, std::int32_t count);
    void (*tick)(UObject*, float delta_seconds, bool idle);
};

constexpr int destructor_slot = 0;
constexpr int process_event_slot = abi_slot(stock::slot::process_event);
constexpr int callspace_slot = process_event_slot + 1;
constexpr int call_remote_slot = process_event_slot + 2;
constexpr int console_exec_slot = process_event_slot + 3;
constexpr int bind_slot = abi_slot(stock::slot::bind);
constexpr int initialize_struct_slot = abi_slot(stock::slot::initialize_struct);
constexpr int tick_slot = abi_slot(stock::slot::tick);

struct UObject {
    const ObjectSlot* vptr;
    std::uint32_t ObjectFlags;
    std::int32_t InternalIndex;
    UClass* ClassPrivate;
    FName NamePrivate;
    UObject* OuterPrivate;
    [[no_unique_address]] Gap<stock::object_growth, 20> StudioMembers;

    void ProcessEvent(UFunction* function, void* parms) {
        vptr[process_event_slot].process_event(this, function, parms);
    }
    std::int32_t GetFunctionCallspace(UFunction* function, void* parms, FFrame* stack) {
        if constexpr (stock::callspace_takes_parms) {
            // No implementation here looks past the function, so the same ones serve both signatures.
            return vptr[callspace_slot].old_callspace(this, function, parms, stack);
        }
        return vptr[callspace_slot].callspace(this, function, stack);
    }
    bool CallRemoteFunction(UFunction* function, void* parms, FOutParmRec* outs, FFrame* stack) {
        return vptr[call_remote_slot].call_remote(this, function, parms, outs, stack);
    }
};
static_assert(sizeof(UObject) == (stock::names_keep_case ? 0x30 : 0x28) + stock::object_growth &&
              offsetof(UObject, InternalIndex) == 0xC && offsetof(UObject, ClassPrivate) == 0x10 &&
              offsetof(UObject, NamePrivate) == 0x18);

struct UField : UObject {
    UField* Next;
};

struct FStructBaseChain {
    const FStructBaseChain** StructBaseChainArray;
    std::int32_t NumStructBasesInChainMinusOne;
};

struct UStruct : UField {
    [[no_unique_address]] MemberIf<stock::structs_have_chain, FStructBaseChain, 21> BaseChain;
    [[no_unique_address]] Gap<stock::build.bytes.struct_head, 22> StudioHead;
    UStruct* SuperStruct;
    UField* Children;
    [[no_unique_address]] MemberIf<!stock::properties_are_objects, FField*, 1> ChildProperties;
    std::int32_t PropertiesSize;
    stock::StructAlignment MinAlignment;
    [[no_unique_address]] MemberIf<sizeof(stock::StructAlignment) == 2, std::uint16_t> StructStateFlags;
    TArray<std::uint8_t> Script;
    FProperty* PropertyLink;
    FProperty* RefLink;
    FProperty* DestructorLink;
    FProperty* PostConstructLink;
    TArray<UObject*> ScriptAndPropertyObjectReferences;
    // From 4.25 two more pointers, and then whatever a studio has added.
    [[no_unique_address]] Gap<(stock::properties_are_objects ? 0 : 0x10) + stock::build.bytes.struct_tail, 2>
        Tail;

    // Null where the engine gives such a type none, and then follows SuperStruct.
    [[nodiscard]] inline FStructBaseChain* base_chain() const;

    [[nodiscard]] bool is_child_of(const UStruct* parent) const {
        if (const FStructBaseChain *own = base_chain(), *other = parent->base_chain();
            own != nullptr && other != nullptr) {
            const int depth = other->NumStructBasesInChainMinusOne;
            return depth <= own->NumStructBasesInChainMinusOne && own->StructBaseChainArray[depth] == other;
        }
        return this == parent || (SuperStruct != nullptr && SuperStruct->is_child_of(parent));
    }

    [[nodiscard]] bool lacks_its_chain() const {
        return base_chain() != nullptr && base_chain()->StructBaseChainArray == nullptr;
    }
};

// The head of the list that holds a type's own properties. Before 4.25 its functions are in the same list.
template <class Struct>
auto& field_list(Struct* type) {
    if constexpr (stock::properties_are_objects) {
        return type->Children;
    } else {
        return type->ChildProperties;
    }
}

constexpr std::uint16_t no_return_value = 0xFFFF;

struct UFunction : UStruct {
    std::uint32_t FunctionFlags;
    [[no_unique_address]] Gap<stock::build.bytes.function, 3> StudioFlags;
    [[no_unique_address]] MemberIf<stock::has_rep_offset, std::uint16_t, 23> RepOffset;
    std::uint8_t NumParms;
    std::uint16_t ParmsSize;
    std::uint16_t ReturnValueOffset;
    std::uint16_t RPCId;
    std::uint16_t RPCResponseId;
    FProperty* FirstPropertyToInit;
    UFunction* EventGraphFunction;
    std::int32_t EventGraphCallOffset;
    NativeFunction Func;

    void Invoke(UObject* object, FFrame& stack, void* result);
};
static_assert(offsetof(UFunction, FunctionFlags) == sizeof(UStruct));

struct ICppStructOps;

struct UScriptStruct : UStruct {
    std::uint32_t StructFlags;
    bool bPrepareCppStructOpsCompleted;
    ICppStructOps* CppStructOps;
};
static_assert(offsetof(UScriptStruct, CppStructOps) == sizeof(UStruct) + 8);

struct PairedEnumNames {
    struct Pair {
        FName Key;
        std::conditional_t<stock::enum_values_are_bytes, std::uint8_t, std::int64_t> Value;
    };
    TArray<Pair> Pairs;

    void add(FName name, std::int64_t value) { Pairs.add({name, static_cast<decltype(Pair::Value)>(value)}); }
    void release() { Pairs.release(); }
    bool find(FName name, std::int64_t& value) const {
        for (const Pair& pair : Pairs) {
            if (pair.Key == name) {
                value = pair.Value;
                return true;
            }
        }
        return false;
    }
};

// Bit 0 of each pointer is set, as for arrays that were allocated at run time.
struct SplitEnumNames {
    std::uintptr_t TaggedNames;
    std::uintptr_t TaggedValues;
    std::int32_t Num;

    void add(FName name, std::int64_t value) {
        append(TaggedNames, name);
        append(TaggedValues, value);
        ++Num;
    }
    void release() const {
        FMemory::Free(untagged(TaggedNames));
        FMemory::Free(untagged(TaggedValues));
    }
    bool find(FName name, std::int64_t& value) const {
        for (int i = 0; i < Num; ++i) {
            if (static_cast<const FName*>(untagged(TaggedNames))[i] == name) {
                value = static_cast<const std::int64_t*>(untagged(TaggedValues))[i];
                return true;
            }
        }
        return false;
    }

private:
    static void* untagged(std::uintptr_t bits) { return reinterpret_cast<void*>(bits & ~std::uintptr_t{1}); }
    template <class T>
    void append(std::uintptr_t& bits, T value) const {
        auto* values = static_cast<T*>(FMemory::Realloc(untagged(bits), to_size(Num + 1) * sizeof(T)));
        values[Num] = value;
        bits = reinterpret_cast<std::uintptr_t>(values) | 1;
    }
};

struct UEnum : UField {
    FString CppType;
    std::conditional_t<stock::enum_names_are_split, SplitEnumNames, PairedEnumNames> Names;
    std::uint8_t CppForm;
    std::uint8_t Rest[stock::size::uenum - sizeof(UField) - sizeof CppType - sizeof Names - 1];
};
static_assert(sizeof(UEnum) == stock::size::uenum &&
              offsetof(UEnum, CppForm) == sizeof(UField) + (stock::enum_names_are_split ? 0x28 : 0x20));

struct FObjectInitializer {
    UObject* Obj;
};
using ClassConstructorType = void (*)(const FObjectInitializer&);

struct FImplementedInterface {
    UClass* Class;
    std::int32_t PointerOffset;
    bool bImplementedByK2;
};

struct FNativeFunctionLookup {
    FName Name;
    NativeFunction Pointer;
};

constexpr int sizeof_class_ancestry = stock::classes_have_chain ? 0x10 : stock::classes_are_in_tree ? 8 : 0;

// In stock profiles its locks keep their 8 bytes from Windows, so that the class fits the size that dumps
// state.
struct UClass : UStruct {
    [[no_unique_address]] MemberIf<stock::classes_have_chain, FStructBaseChain, 24> ClassChain;
    [[no_unique_address]] Gap<stock::classes_are_in_tree ? 8 : 0, 25> ClassTreeIndex;
    ClassConstructorType ClassConstructor;
    void (*ClassVTableHelperCtorCaller)();
    void (*ClassAddReferencedObjects)(UObject*, void* collector);
    [[no_unique_address]] Gap<stock::offset::class_flags - sizeof(UStruct) - sizeof_class_ancestry - 0x18, 10>
        Gap0;
    std::uint32_t ClassFlags;
    std::uint64_t ClassCastFlags;
    UClass* ClassWithin;
    [[no_unique_address]] Gap<stock::offset::class_config_name - stock::offset::class_cast_flags - 0x10, 11>
        Gap1;
    FName ClassConfigName;
    [[no_unique_address]] Gap<
        stock::offset::class_default_object - stock::offset::class_config_name - sizeof(FName), 12> Gap2;
    UObject* ClassDefaultObject;
    [[no_unique_address]] Gap<stock::offset::class_func_map - stock::offset::class_default_object - 8, 13>
        Gap3;
    FunctionMap FuncMap;
    [[no_unique_address]] Gap<stock::offset::class_function_cache - stock::offset::class_func_map - 0x50, 14>
        Gap4;
    FunctionMap FunctionCache; // SuperFuncMap, later AllFunctionsCache.
    [[no_unique_address]] Gap<stock::offset::class_interfaces - stock::offset::class_function_cache - 0x50,
                              16> FunctionCacheLock;
    TArray<FImplementedInterface> Interfaces;
    TokenStream* ReferenceTokenStream; // From 5.3 the schema. The class owns it.
    [[no_unique_address]] Gap<stock::offset::class_native_functions - stock::offset::class_interfaces - 0x18,
                              15> Gap5;
    TArray<FNativeFunctionLookup> NativeFunctionLookupTable;
};
static_assert(sizeof(UClass) == stock::size::uclass &&
              offsetof(UClass, ClassFlags) == stock::offset::class_flags &&
              offsetof(UClass, ClassCastFlags) == stock::offset::class_cast_flags &&
              offsetof(UClass, ClassDefaultObject) == stock::offset::class_default_object &&
              offsetof(UClass, FuncMap) == stock::offset::class_func_map &&
              offsetof(UClass, FunctionCache) == stock::offset::class_function_cache &&
              offsetof(UClass, Interfaces) == stock::offset::class_interfaces &&
              offsetof(UClass, NativeFunctionLookupTable) == stock::offset::class_native_functions);

inline bool has_cast_flag(const UObject* object, std::uint64_t flag) {
    return (object->ClassPrivate->ClassCastFlags & flag) != 0;
}

FStructBaseChain* UStruct::base_chain() const {
    if constexpr (stock::structs_have_chain) {
        return at<FStructBaseChain>(this, sizeof(UField));
    }
    return stock::classes_have_chain && has_cast_flag(this, CASTCLASS_UClass)
               ? at<FStructBaseChain>(this, sizeof(UStruct))
               : nullptr;
}

void object_process_event(UObject* self, UFunction* function, void* parms);
void object_destruct(UObject* self);
std::int32_t object_callspace(UObject* self, UFunction* function, FFrame* stack);
bool object_call_remote(UObject* self, UFunction* function, void* parms, FOutParmRec* outs, FFrame* stack);
bool object_console_exec(UObject* self, const char16_t* line, FOutputDevice& device, UObject* executor);

// What every class's vtable starts from.
constexpr auto object_virtuals() {
    VTable<ObjectSlot, (tick_slot > initialize_struct_slot ? tick_slot : initialize_struct_slot) + 16> table;
    table[destructor_slot] = {.destruct = object_destruct};
    table[process_event_slot] = {.process_event = object_process_event};
    table[callspace_slot] = {.callspace = object_callspace};
    table[call_remote_slot] = {.call_remote = object_call_remote};
    table[console_exec_slot] = {.console_exec = object_console_exec};
    return table;
}

// The ClassConstructor of each core class.
void construct_object(const FObjectInitializer& initializer);
void construct_struct(const FObjectInitializer& initializer);
void construct_function(const FObjectInitializer& initializer);
void construct_class(const FObjectInitializer& initializer);
void construct_enum(const FObjectInitializer& initializer);

// Gives zeroed storage a slot and a path. The loader uses it while classes do not exist yet.
void register_object(UObject* object, UClass* type, UObject* outer, FName name, std::uint32_t flags);

// False for null, an abstract class, and a class object that nothing has filled in.
inline bool can_instantiate(const UClass* type) {
    return type != nullptr && type->ClassConstructor != nullptr && (type->ClassFlags & CLASS_Abstract) == 0;
}

// A name of None asks for a unique one. Properties start as those of the pattern, or else of the default
// object.
UObject* new_object(UClass* type, UObject* outer, FName name = {}, std::uint32_t flags = 0,
                    UObject* pattern = nullptr);
// Makes it if it is missing, as a copy of the pattern or else of the super's.
UObject* default_object(UClass* type, UObject* pattern = nullptr);

// Takes the object out of lookups by path, which frees the path for another.
void forget_path(UObject* object);
void rename_object(UObject* object, FName name);
UObject* find_child(const UObject* outer, FName name);
UObject* find_by_path(std::string_view path);
FString path_of(const UObject* object);
UObject* find_or_add_package(std::string_view path);

// For the built-in content, whose absence is a bug.
UObject* require_object(std::string_view path);
template <class T>
T* require(std::string_view path) {
    return static_cast<T*>(require_object(path));
}

// The property of a Blueprint class that points to each instance's ubergraph frame; null if it has none.
FProperty* ubergraph_frame_property(const UClass* type);
const UFunction* ubergraph_of(const UClass* type);

} // namespace sandbox
