#include "ue4/engine/reflection.hpp"

#include "ue4/engine/collector.hpp"
#include "ue4/engine/frame.hpp"

#include <unordered_set>

namespace sandbox {

union StructOpsSlot {
    void (*unused)() = unimplemented_virtual;
    void (*on_value)(ICppStructOps*, void* value);
    bool (*copy)(ICppStructOps*, void* dest, const void* source, std::int32_t count);
};

struct ICppStructOps {
    const StructOpsSlot* vptr;
    std::int32_t Size;
    std::int32_t Alignment;
    const UStruct* Struct; // The engine has a C++ class per struct instead.
    const StructCode* Code = nullptr;
};

namespace {

Immortal<TArray<UClass*>> classes_with_caches;

ReadWriteLock linked_types_lock;

auto& linked_types() {
    static auto& types = *new std::unordered_set<const UStruct*>;
    return types;
}

std::ptrdiff_t stride_of(const UStruct* type) {
    return align_up<int>(type->PropertiesSize, type->MinAlignment);
}

bool copy_structs(ICppStructOps* ops, void* dest, const void* source, std::int32_t count) {
    for (std::ptrdiff_t i = 0; dest != source && i < count; ++i) {
        copy_struct(ops->Struct, at(dest, i * ops->Size), at(source, i * ops->Size));
    }
    return true;
}

constexpr auto struct_ops_vtable = [] {
    VTable<StructOpsSlot, 48> table;
    if (!stock::struct_ops_have_vtable) {
        return table; // What the first member then points to is unknown, so nothing in it works.
    }
    table[abi_slot(stock::slot::struct_construct)] = {
        .on_value = [](ICppStructOps* ops, void* value) { initialize_struct(ops->Struct, value, 1); }};
    table[abi_slot(stock::slot::struct_destruct)] = {
        .on_value = [](ICppStructOps* ops, void* value) { destroy_struct(ops->Struct, value, 1); }};
    table[abi_slot(stock::slot::struct_copy)] = {.copy = copy_structs};
    return table;
}();

void struct_destruct(UObject* self) {
    auto* type = static_cast<UStruct*>(self);
    if constexpr (!stock::properties_are_objects) { // Objects are the collector's to free.
        delete_properties(first_property(type));
    }
    {
        const ScopeLock lock(linked_types_lock);
        linked_types().erase(type);
    }
    if (const FStructBaseChain* chain = type->base_chain()) {
        FMemory::Free(static_cast<void*>(chain->StructBaseChainArray));
    }
    type->Script.release();
    type->ScriptAndPropertyObjectReferences.release();
}

void class_destruct(UObject* self) {
    auto* type = static_cast<UClass*>(self);
    type->FuncMap.release();
    type->FunctionCache.release();
    type->Interfaces.release();
    release_token_stream(type);
    type->NativeFunctionLookupTable.release();
    struct_destruct(self);
}

void enum_destruct(UObject* self) {
    static_cast<UEnum*>(self)->CppType.release();
    static_cast<UEnum*>(self)->Names.release();
}

void bind_function(UFunction* function) {
    if ((function->FunctionFlags & FUNC_Native) == 0) {
        function->Func = ProcessInternal;
        return;
    }
    for (const auto& native : static_cast<UClass*>(function->OuterPrivate)->NativeFunctionLookupTable) {
        if (native.Name == function->NamePrivate) {
            function->Func = native.Pointer;
        }
    }
}

constexpr auto struct_virtuals(void (*destruct)(UObject*), bool is_function = false) {
    auto table = object_virtuals();
    table[destructor_slot] = {.destruct = destruct};
    table[initialize_struct_slot] = {.on_values = initialize_struct};
    table[initialize_struct_slot + 1] = {.on_values = destroy_struct};
    if (is_function) {
        table[bind_slot] = {.bind = bind_function};
    }
    return table;
}

constexpr auto struct_vtable = struct_virtuals(struct_destruct);
constexpr auto function_vtable = struct_virtuals(struct_destruct, true);
constexpr auto class_vtable = struct_virtuals(class_destruct);
constexpr auto enum_vtable = [] {
    auto table = object_virtuals();
    table[destructor_slot] = {.destruct = enum_destruct};
    return table;
}();

// An element's struct may not be linked yet, so containers of structs are taken to hold references.
bool may_hold_references(const FProperty* property, bool is_element = false) {
    if (property->is_a(CASTCLASS_FStructProperty)) {
        return is_element || struct_of(property)->RefLink != nullptr;
    }
    bool holds = property->is_a(CASTCLASS_FObjectProperty | CASTCLASS_FInterfaceProperty);
    for (const FProperty* inner : inner_properties(property)) {
        holds = holds || may_hold_references(inner, true);
    }
    return holds;
}

// A chain is the type's own wanted properties, followed by its super's chain.
template <class Predicate>
void build_chain(UStruct* type, const UStruct* super, FProperty* UStruct::* head,
                 FProperty* FProperty::* next, Predicate wanted) {
    FProperty** tail = &(type->*head);
    for (FProperty* property = first_property(type); property != nullptr; property = property->next()) {
        property->*next = nullptr;
        if (wanted(property)) {
            *tail = property;
            tail = &(property->*next);
        }
    }
    *tail = super != nullptr ? super->*head : nullptr;
}

void build_base_chain(UStruct* type) {
    FStructBaseChain* own = type->base_chain();
    if (own == nullptr) {
        return;
    }
    const int depth =
        type->SuperStruct != nullptr ? type->SuperStruct->base_chain()->NumStructBasesInChainMinusOne + 1 : 0;
    auto** chain = static_cast<const FStructBaseChain**>(
        FMemory::Realloc(static_cast<void*>(own->StructBaseChainArray), to_size(depth + 1) * sizeof(void*)));
    int level = depth;
    for (const UStruct* ancestor = type; ancestor != nullptr; ancestor = ancestor->SuperStruct) {
        chain[level--] = ancestor->base_chain();
    }
    *own = {chain, depth};
}

void summarize_parameters(UFunction* function) {
    function->ReturnValueOffset = no_return_value;
    for (FProperty* property = first_property(function); property != nullptr; property = property->next()) {
        if (property->has(CPF_Parm)) {
            ++function->NumParms;
            const auto end = static_cast<std::uint16_t>(property->Offset_Internal + property->size());
            function->ParmsSize = end > function->ParmsSize ? end : function->ParmsSize;
            if (property->has(CPF_ReturnParm)) {
                function->ReturnValueOffset = static_cast<std::uint16_t>(property->Offset_Internal);
            }
        } else if (!property->has(CPF_ZeroConstructor) && function->FirstPropertyToInit == nullptr) {
            function->FirstPropertyToInit = property;
        }
    }
}

} // namespace

void construct_struct(const FObjectInitializer& initializer) {
    initializer.Obj->vptr = struct_vtable.slots;
}

void construct_function(const FObjectInitializer& initializer) {
    initializer.Obj->vptr = function_vtable.slots;
}

void construct_class(const FObjectInitializer& initializer) {
    auto* type = static_cast<UClass*>(initializer.Obj);
    type->vptr = class_vtable.slots;
    type->FuncMap = type->FunctionCache = {};
}

void construct_enum(const FObjectInitializer& initializer) {
    initializer.Obj->vptr = enum_vtable.slots;
}

void add_property(UStruct* type, FProperty* property) {
    Field** tail = &field_list(type);
    while (*tail != nullptr) {
        tail = &(*tail)->Next;
    }
    *tail = property;
}

void link_struct(UStruct* type) {
    build_base_chain(type);
    const bool is_function = has_cast_flag(type, CASTCLASS_UFunction);
    // An override repeats the parameters of its super instead of inheriting them.
    const UStruct* super = is_function ? nullptr : type->SuperStruct;
    build_chain(type, super, &UStruct::PropertyLink, &FProperty::PropertyLinkNext,
                [](const FProperty* /*property*/) { return true; });
    build_chain(type, super, &UStruct::RefLink, &FProperty::NextRef,
                [](const FProperty* property) { return may_hold_references(property); });
    // The C++ of a native class looks after its members, so its last two chains leave them out.
    const bool is_class = has_cast_flag(type, CASTCLASS_UClass);
    const bool is_native = is_class && (static_cast<UClass*>(type)->ClassFlags & CLASS_Native) != 0;
    build_chain(type, super, &UStruct::DestructorLink, &FProperty::DestructorLinkNext,
                [&](const FProperty* property) { return !is_native && !property->has(CPF_NoDestructor); });
    build_chain(type, super, &UStruct::PostConstructLink, &FProperty::PostConstructLinkNext,
                [&](const FProperty* property) {
                    return is_class ? !is_native : !property->has(CPF_ZeroConstructor);
                });
    if (is_function) {
        summarize_parameters(static_cast<UFunction*>(type));
    }
    if (is_class) {
        auto* linked = static_cast<UClass*>(type);
        linked->ClassVTableHelperCtorCaller = unimplemented_virtual;
        linked->ClassAddReferencedObjects = [](UObject* /*object*/, void* /*collector*/) {};
        AssembleReferenceTokenStream(linked, true);
    }
    const ScopeLock lock(linked_types_lock);
    linked_types().insert(type);
}

bool is_linked_by_engine(const UStruct* type) {
    const ScopeLock lock(linked_types_lock);
    return linked_types().contains(type);
}

bool is_native_member(const FProperty* member) {
    return (static_cast<const UClass*>(member->owner())->ClassFlags & (CLASS_Native | CLASS_Intrinsic)) != 0;
}

void add_struct_ops(UScriptStruct* type) {
    type->CppStructOps = new (FMemory::Malloc(sizeof(ICppStructOps))) ICppStructOps{
        struct_ops_vtable.slots, static_cast<std::int32_t>(stride_of(type)), type->MinAlignment, type};
    type->bPrepareCppStructOpsCompleted = true;
}

void set_struct_code(UScriptStruct* type, const StructCode* code) {
    type->CppStructOps->Code = code;
}

const StructCode* struct_code(const UStruct* type) {
    const ICppStructOps* ops = has_cast_flag(type, CASTCLASS_UScriptStruct)
                                   ? static_cast<const UScriptStruct*>(type)->CppStructOps
                                   : nullptr;
    return ops != nullptr && ops->vptr == struct_ops_vtable.slots ? ops->Code : nullptr;
}

UObject* interface_address(UObject* object, const UClass* interface) {
    for (const UStruct* type = object->ClassPrivate; type != nullptr; type = type->SuperStruct) {
        for (const FImplementedInterface& entry : static_cast<const UClass*>(type)->Interfaces) {
            if (!entry.bImplementedByK2 && entry.Class->is_child_of(interface)) {
                return at<UObject>(object, entry.PointerOffset);
            }
        }
    }
    return nullptr;
}

bool implements(const UClass* type, const UClass* interface) {
    for (; type != nullptr; type = static_cast<const UClass*>(type->SuperStruct)) {
        for (const FImplementedInterface& entry : type->Interfaces) {
            if (entry.Class->is_child_of(interface)) {
                return true;
            }
        }
    }
    return false;
}

UClass* new_class(UObject* package, std::string_view name, UClass* super) {
    const bool is_blueprint = name.ends_with("_C");
    auto* meta_class = require<UClass>(is_blueprint ? "/Script/Engine.BlueprintGeneratedClass"
                                                    : "/Script/CoreUObject.Class");
    const std::uint32_t flags = is_blueprint ? RF_Transactional | RF_WasLoaded : RF_Standalone | RF_Transient;
    auto* type = static_cast<UClass*>(new_object(meta_class, package, make_name(name), RF_Public | flags));
    type->SuperStruct = super;
    type->PropertiesSize = super->PropertiesSize;
    type->MinAlignment = super->MinAlignment;
    type->ClassConstructor = super->ClassConstructor;
    type->ClassFlags = (is_blueprint ? CLASS_CompiledFromBlueprint : CLASS_Native) | CLASS_Constructed;
    type->ClassCastFlags = super->ClassCastFlags;
    type->ClassWithin = super->ClassWithin;
    type->ClassConfigName = super->ClassConfigName;
    link_struct(type);
    return type;
}

void add_function(UClass* owner, UFunction* function) {
    function->Next = std::exchange(owner->Children, function);
    owner->FuncMap.add(function->NamePrivate, function);
    clear_function_caches();
}

// The cache remembers misses too.
UFunction* find_function_slow(UClass* type, FName name) {
    if (const FunctionMap::Element* cached = type->FunctionCache.find(name)) {
        return cached->Value;
    }
    UFunction* found = nullptr;
    for (const FImplementedInterface& interface : type->Interfaces) {
        found = found != nullptr ? found : find_function(interface.Class, name);
    }
    if (found == nullptr && type->SuperStruct != nullptr) {
        found = find_function(static_cast<UClass*>(type->SuperStruct), name);
    }
    if (type->FunctionCache.count() == 0) {
        classes_with_caches->add(type);
    }
    type->FunctionCache.add(name, found);
    return found;
}

void clear_function_caches() {
    for (UClass* type : classes_with_caches.value) {
        type->FunctionCache.release();
    }
    classes_with_caches.value = {};
}

FProperty* find_property(const UStruct* type, std::string_view name) {
    const FName wanted = make_name(name, FindName::Find);
    FProperty* property = type->PropertyLink;
    while (property != nullptr && property->NamePrivate != wanted) {
        property = property->PropertyLinkNext;
    }
    return property;
}

FProperty* return_property(const UFunction* function) {
    FProperty* property = first_property(function);
    while (property != nullptr && !property->has(CPF_ReturnParm)) {
        property = property->next();
    }
    return property;
}

void initialize_struct(const UStruct* type, void* values, std::int32_t count) {
    for (int i = 0; i < count; ++i) {
        Bytes value = at(values, i * stride_of(type));
        std::memset(value, 0, to_size(type->PropertiesSize));
        if (const StructCode* code = struct_code(type)) {
            code->construct(value);
            continue;
        }
        for (const FProperty* member = type->PropertyLink; member != nullptr;
             member = member->PropertyLinkNext) {
            if (!member->has(CPF_ZeroConstructor)) {
                member->initialize(member->in(value));
            }
        }
    }
}

void destroy_struct(const UStruct* type, void* values, std::int32_t count) {
    for (int i = 0; i < count; ++i) {
        if (const StructCode* code = struct_code(type)) {
            code->destruct(at(values, i * stride_of(type)));
            continue;
        }
        for (const FProperty* member = type->DestructorLink; member != nullptr;
             member = member->DestructorLinkNext) {
            member->destroy(member->in(at(values, i * stride_of(type))));
        }
    }
}

// Like a C++ assignment, it also copies the bytes that reflection does not describe.
void copy_struct(const UStruct* type, void* dest, const void* source) {
    if (const StructCode* code = struct_code(type)) {
        code->assign(dest, source);
        return;
    }
    destroy_struct(type, dest, 1);
    std::memcpy(dest, source, to_size(type->PropertiesSize));
    for (const FProperty* member = type->DestructorLink; member != nullptr;
         member = member->DestructorLinkNext) {
        copy_construct(member, member->in(dest), member->in(source));
    }
}

} // namespace sandbox
