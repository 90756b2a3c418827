#include "ue3/engine/reflection.hpp"

#include "ue3/engine/frame.hpp"

namespace sandbox::ue3 {
namespace {

template <Kind Which>
Kind constant_kind() {
    return Which;
}

template <Kind Which>
void construct_property(UObject* object) {
    static constexpr ObjectVTable vtable = [] {
        ObjectVTable table = object_virtuals();
        table[kind_slot] = {.kind = constant_kind<Which>};
        return table;
    }();
    object->vptr = vtable.slots;
}

void count_parameters(UFunction* function) {
    function->FriendlyName = function->Name;
    function->NumParms = 0;
    function->ParmsSize = 0;
    function->ReturnValueOffset = 0xFFFF;
    for (const UProperty* property = function->PropertyLink; property != nullptr && property->has(CPF_Parm);
         property = property->PropertyLinkNext) {
        ++function->NumParms;
        function->ParmsSize = static_cast<std::uint16_t>(
            std::max<int>(function->ParmsSize, property->Offset + property->size()));
        if (property->has(CPF_ReturnParm)) {
            function->ReturnValueOffset = static_cast<std::uint16_t>(property->Offset);
        }
    }
}

} // namespace

Constructor property_constructor(Kind kind) {
    return [kind]<std::size_t... Each>(std::index_sequence<Each...>) {
        Constructor constructor = construct_property<Kind::Opaque>;
        ((constructor = kinds[Each] == kind ? Constructor{construct_property<kinds[Each]>} : constructor),
         ...);
        return constructor;
    }(std::make_index_sequence<std::size(kinds)>());
}

UClass* new_class(UObject* package, std::string_view name, UClass* super) {
    auto* type = static_cast<UClass*>(
        StaticConstructObject(known.type, package, make_name(name), RF_Public | RF_Standalone));
    type->SuperField = super;
    type->PropertySize = super->PropertySize;
    type->MinAlignment = super->MinAlignment;
    type->ClassConstructor = super->ClassConstructor;
    link(type);
    return type;
}

UProperty* clone_property(const UProperty* original, UObject* outer) {
    auto* clone = static_cast<UProperty*>(
        allocate_object(original->Class->PropertySize, outer, original->Name, RF_Public));
    clone->Class = original->Class;
    clone->vptr = original->vptr;
    std::memcpy(at(clone, sizeof(UField)), at(original, sizeof(UField)),
                to_size(original->Class->PropertySize) - sizeof(UField));
    clone->PropertyLinkNext = clone->ConstructorLinkNext = nullptr;
    if (original->kind() == Kind::Array) {
        static_cast<UTargetProperty*>(clone)->Target = clone_property(target_of<UProperty>(original), clone);
    }
    return clone;
}

void add_child(UStruct* owner, UField* child) {
    UField* last = owner->Children;
    while (last != nullptr && last->Next != nullptr) {
        last = last->Next;
    }
    (last != nullptr ? last->Next : owner->Children) = child;
}

void link(UStruct* type) {
    std::vector<UProperty*> own;
    for (UField* field = type->Children; field != nullptr; field = field->Next) {
        if (field->is_a(known.property)) {
            own.push_back(static_cast<UProperty*>(field));
        }
    }
    const bool is_function = type->is_a(known.function);
    const UStruct* super = is_function ? nullptr : type->SuperField;
    type->PropertyLink = super != nullptr ? super->PropertyLink : nullptr;
    type->ConstructorLink = super != nullptr ? super->ConstructorLink : nullptr;
    for (; !own.empty(); own.pop_back()) {
        UProperty* property = own.back();
        property->PropertyLinkNext = type->PropertyLink;
        type->PropertyLink = property;
        if (owns_memory(property)) {
            property->ConstructorLinkNext = type->ConstructorLink;
            type->ConstructorLink = property;
        }
    }
    if (is_function) {
        count_parameters(static_cast<UFunction*>(type));
    }
}

const UProperty* find_property(const UStruct* type, std::string_view name) {
    const FName wanted = make_name(name, false);
    for (; type != nullptr; type = type->SuperField) {
        if (const UObject* child = find_child(type, wanted);
            child != nullptr && child->is_a(known.property)) {
            return static_cast<const UProperty*>(child);
        }
    }
    return nullptr;
}

const UProperty* find_property(const UStruct* type, std::string_view name, Kind kind) {
    const UProperty* property = find_property(type, name);
    return property != nullptr && property->kind() == kind ? property : nullptr;
}

UFunction* find_function_in(const UStruct* scope, FName name) {
    for (; scope != nullptr; scope = scope->SuperField) {
        if (UObject* child = find_child(scope, name); child != nullptr && child->Class == known.function) {
            return static_cast<UFunction*>(child);
        }
    }
    return nullptr;
}

UFunction* find_function(const UObject* object, FName name) {
    const FStateFrame* frame = object->StateFrame;
    UFunction* found = frame != nullptr && frame->StateNode != object->Class
                           ? find_function_in(frame->StateNode, name)
                           : nullptr;
    return found != nullptr ? found : find_function_in(object->Class, name);
}

const UProperty* return_property(const UFunction* function) {
    const UProperty* property = function->PropertyLink;
    while (property != nullptr && !property->has(CPF_ReturnParm)) {
        property = property->PropertyLinkNext;
    }
    return property;
}

std::vector<const UProperty*> parameters_of(const UFunction* function) {
    std::vector<const UProperty*> parameters;
    for (const UProperty* property = function->PropertyLink; property != nullptr && property->has(CPF_Parm);
         property = property->PropertyLinkNext) {
        if (!property->has(CPF_ReturnParm)) {
            parameters.push_back(property);
        }
    }
    return parameters;
}

void set_flag(UObject* object, std::string_view name, bool value) {
    if (const UProperty* flag = find_property(object->Class, name, Kind::Bool)) {
        write_bool(flag, flag->in(object), value);
    }
}

} // namespace sandbox::ue3
