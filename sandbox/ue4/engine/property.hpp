// Fields and properties. Operations take the address of the value, not of its container.
#pragma once

#include "common/schema/kinds.hpp"
#include "ue4/engine/object_array.hpp"

namespace sandbox {

struct TaggedFieldVariant {
    std::uintptr_t Bits; // Bit 0 is set for a UObject.

    static TaggedFieldVariant of(const void* owner, bool is_object) {
        return {reinterpret_cast<std::uintptr_t>(owner) | (is_object ? 1U : 0U)};
    }
    [[nodiscard]] const void* pointer() const {
        return reinterpret_cast<const void*>(Bits & ~std::uintptr_t{1});
    }
};

struct FlaggedFieldVariant {
    const void* Pointer;
    bool bIsUObject;

    static FlaggedFieldVariant of(const void* owner, bool is_object) { return {owner, is_object}; }
    [[nodiscard]] const void* pointer() const { return Pointer; }
};

using FFieldVariant = std::conditional_t<stock::tagged_field_owner, TaggedFieldVariant, FlaggedFieldVariant>;

struct FFieldClass { // NOLINT(clang-analyzer-optin.performance.Padding): the engine's order
    [[no_unique_address]] Gap<stock::field_class_name_is_second ? 8 : 0, 3> Head;
    FName Name;
    [[no_unique_address]] MemberIf<stock::field_class_flags_come_first, std::uint32_t, 1> EarlyClassFlags;
    std::uint64_t Id;
    std::uint64_t CastFlags;
    [[no_unique_address]] MemberIf<!stock::field_class_flags_come_first, std::uint32_t, 2> LateClassFlags;
    FFieldClass* SuperClass;
    FField* DefaultObject;
    FField* (*ConstructFn)(const FFieldVariant& owner, const FName& name, std::uint32_t flags);
    std::int32_t UniqueNameIndexCounter;
};
static_assert(sizeof(FFieldClass) - offsetof(FFieldClass, Name) == (stock::names_keep_case ? 0x48 : 0x40) &&
              offsetof(FFieldClass, CastFlags) - offsetof(FFieldClass, Name) ==
                  (stock::names_keep_case || stock::field_class_flags_come_first ? 0x18 : 0x10));

struct FScriptDelegate {
    FWeakObjectPtr Object;
    FName FunctionName;

    bool operator==(const FScriptDelegate&) const = default;
};
using FMulticastScriptDelegate = TArray<FScriptDelegate>;

struct FScriptInterface {
    UObject* Object;
    void* Interface; // The sub-object; null where a Blueprint implements the interface.
};

struct FFieldPath {
    Field* ResolvedField;
    FWeakObjectPtr ResolvedOwner;
    TArray<FName> Path;
};

union PropertySlot {
    void (*unused)() = unimplemented_virtual;
    ObjectSlot of_object; // Before 4.25 the table starts as that of any object.
    bool (*identical)(const FProperty*, const void* a, const void* b, std::uint32_t port_flags);
    void (*copy_values)(const FProperty*, void* dest, const void* source, std::int32_t count);
    void (*copy)(const FProperty*, void* dest, const void* source);
    std::uint32_t (*hash)(const FProperty*, const void* value);
    void (*on_value)(const FProperty*, void* value);
    std::int32_t (*alignment)(const FProperty*);
    const FMulticastScriptDelegate* (*get_delegates)(const FProperty*, const void* value);
    void (*set_delegates)(const FProperty*, void* value, FMulticastScriptDelegate list);
    void (*add_delegate)(const FProperty*, FScriptDelegate, UObject* owner, void* value);
    void (*remove_delegate)(const FProperty*, const FScriptDelegate&, UObject* owner, void* value);
    void (*clear_delegates)(const FProperty*, UObject* owner, void* value);
};

constexpr int identical_slot = abi_slot(stock::slot::identical);
constexpr int copy_values_slot = abi_slot(stock::slot::copy_values);
constexpr int value_hash_slot = abi_slot(stock::slot::value_hash);
constexpr int copy_to_vm_slot = abi_slot(stock::slot::copy_complete_to_vm);
constexpr int clear_value_slot = abi_slot(stock::slot::clear_value);
constexpr int destroy_value_slot = abi_slot(stock::slot::destroy_value);
constexpr int initialize_value_slot = abi_slot(stock::slot::initialize_value);
constexpr int min_alignment_slot = abi_slot(stock::slot::min_alignment);
constexpr int get_delegates_slot = abi_slot(stock::slot::get_multicast_delegate);

struct FField {
    const PropertySlot* vptr;
    FFieldClass* ClassPrivate;
    FFieldVariant Owner;
    FField* Next;
    FName NamePrivate; // Its initialisers make FField a base whose tail padding is reused.
    std::uint32_t FlagsPrivate;
};

inline const void* holder_of(const FField* field) {
    return field->Owner.pointer();
}

inline const void* holder_of(const UField* field) {
    return field->OuterPrivate;
}

inline FField* skip_to_property(FField* field) {
    return field;
}

inline UField* skip_to_property(UField* field) {
    while (field != nullptr && !has_cast_flag(field, CASTCLASS_FProperty)) {
        field = field->Next;
    }
    return field;
}

inline bool has_cast_flag(const FField* field, std::uint64_t flag) {
    return (field->ClassPrivate->CastFlags & flag) != 0;
}

struct FProperty : Field {
    alignas(after_base<std::int32_t>) std::int32_t ArrayDim;
    std::int32_t ElementSize;
    std::uint64_t PropertyFlags;
    [[no_unique_address]] Gap<stock::build.bytes.property, 30> StudioProperty;
    std::uint16_t RepIndex;
    std::uint8_t BlueprintReplicationCondition;
    [[no_unique_address]] Gap<stock::has_rep_offset ? 5 + sizeof(FName) : 0, 31> FirstRepNotifyFunc;
    std::int32_t Offset_Internal;
    [[no_unique_address]] MemberIf<!stock::rep_notify_is_last && !stock::has_rep_offset, FName, 0>
        EarlyRepNotifyFunc;
    FProperty* PropertyLinkNext;
    FProperty* NextRef;
    FProperty* DestructorLinkNext;
    FProperty* PostConstructLinkNext;
    [[no_unique_address]] MemberIf<stock::rep_notify_is_last, FName, 1> LateRepNotifyFunc;

