#include "ue4/engine/components.hpp"

#include "ue4/engine/place.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/subobjects.hpp"

#include <unordered_map>
#include <vector>

namespace sandbox {
namespace {

auto& owned_components() {
    static auto& table = *new std::unordered_map<const UObject*, std::vector<UObject*>>;
    return table;
}

// The class of the component that the member is for, if it has these flags and no component yet.
UClass* missing_component(const UObject* actor, const FProperty* member, std::uint64_t flags) {
    if ((member->PropertyFlags & flags) != flags || kind_of(member) != Kind::Object ||
        *at<UObject*>(actor, member->Offset_Internal) != nullptr ||
        find_child(actor, member->NamePrivate) != nullptr) {
        return nullptr;
    }
    auto* type = static_cast<UClass*>(struct_of(member));
    return can_instantiate(type) && type->is_child_of(require<UClass>("/Script/Engine.ActorComponent"))
               ? type
               : nullptr;
}

} // namespace

void construct_component(const FObjectInitializer& initializer) {
    construct_object(initializer);
    if (const UObject* actor = owner_of_component(initializer.Obj)) {
        owned_components()[actor].push_back(initializer.Obj);
    }
}

UObject* owner_of_component(UObject* component) {
    UObject* outer = component->OuterPrivate;
    return outer != nullptr && has_cast_flag(outer, CASTCLASS_AActor) ? outer : nullptr;
}

void attach_to_root(UObject* actor, UObject* component) {
    if (is_valid(component) && has_cast_flag(component, CASTCLASS_USceneComponent)) {
        const Place root = member_of(actor, "RootComponent");
        root.object() != nullptr ? member_of(component, "AttachParent").assign(root)
                                 : root.set_object(component);
    }
}

void add_evident_components(UObject* defaults) {
    const UClass* owner = defaults->ClassPrivate;
    const bool is_native_actor =
        has_cast_flag(defaults, CASTCLASS_AActor) && (owner->ClassFlags & CLASS_Native) != 0;
    for (const FProperty* member = is_native_actor ? first_property(owner) : nullptr; member != nullptr;
         member = member->next()) {
        if (UClass* type =
                missing_component(defaults, member, CPF_InstancedReference | CPF_Edit | CPF_EditConst)) {
            attach_to_root(defaults, *at<UObject*>(defaults, member->Offset_Internal) =
                                         add_default_subobject(defaults, type, member->NamePrivate));
        }
    }
}

// Backwards, because a class lists its root last, and its parent's variables after its own.
void add_blueprint_components(UObject* actor) {
    std::vector<const FProperty*> variables;
    for (const FProperty* member = actor->ClassPrivate->RefLink;
         member != nullptr && !is_native_member(member); member = member->NextRef) {
        if (member->has(CPF_NonTransactional) &&
            is_linked_by_engine(static_cast<const UStruct*>(member->owner()))) {
            variables.insert(variables.begin(), member);
        }
    }
    for (const FProperty* member : variables) {
        if (UClass* type = missing_component(actor, member, CPF_InstancedReference)) {
            UObject* component = new_object(type, actor, member->NamePrivate);
            *at<UObject*>(actor, member->Offset_Internal) = component;
            attach_to_root(actor, component);
        }
    }
}

void register_components(UObject* actor) {
    for (const UObject* component : components_of(actor)) {
        member_of(component, "PawnOwner").set_object(actor);
        member_of(component, "CharacterOwner").set_object(actor);
        member_of(component, "UpdatedComponent").assign(member_of(actor, "RootComponent"));
    }
}

std::span<UObject*> components_of(const UObject* actor) {
    const auto found = owned_components().find(actor);
    return found != owned_components().end() ? found->second : std::span<UObject*>();
}

void forget_components(const UObject* actor) {
    owned_components().erase(actor);
}

} // namespace sandbox
