// Field classes, and the life of a property object.
#include "engine/reflection.hpp"

namespace sandbox {
namespace {

// They lie in the image, as the engine's do. The Opaque entry is the abstract class "Property".
FFieldClass kind_classes[kind_count];
FFieldClass root_class;
FFieldClass numeric_class;
FFieldClass object_base_class;
Immortal<TArray<FFieldClass*>> opaque_classes;

FFieldClass& class_of(Kind kind) {
    return kind_classes[static_cast<std::size_t>(kind)];
}

std::size_t object_size(const FFieldClass& type) {
    const auto is_a = [&](std::uint64_t flags) { return (type.CastFlags & flags) != 0; };
    return is_a(CASTCLASS_FMapProperty)   ? sizeof(FMapProperty)
           : is_a(CASTCLASS_FSetProperty) ? sizeof(FSetProperty)
                                          : sizeof(FClassProperty);
}

FField* construct(Kind kind, const FFieldVariant& owner, const FName& name, std::uint32_t flags) {
    auto* property = static_cast<FProperty*>(FMemory::MallocZeroed(object_size(class_of(kind))));
    property->vptr = property_vtable(kind);
    property->ClassPrivate = &class_of(kind);
    property->Owner = owner;
    property->NamePrivate = name;
    property->FlagsPrivate = flags;
    property->ArrayDim = 1;
    property->ElementSize = info(kind).size;
    return property;
}

template <std::size_t... Index>
void set_constructors(std::index_sequence<Index...> /*kinds*/) {
    ((kind_classes[Index].ConstructFn =
          [](const FFieldVariant& owner, const FName& name, std::uint32_t flags) {
              return construct(static_cast<Kind>(Index), owner, name, flags);
          }),
     ...);
}

void define_class(FFieldClass& type, FName name, std::uint64_t id, FFieldClass* super) {
    type.Name = name;
    type.Id = id;
    type.CastFlags = id | (super != nullptr ? super->CastFlags : 0);
    type.SuperClass = super;
}

FFieldClass& super_of(Kind kind) {
    switch (kind) {
    case Kind::Object:
    case Kind::WeakObject:
    case Kind::LazyObject:
    case Kind::SoftObject:
        return object_base_class;
    case Kind::Class:
        return class_of(Kind::Object);
    case Kind::SoftClass:
        return class_of(Kind::SoftObject);
    case Kind::MulticastInlineDelegate:
    case Kind::MulticastSparseDelegate:
        return class_of(Kind::MulticastDelegate);
    default:
        return kind <= Kind::Double ? numeric_class : class_of(Kind::Opaque);
    }
}

void define_classes() {
    FFieldClass& property = class_of(Kind::Opaque);
    define_class(root_class, make_name("Field"), CASTCLASS_UField, nullptr);
    define_class(property, make_name("Property"), CASTCLASS_FProperty, &root_class);
    define_class(numeric_class, make_name("NumericProperty"), CASTCLASS_FNumericProperty, &property);
    define_class(object_base_class, make_name("ObjectPropertyBase"), CASTCLASS_FObjectPropertyBase,
                 &property);
    for (std::size_t i = 0; i + 1 < kind_count; ++i) {
        FString name;
        name.append_latin1(kind_table[i].name);
        name.append(u"Property");
        define_class(kind_classes[i], make_name(name.view()), bit(kind_table[i].cast_bit),
                     &super_of(static_cast<Kind>(i)));
    }
    set_constructors(std::make_index_sequence<kind_count>());
}

FFieldClass* opaque_class(FName name) {
    for (FFieldClass* type : opaque_classes.value) {
        if (type->Name == name) {
            return type;
        }
    }
    auto* type = static_cast<FFieldClass*>(FMemory::MallocZeroed(sizeof(FFieldClass)));
    define_class(*type, name, 0, &class_of(Kind::Opaque));
    opaque_classes->add(type);
    return type;
}

} // namespace

FFieldClass* base_property_class() {
    if (root_class.Id == 0) {
        define_classes();
    }
    return &class_of(Kind::Opaque);
}

// Unknown kinds have classes of their own, outside the table.
Kind kind_of(const FProperty* property) {
    const std::size_t offset =
        reinterpret_cast<std::size_t>(property->ClassPrivate) - reinterpret_cast<std::size_t>(kind_classes);
    return offset < sizeof kind_classes ? static_cast<Kind>(offset / sizeof(FFieldClass)) : Kind::Opaque;
}

FProperty* new_property(Kind kind, FFieldVariant owner, FName name, FName opaque_type) {
    base_property_class();
    FField* field = class_of(kind).ConstructFn(owner, name, RF_Public);
    if (kind == Kind::Opaque) {
        field->ClassPrivate = opaque_class(opaque_type);
    }
    return static_cast<FProperty*>(field);
}

FProperty* clone_property(const FProperty* original, FFieldVariant owner) {
    const std::size_t size = object_size(*original->ClassPrivate);
    auto* copy = static_cast<FProperty*>(std::memcpy(FMemory::Malloc(size), original, size));
    copy->Owner = owner;
    copy->Next = nullptr;
    for (FProperty*& inner : inner_properties(copy)) {
        inner = clone_property(inner, FFieldVariant::of(copy, false));
    }
    return copy;
}

void delete_property(FProperty* property) {
    for (FProperty* inner : inner_properties(property)) {
        delete_property(inner);
    }
    FMemory::Free(property);
}

InnerProperties inner_properties(const FProperty* property) {
    if (property->is_a(CASTCLASS_FArrayProperty)) {
        return {at<FProperty*>(property, offsetof(FArrayProperty, Inner)), 1};
    }
    // In the other kinds they come first.
    const bool has_one =
        property->is_a(CASTCLASS_FSetProperty | CASTCLASS_FEnumProperty | CASTCLASS_FOptionalProperty);
    return {at<FProperty*>(property, sizeof(FProperty)),
            property->is_a(CASTCLASS_FMapProperty) ? 2 : int{has_one}};
}

const FScriptSetLayout* set_layout_of(const FProperty* property) {
    if (property->is_a(CASTCLASS_FMapProperty)) {
        return &static_cast<const FMapProperty*>(property)->SetLayout;
    }
    return property->is_a(CASTCLASS_FSetProperty) ? &static_cast<const FSetProperty*>(property)->SetLayout
                                                  : nullptr;
}

} // namespace sandbox
