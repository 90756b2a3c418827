// Components, an actor's functions for them, and the base class of gameplay abilities.
#include "ue4/engine/components.hpp"

#include "ue4/content/content.hpp"
#include "ue4/engine/arguments.hpp"
#include "ue4/engine/construction.hpp"
#include "ue4/engine/exec.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/world.hpp"

namespace sandbox {
namespace {

constexpr std::uint64_t instanced = CPF_ExportObject | CPF_InstancedReference;

UObject* owner_of_actor(UObject* actor) {
    return object_member(actor, "Owner");
}

TArray<UObject*> components_by_class(UObject* actor, UClass* type) {
    TArray<UObject*> found;
    for (UObject* component : components_of(actor)) {
        if (type != nullptr && is_valid(component) && component->ClassPrivate->is_child_of(type)) {
            found.add(component);
        }
    }
    return found;
}

UObject* component_by_class(UObject* actor, UClass* type) {
    TArray<UObject*> found = components_by_class(actor, type);
    return found.Num > 0 ? found[0] : nullptr;
}

bool is_component_class(const UClass* type) {
    return type->is_child_of(require<UClass>("/Script/Engine.ActorComponent"));
}

// Components have no place here, so there is no transform to apply.
void finish_component(UObject* actor, UObject* component, bool is_manual) {
    if (!is_manual) {
        attach_to_root(actor, component);
    }
}

void exec_add_component(UObject* actor, FFrame& stack, void* result) {
    static const auto* const function = require<UFunction>("/Script/Engine.Actor:AddComponentByClass");
    const Arguments arguments(function, stack);
    UClass* type = *at<UClass*>(arguments[0].address, 0);
    UObject* component = can_instantiate(type) && is_component_class(type) ? NewObject(actor, type) : nullptr;
    if (*arguments[3].address == 0) {
        finish_component(actor, component, *arguments[1].address != 0);
    }
    *static_cast<UObject**>(result) = component;
}

void exec_finish_component(UObject* actor, FFrame& stack, void* /*result*/) {
    static const auto* const function = require<UFunction>("/Script/Engine.Actor:FinishAddComponent");
    const Arguments arguments(function, stack);
    finish_component(actor, *at<UObject*>(arguments[0].address, 0), *arguments[1].address != 0);
}

void end_ability(UObject* ability) {
    bool was_cancelled = false;
    if (UFunction* event = find_function(ability->ClassPrivate, make_name("K2_OnEndAbility"))) {
        ability->ProcessEvent(event, &was_cancelled);
    }
}

void declare_component_function(Declarer& declare, std::string_view name, std::uint32_t flags,
                                std::string_view signature, Code exec) {
    auto& parameters = declare.function(name, flags | exported, signature, exec).properties;
    parameters.front().flags |= CPF_UObjectWrapper;
    parameters.back().flags |=
        parameters.back().kind == Kind::Array ? CPF_ExportObject | CPF_ContainsInstancedReference : instanced;
}

} // namespace

void declare_actor_components(Declarer& declare) {
    declare.member("SceneComponent* RootComponent", by_generation(312, 440),
                   CPF_BlueprintVisible | CPF_BlueprintReadOnly | instanced | object_ptr | CPF_Protected |
                       CPF_NativeAccessSpecifierProtected);
    declare.function("GetOwner", pure_getter, "-> Actor*", exec_method<owner_of_actor>());
    declare_component_function(declare, "GetComponentByClass", pure_getter,
                               "Class<ActorComponent> ComponentClass -> ActorComponent*",
                               exec_method<component_by_class>());
    declare_component_function(declare, "K2_GetComponentsByClass", pure_getter,
                               "Class<ActorComponent> ComponentClass -> Array<ActorComponent*>",
                               exec_method<components_by_class>());
    if constexpr (stock::engine.at_least(4, 26)) {
        declare_component_function(declare, "AddComponentByClass", final_callable | FUNC_HasDefaults,
                                   "Class<ActorComponent> Class, Bool bManualAttachment, "
                                   "in Transform RelativeTransform, Bool bDeferredFinish -> ActorComponent*",
                                   erased(exec_add_component));
        declare
            .function("FinishAddComponent", final_callable | exported | FUNC_HasDefaults,
                      "ActorComponent* Component, Bool bManualAttachment, in Transform RelativeTransform",
                      erased(exec_finish_component))
            .properties[0]
            .flags |= CPF_InstancedReference;
    }
}

void declare_components(Declarer& declare) {
    declare.add_class("Interface_AssetUserData", "Interface").flags |= CLASS_Interface | CLASS_Abstract;
    Entry& base = declare.add_class("ActorComponent", "Object", by_generation(176, 184));
    base.flags |= CLASS_Abstract;
    base.code = erased(construct_component);
    declare.member("Array<Name> ComponentTags", by_generation(96, 104), visible);
    declare.member("Enum<EComponentCreationMethod,Byte> CreationMethod", by_generation(140, 177));
    declare.function("GetOwner", pure_getter, "-> Actor*", exec_method<owner_of_component>());

    Entry& scene = declare.add_class("SceneComponent", "ActorComponent", by_generation(512, 576));
    scene.cast_flags = CASTCLASS_USceneComponent;
    scene.alignment = 16;
    constexpr std::uint64_t replicated = CPF_Net | CPF_RepNotify | CPF_NativeAccessSpecifierPrivate;
    declare.member("SceneComponent* AttachParent", by_generation(192, 200),
                   replicated | instanced | object_ptr);
    declare.member("Name AttachSocketName", by_generation(200, 208), replicated);
    declare.bit_field("bHiddenInGame", by_generation(333, 417), by_generation(4, 8),
                      visible | CPF_BlueprintReadOnly | CPF_Interp);

    declare.add_class("PrimitiveComponent", "SceneComponent", by_generation(1104, 1312)).cast_flags =
        CASTCLASS_UPrimitiveComponent;
    declare.add_class("MeshComponent", "PrimitiveComponent", by_generation(1152, 1392));
    declare.add_class("StaticMeshComponent", "MeshComponent", by_generation(1248, 1552)).cast_flags =
        CASTCLASS_UStaticMeshComponent;
}

void declare_abilities(Declarer& declare) {
    constexpr std::uint32_t event = FUNC_Event | FUNC_Protected | FUNC_BlueprintEvent | exported;
    declare.package("/Script/GameplayAbilities");
    declare.add_class("GameplayAbility", "Object", by_generation(944, 936));
    declare.function("K2_ActivateAbility", event, "");
    declare.function("K2_OnEndAbility", event, "Bool bWasCancelled").essential = true;
    declare.function("K2_EndAbility", FUNC_Protected | FUNC_BlueprintCallable | exported, "",
                     exec_method<end_ability>());
}

} // namespace sandbox