    [[nodiscard]] const PropertySlot* virtuals() const { return *at<const PropertySlot*>(this, 0); }
    [[nodiscard]] FProperty* next() const { return static_cast<FProperty*>(skip_to_property(Next)); }
    [[nodiscard]] const void* owner() const { return holder_of(this); }
    [[nodiscard]] bool has(std::uint64_t flags) const { return (PropertyFlags & flags) != 0; }
    [[nodiscard]] bool is_a(std::uint64_t cast_flags) const { return has_cast_flag(this, cast_flags); }
    [[nodiscard]] int size() const { return ElementSize * ArrayDim; }
    [[nodiscard]] int alignment() const { return virtuals()[min_alignment_slot].alignment(this); }
    [[nodiscard]] Bytes in(const void* container) const { return at(container, Offset_Internal); }
    [[nodiscard]] Bytes element(const void* value, int index) const {
        return at(value, std::ptrdiff_t{index} * ElementSize);
    }

    void initialize(void* value) const {
        if (has(CPF_ZeroConstructor)) {
            std::memset(value, 0, to_size(size()));
        } else {
            virtuals()[initialize_value_slot].on_value(this, value);
        }
    }
    void destroy(void* value) const {
        if (!has(CPF_NoDestructor)) {
            virtuals()[destroy_value_slot].on_value(this, value);
        }
    }
    // Resets one element.
    void clear(void* value) const {
        if (has(CPF_ZeroConstructor) && has(CPF_NoDestructor)) {
            std::memset(value, 0, to_size(ElementSize));
        } else {
            virtuals()[clear_value_slot].on_value(this, value);
        }
    }
    void copy(void* dest, const void* source, int count) const {
        if (dest == source) {
            return;
        }
        if (has(CPF_IsPlainOldData)) {
            std::memcpy(dest, source, to_size(ElementSize) * to_size(count));
        } else {
            virtuals()[copy_values_slot].copy_values(this, dest, source, count);
        }
    }
    void copy_to_vm(void* dest, const void* source) const {
        virtuals()[copy_to_vm_slot].copy(this, dest, source);
    }
    std::uint32_t hash(const void* value) const { return virtuals()[value_hash_slot].hash(this, value); }
    bool identical(const void* a, const void* b) const {
        return virtuals()[identical_slot].identical(this, a, b, 0);
    }
};
static_assert(sizeof(FProperty) - stock::build.bytes.property -
                  (stock::properties_are_objects ? stock::object_growth : 0) ==
              (stock::names_keep_case || stock::has_rep_offset || (stock::since(4, 25) && !stock::since(5, 3))
                   ? 0x78
                   : 0x70));

struct FBoolProperty : FProperty {
    alignas(after_base<std::uint8_t>) std::uint8_t FieldSize;
    std::uint8_t ByteOffset;
    std::uint8_t ByteMask;
    std::uint8_t FieldMask;

