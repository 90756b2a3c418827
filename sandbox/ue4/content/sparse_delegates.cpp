// The signatures of the engine's sparse delegates, which dumps that are made from SDK headers lack.
#include "ue4/content/content.hpp"

#include <span>

namespace sandbox {
namespace {

struct SparseDelegate {
    std::string_view member;
    const char* signature;
    const char* parameters;
};

// Each list is in the order of the members, which take a byte each.
constexpr SparseDelegate of_actor[] = {
    {"OnTakeAnyDamage", "TakeAnyDamageSignature",
     "Actor* DamagedActor, Float Damage, const DamageType* DamageType, Controller* InstigatedBy, Actor* "
     "DamageCauser"},
    {"OnTakePointDamage", "TakePointDamageSignature",
     "Actor* DamagedActor, Float Damage, Controller* InstigatedBy, Vector HitLocation, PrimitiveComponent* "
     "FHitComponent, "
     "Name BoneName, Vector ShotFromDirection, const DamageType* DamageType, Actor* DamageCauser"},
    {"OnTakeRadialDamage", "TakeRadialDamageSignature",
     stock::engine.at_least(5, 1) ? "Actor* DamagedActor, Float Damage, const DamageType* DamageType, Vector "
                                    "Origin, in HitResult HitInfo, "
                                    "Controller* InstigatedBy, Actor* DamageCauser"
                                  : "Actor* DamagedActor, Float Damage, const DamageType* DamageType, Vector "
                                    "Origin, HitResult HitInfo, "
                                    "Controller* InstigatedBy, Actor* DamageCauser"},
    {"OnActorBeginOverlap", "ActorBeginOverlapSignature", "Actor* OverlappedActor, Actor* OtherActor"},
    {"OnActorEndOverlap", "ActorEndOverlapSignature", "Actor* OverlappedActor, Actor* OtherActor"},
    {"OnBeginCursorOver", "ActorBeginCursorOverSignature", "Actor* TouchedActor"},
    {"OnEndCursorOver", "ActorEndCursorOverSignature", "Actor* TouchedActor"},
    {"OnClicked", "ActorOnClickedSignature", "Actor* TouchedActor, Key ButtonPressed"},
    {"OnReleased", "ActorOnReleasedSignature", "Actor* TouchedActor, Key ButtonReleased"},
    {"OnInputTouchBegin", "ActorOnInputTouchBeginSignature",
     "Byte<ETouchIndex> FingerIndex, Actor* TouchedActor"},
    {"OnInputTouchEnd", "ActorOnInputTouchEndSignature",
     "Byte<ETouchIndex> FingerIndex, Actor* TouchedActor"},
    {"OnInputTouchEnter", "ActorBeginTouchOverSignature",
     "Byte<ETouchIndex> FingerIndex, Actor* TouchedActor"},
    {"OnInputTouchLeave", "ActorEndTouchOverSignature", "Byte<ETouchIndex> FingerIndex, Actor* TouchedActor"},
    {"OnActorHit", "ActorHitSignature",
     "Actor* SelfActor, Actor* OtherActor, Vector NormalImpulse, in HitResult Hit"},
    {"OnDestroyed", "ActorDestroyedSignature", "Actor* DestroyedActor"},
    {"OnEndPlay", "ActorEndPlaySignature", "Actor* Actor, Enum<EEndPlayReason,Byte> EndPlayReason"}};

constexpr const char* component_touch = "Byte<ETouchIndex> FingerIndex, PrimitiveComponent* TouchedComponent";
constexpr SparseDelegate of_primitive[] = {
    {"OnComponentHit", "ComponentHitSignature",
     "PrimitiveComponent* HitComponent, Actor* OtherActor, PrimitiveComponent* OtherComp, Vector "
     "NormalImpulse, in HitResult Hit"},
    {"OnComponentBeginOverlap", "ComponentBeginOverlapSignature",
     "PrimitiveComponent* OverlappedComponent, Actor* OtherActor, PrimitiveComponent* OtherComp, Int "
     "OtherBodyIndex, "
     "Bool bFromSweep, in HitResult SweepResult"},
    {"OnComponentEndOverlap", "ComponentEndOverlapSignature",
     "PrimitiveComponent* OverlappedComponent, Actor* OtherActor, PrimitiveComponent* OtherComp, Int "
     "OtherBodyIndex"},
    {"OnComponentWake", "ComponentWakeSignature", "PrimitiveComponent* WakingComponent, Name BoneName"},
    {"OnComponentSleep", "ComponentSleepSignature", "PrimitiveComponent* SleepingComponent, Name BoneName"},
    {"OnComponentPhysicsStateChanged", "ComponentPhysicsStateChanged",
     "PrimitiveComponent* ChangedComponent, Enum<EComponentPhysicsStateChange,Byte> StateChange"},
    {"OnBeginCursorOver", "ComponentBeginCursorOverSignature", "PrimitiveComponent* TouchedComponent"},
    {"OnEndCursorOver", "ComponentEndCursorOverSignature", "PrimitiveComponent* TouchedComponent"},
    {"OnClicked", "ComponentOnClickedSignature", "PrimitiveComponent* TouchedComponent, Key ButtonPressed"},
    {"OnReleased", "ComponentOnReleasedSignature",
     "PrimitiveComponent* TouchedComponent, Key ButtonReleased"},
    {"OnInputTouchBegin", "ComponentOnInputTouchBeginSignature", component_touch},
    {"OnInputTouchEnd", "ComponentOnInputTouchEndSignature", component_touch},
    {"OnInputTouchEnter", "ComponentBeginTouchOverSignature", component_touch},
    {"OnInputTouchLeave", "ComponentEndTouchOverSignature", component_touch}};

constexpr SparseDelegate of_component[] = {
    {"OnComponentActivated", "ActorComponentActivatedSignature", "ActorComponent* Component, Bool bReset"},
    {"OnComponentDeactivated", "ActorComponentDeactivateSignature", "ActorComponent* Component"}};

constexpr SparseDelegate of_scene[] = {
    {"PhysicsVolumeChangedDelegate", "PhysicsVolumeChanged", "PhysicsVolume* NewVolume"}};

constexpr SparseDelegate of_pawn[] = {{"ReceiveControllerChangedDelegate", "PawnControllerChangedSignature",
                                       "Pawn* Pawn, Controller* OldController, Controller* NewController"},
                                      {"ReceiveRestartedDelegate", "PawnRestartedSignature", "Pawn* Pawn"}};

constexpr struct {
    const char* name;
    std::span<const SparseDelegate> delegates;
    int offset;
    int built_in; // How many of them the built-in class has as members.
} delegate_owners[] = {{"Actor", of_actor, by_generation(392, 496), 16},
                       {"PrimitiveComponent", of_primitive, by_generation(1056, 1272), 5},
                       {"ActorComponent", of_component, 0, 0},
                       {"SceneComponent", of_scene, 0, 0},
                       {"Pawn", of_pawn, 0, 0}};

std::string signature_name(const SparseDelegate& delegate) {
    return std::string(delegate.signature) + "__DelegateSignature";
}

} // namespace

void declare_sparse_delegates(Declarer& declare) {
    if (!stock::has_kind(Kind::MulticastSparseDelegate)) {
        return;
    }
    declare.reopen("DelegateFunction");
    declare.add_class("SparseDelegateFunction", "DelegateFunction");
    declare.reopen("Key");
    declare.add_counted_enum("ETouchIndex", EnumForm::Namespaced,
                             "Touch1 Touch2 Touch3 Touch4 Touch5 Touch6 Touch7 Touch8 Touch9 Touch10 "
                             "CursorPointerIndex MAX_TOUCHES ETouchIndex_MAX");
    declare.reopen("Actor");
    declare.add_counted_enum("EComponentPhysicsStateChange", EnumForm::EnumClass,
                             "Created Destroyed EComponentPhysicsStateChange_MAX");
    declare.add_class("DamageType", "Object", 64);
    declare.add_class("PhysicsVolume", "Actor");
    for (const auto& [owner, delegates, offset, built_in] : delegate_owners) {
        declare.reopen(owner);
        int index = 0;
        for (const SparseDelegate& delegate : delegates) {
            declare.delegate_signature(signature_name(delegate), FUNC_MulticastDelegate, delegate.parameters)
                .meta_class.path = "/Script/CoreUObject.SparseDelegateFunction";
            if (index < built_in) {
                declare.member("MulticastSparseDelegate " + std::string(delegate.member), offset + index++,
                               CPF_InstancedReference | CPF_BlueprintAssignable);
            }
        }
    }
}

void sign_sparse_delegates(Schema& schema) {
    for (Entry& entry : schema.entries) {
        for (PropertySpec& property : entry.properties) {
            if (property.kind != Kind::MulticastSparseDelegate || !property.target.path.empty()) {
                continue;
            }
            for (const auto& owner : delegate_owners) {
                for (const SparseDelegate& delegate : owner.delegates) {
                    if (delegate.member == property.name &&
                        entry.path == std::string("/Script/Engine.") + owner.name) {
                        property.target.path = "/Script/Engine." + signature_name(delegate);
                    }
                }
            }
        }
    }
}

} // namespace sandbox
