// Field classes, and the life of a property object.
#include "ue4/engine/property_classes.hpp"
#include "ue4/engine/reflection.hpp"

namespace sandbox {
namespace {

// They lie in the image, as the engine's do. The Opaque entry is the abstract class "Property".
FFieldClass kind_classes[kind_count];
FFieldClass root_class;
FFieldClass numeric_class;
FFieldClass object_base_class;
FFieldClass own_classes[16]; // For the first unknown kinds.
Immortal<TArray<FFieldClass*>> opaque_classes;

FFieldClass& class_of(Kind kind) {
    return kind_classes[static_cast<std::size_t>(kind)];
}

FField* construct(Kind kind, const FFieldVariant& owner, const FName& name, std::uint32_t flags) {
    auto* field =
        static_cast<FField*>(FMemory::MallocZeroed(std::max(property_size(kind), sizeof(FClassProperty))));
    field->vptr = property_vtable(kind);
    field->ClassPrivate = &class_of(kind);
    field->Owner = owner;
    field->NamePrivate = name;
    field->FlagsPrivate = flags;
    auto* property = reinterpret_cast<FProperty*>(field);
    property->ArrayDim = 1;
    property->ElementSize = kind == Kind::Name       ? int{sizeof(FName)}
                            : kind == Kind::Delegate ? int{sizeof(FScriptDelegate)}
                                                     : info(kind).size;
    return field;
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

// A kind's super comes before it in the table.
FFieldClass& super_of(Kind kind) {
    const FName name = make_name(super_name(kind));
    for (FFieldClass& type : kind_classes) {
        if (type.Name == name) {
            return type;
        }
    }
    return name == numeric_class.Name ? numeric_class : object_base_class;
}

void define_classes() {
    FFieldClass& property = class_of(Kind::Opaque);
    define_class(root_class, make_name("Field"), CASTCLASS_UField, nullptr);
    define_class(property, make_name("Property"), CASTCLASS_FProperty, &root_class);
    define_class(numeric_class, make_name("NumericProperty"), CASTCLASS_FNumericProperty, &property);
    define_class(object_base_class, make_name("ObjectPropertyBase"), CASTCLASS_FObjectPropertyBase,
                 &property);
    for (std::size_t i = 0; i + 1 < kind_count; ++i) {
        if (!stock::has_kind(static_cast<Kind>(i))) {
            continue;
        }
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
    auto* type = to_size(opaque_classes->Num) < std::size(own_classes)
                     ? &own_classes[opaque_classes->Num]
                     : static_cast<FFieldClass*>(FMemory::MallocZeroed(sizeof(FFieldClass)));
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
    if constexpr (stock::properties_are_objects) {
        return kind_of_property_object(property);
    }
    const std::size_t offset =
        reinterpret_cast<std::size_t>(property->ClassPrivate) - reinterpret_cast<std::size_t>(kind_classes);
    return offset < sizeof kind_classes ? static_cast<Kind>(offset / sizeof(FFieldClass)) : Kind::Opaque;
}

FProperty* new_property(Kind kind, FFieldVariant owner, FName name, FName opaque_type) {
    if constexpr (stock::properties_are_objects) {
        return new_property_object(kind, at<UObject>(owner.pointer(), 0), name);
    }
    base_property_class();
    FField* field = class_of(kind).ConstructFn(owner, name, RF_Public | RF_MarkAsNative | RF_Transient);
    if (kind == Kind::Opaque) {
        field->ClassPrivate = opaque_class(opaque_type);
    }
    return reinterpret_cast<FProperty*>(field);
}

FProperty* clone_property(const FProperty* original, FFieldVariant owner) {
    constexpr std::size_t head = offsetof(FProperty, ArrayDim);
    const Kind kind = kind_of(original);
    const FName type_name = stock::properties_are_objects
                                ? FName{}
                                : reinterpret_cast<const FField*>(original)->ClassPrivate->Name;
    FProperty* copy = new_property(kind, owner, original->NamePrivate, type_name);
    std::memcpy(at(copy, head), at(original, head), property_size(kind) - head);
    for (FProperty*& inner : inner_properties(copy)) {
        inner = clone_property(inner, FFieldVariant::of(copy, false));
    }
    return copy;
}

// Last first, so that the next ones get the same slots and addresses in the same order.
void delete_properties(FProperty* first) {
    if (first == nullptr) {
        return;
    }
    delete_properties(first->next());
    const InnerProperties inner = inner_properties(first);
    for (int i = inner.count - 1; i >= 0; --i) {
        delete_properties(inner.first[i]);
    }
    if constexpr (stock::properties_are_objects) {
        delete_property_object(first);
    } else {
        FMemory::Free(first);
    }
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