    bool get(const void* value) const { return (*at(value, ByteOffset) & FieldMask) != 0; }
    void set(void* value, bool on) const {
        std::uint8_t& byte = *at(value, ByteOffset);
        byte = static_cast<std::uint8_t>((byte & ~FieldMask) | (on ? ByteMask : 0));
    }
};

// Every kind whose first extra member is an object: Enum, PropertyClass, InterfaceClass, Struct or
// SignatureFunction.
struct FTargetProperty : FProperty {
    UObject* Target;
};

struct FClassProperty : FTargetProperty {
    UObject* MetaClass;
};

struct FEnumProperty : FProperty {
    FProperty* UnderlyingProp;
    UObject* Enum;
};

struct FArrayProperty : FProperty {
    alignas(after_base<std::uint32_t>)
        [[no_unique_address]] MemberIf<stock::array_flags_come_first, std::uint32_t, 2> EarlyArrayFlags;
    FProperty* Inner;
    [[no_unique_address]] MemberIf<!stock::array_flags_come_first && !stock::properties_are_objects,
                                   std::uint32_t, 3> LateArrayFlags;
};

struct FSetProperty : FProperty {
    FProperty* ElementProp;
    FScriptSetLayout SetLayout;
};

struct FMapProperty : FProperty {
    FProperty* KeyProp;
    FProperty* ValueProp;
    [[no_unique_address]] Gap<stock::has_long_set_layouts ? 4 : 0, 32> KeyOffset;
    std::int32_t ValueOffset;
    FScriptSetLayout SetLayout;
    [[no_unique_address]] MemberIf<!stock::properties_are_objects, std::uint32_t, 4> MapFlags;
};

struct FOptionalProperty : FProperty {
    FProperty* ValueProperty;

    bool is_set(const void* value) const;
};

struct FFieldPathProperty : FProperty {
    FFieldClass* PropertyClass;
};

// Where a property's small extra members start. A case-preserving name can leave tail padding for them.
constexpr std::size_t property_end =
    sizeof(FProperty) - (stock::names_keep_case && stock::rep_notify_is_last && !is_windows ? 4 : 0);
static_assert(offsetof(FBoolProperty, FieldMask) == property_end + 3 &&
              offsetof(FClassProperty, MetaClass) == sizeof(FProperty) + 8 &&
              offsetof(FArrayProperty, Inner) ==
                  align_up<std::size_t>(property_end + (stock::array_flags_come_first ? 4 : 0), 8) &&
              offsetof(FMapProperty, SetLayout) ==
                  sizeof(FProperty) + (stock::has_long_set_layouts ? 0x18 : 0x14) &&
              sizeof(FMapProperty) == sizeof(FProperty) + (stock::has_long_set_layouts     ? 0x38
                                                           : stock::properties_are_objects ? 0x28
                                                                                           : 0x30));

inline FProperty* first_property(const UStruct* type) {
    return static_cast<FProperty*>(skip_to_property(field_list(type)));
}

inline UStruct* struct_of(const FProperty* property) {
    return static_cast<UStruct*>(static_cast<const FTargetProperty*>(property)->Target);
}

// The properties that a property owns: an element, a key and a value, or an enum's integer.
struct InnerProperties {
    FProperty** first = nullptr;
    int count = 0;

    [[nodiscard]] FProperty** begin() const { return first; }
    [[nodiscard]] FProperty** end() const { return first + count; }
};
InnerProperties inner_properties(const FProperty* property);

// Null unless the property is a set or a map.
const FScriptSetLayout* set_layout_of(const FProperty* property);

// The element of a set or map that has this key, found through its hash; null if there is none.
Bytes find_element(const FProperty* container, void* value, const void* key);

const PropertySlot* property_vtable(Kind kind);
Kind kind_of(const FProperty* property);

// Bytes per character of a soft path's sub-path, which a dump may change.
extern int soft_path_character_size;

// Drops the sparse delegate lists of an object that is being freed.
void forget_sparse_delegates(const UObject* object);

} // namespace sandbox
