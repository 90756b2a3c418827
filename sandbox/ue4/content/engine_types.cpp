// /Script/Engine: the world and its actors. Types have their real sizes, and a few of their real members.
#include "ue4/content/content.hpp"
#include "ue4/engine/exec.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/world.hpp"

namespace sandbox {
namespace {

namespace layout = stock::content;

constexpr std::uint64_t private_member = CPF_NativeAccessSpecifierPrivate;

FVector get_actor_location(UObject* actor) {
    return actor_location(actor);
}

// Written out, because the size of a HitResult is the dump's to decide. Nothing collides, so it is cleared.
void exec_set_actor_location(UObject* actor, FFrame& stack, void* result) {
    static const FProperty* const hit_result =
        first_property(require<UFunction>("/Script/Engine.Actor:K2_SetActorLocation"))->next()->next();
    FVector location{};
    std::uint32_t sweep = 0;
    std::uint32_t teleport = 0;
    stack.StepCompiledIn(&location);
    stack.StepCompiledIn(&sweep);
    step_and_discard(stack, hit_result);
    stack.StepCompiledIn(&teleport);
    stack.finish_parameters();
    actor_location(actor) = location;
    *static_cast<bool*>(result) = true;
}

bool actor_has_tag(UObject* actor, FName wanted) {
    if (const TArray<FName>* tags = wanted != FName{} ? actor_tags(actor) : nullptr) {
        for (const FName tag : *tags) {
            if (tag == wanted) {
                return true;
            }
        }
    }
    return false;
}

void add_bit(Declarer& declare, std::string_view name, int bit_number, std::uint64_t flags) {
    declare.bit_field(name, bit_number / 8, 1 << (bit_number % 8), flags);
}

void declare_tick_functions(Declarer& declare) {
    declare.add_struct("TickFunction", 40, 8, 0);
    declare.bit_field("bCanEverTick", 10, 2);
    declare.bit_field("bStartWithTickEnabled", 10, 4, CPF_Edit);
    declare.member("Float TickInterval", 12, CPF_Edit);
    // It gives up what a larger UObject takes, so that Actor's other members keep their places.
    declare.add_struct("ActorTickFunction", 88 - int{sizeof(UObject)}, 8, 0, "TickFunction");
}

void declare_actor(Declarer& declare) {
    Entry& actor = declare.add_class("Actor", "Object", layout::actor_size);
    actor.cast_flags = CASTCLASS_AActor;
    actor.code = erased(construct_actor);
    declare.member("ActorTickFunction PrimaryActorTick", sizeof(UObject), CPF_Edit);
    add_bit(declare, "bHidden", layout::actor_hidden_bit,
            visible | CPF_BlueprintReadOnly | CPF_Net | CPF_Interp | private_member);
    add_bit(declare, "bTearOff", layout::actor_tear_off_bit, CPF_Net);
    add_bit(declare, "bCanBeDamaged", layout::actor_can_be_damaged_bit,
            visible | CPF_Net | CPF_SaveGame | private_member);
    declare.member("Float InitialLifeSpan", layout::actor_initial_life_span, visible | CPF_BlueprintReadOnly);
    declare.member("Float CustomTimeDilation", layout::actor_time_dilation,
                   CPF_BlueprintVisible | CPF_AdvancedDisplay);
    declare.member("Actor* Owner", layout::actor_owner, CPF_Net | CPF_RepNotify | object_ptr);
    declare.member("Byte<ENetRole> Role", layout::actor_role, CPF_Net | private_member);
    declare_actor_components(declare);
    declare.member("Array<Name> Tags", layout::actor_tags, visible | CPF_AdvancedDisplay);

    declare.function("K2_GetActorLocation", pure_getter | FUNC_HasDefaults, "-> Vector",
                     exec_method<get_actor_location>());
    declare
        .function("K2_SetActorLocation", final_callable | exported | FUNC_HasDefaults,
                  "Vector NewLocation, Bool bSweep, out HitResult SweepHitResult, Bool bTeleport -> Bool",
                  erased(exec_set_actor_location))
        .properties[2]
        .flags |= CPF_ContainsInstancedReference;
    declare.function("ActorHasTag", pure_getter | exported, "Name Tag -> Bool", exec_method<actor_has_tag>());
    declare.function("K2_DestroyActor", callable | exported, "", exec_method<destroy_actor>());
    declare.function("ReceiveBeginPlay", FUNC_Event | FUNC_Protected | FUNC_BlueprintEvent | exported, "");
    declare
        .function("ReceiveEndPlay", FUNC_Event | FUNC_Protected | FUNC_BlueprintEvent | exported,
                  "Enum<EEndPlayReason,Byte> EndPlayReason")
        .essential = true;
    declare
        .function("ReceiveTick", FUNC_Event | FUNC_Public | FUNC_BlueprintEvent | exported,
                  "Float DeltaSeconds")
        .pinned = true;
}

void declare_pawn(Declarer& declare) {
    declare.add_class("Pawn", "Actor", layout::pawn_size).cast_flags = CASTCLASS_APawn;
    declare.bit_field("bUseControllerRotationPitch", layout::pawn_rotation_flags, 1, visible);
    declare.bit_field("bUseControllerRotationYaw", layout::pawn_rotation_flags, 2, visible);
    declare.bit_field("bUseControllerRotationRoll", layout::pawn_rotation_flags, 4, visible);
    declare.member("Enum<EAutoPossessAI,Byte> AutoPossessAI", layout::pawn_rotation_flags + 9, CPF_Edit);
    declare_pawn_members(declare);
}

void declare_hit_result(Declarer& declare) {
    constexpr int real_size = sizeof(stock::Real);
    declare.add_struct("Vector_NetQuantize", automatic, real_size, plain_struct, "Vector");
    if (stock::major >= 5) {
        declare.add_struct("ActorInstanceHandle", 32, 8, STRUCT_Native | STRUCT_NoDestructor);
        declare.member(stock::engine.at_least(5, 4) ? "WeakObject<Object> ReferenceObject"
                                                    : "WeakObject<Actor> Actor");
    }
    declare.add_struct("HitResult", layout::hit_result_size + 2 * (int{sizeof(FName)} - 8), real_size,
                       plain_struct & ~STRUCT_ZeroConstructor);
    declare.member("Int FaceIndex");
    declare.member("Float Time");
    declare.member("Float Distance");
    declare.member("Vector_NetQuantize Location");
    declare.member("Vector_NetQuantize ImpactPoint");
    declare.member("Vector_NetQuantize TraceStart", by_generation(60, 112));
    declare.member("Vector_NetQuantize TraceEnd");
    declare.member("Int Item", layout::hit_result_item);
    declare.bit_field("bBlockingHit", layout::hit_result_item + 5, 1);
    declare.bit_field("bStartPenetrating", layout::hit_result_item + 5, 2);
    declare.member(stock::major >= 5 ? "ActorInstanceHandle HitObjectHandle" : "WeakObject<Actor> Actor",
                   by_generation(104, 184));
    declare.member("Name BoneName", layout::hit_result_bone_name);
    declare.member("Name MyBoneName");
}

} // namespace

void declare_engine_types(Declarer& declare) {
    declare.package("/Script/Engine");
    declare_tick_functions(declare);
    declare_actor(declare);
    declare_pawn(declare);
    declare_hit_result(declare);
    declare.add_enum("ENetRole", EnumForm::Regular,
                     {{"ROLE_None", 0},
                      {"ROLE_SimulatedProxy", 1},
                      {"ROLE_AutonomousProxy", 2},
                      {"ROLE_Authority", 3},
                      {"ROLE_MAX", 4}});
    declare.add_enum("EEndPlayReason", EnumForm::EnumClass,
                     {{"Destroyed", 0},
                      {"LevelTransition", 1},
                      {"EndPlayInEditor", 2},
                      {"RemovedFromWorld", 3},
                      {"Quit", 4},
                      {"EEndPlayReason_MAX", 5}});
    declare.add_class("World", "Object", layout::world_size);
    declare.member("Level* PersistentLevel", 0x30, CPF_Transient | object_ptr);
    declare.member("GameModeBase* AuthorityGameMode", by_generation(280, 424), CPF_Transient | object_ptr);
    declare.member("GameStateBase* GameState", by_generation(288, 432), CPF_Transient | object_ptr);
    declare.member("GameInstance* OwningGameInstance", by_generation(384, 552), CPF_Transient | object_ptr);
    declare.add_struct("URL", 0x68, 8, 0); // Dumpers look for a level's actors behind one.
    declare.add_class("Level", "Object", layout::level_size).cast_flags = CASTCLASS_ULevel;
    declare.member("World* OwningWorld", layout::level_owning_world, CPF_Transient | object_ptr);
    declare.member("WorldSettings* WorldSettings", by_generation(600, 688), object_ptr);
    declare.add_class("Engine", "Object", layout::engine_size).flags |= CLASS_Abstract;
    declare.member("GameViewportClient* GameViewport", layout::engine_game_viewport, object_ptr);
    declare.member("Bool bIsOverridingSelectedColor", by_generation(2396, 3572), CPF_Transient);
    declare.bit_field("bEnableOnScreenDebugMessagesDisplay", by_generation(2400, 3576), 2, CPF_Transient);
    declare.add_class("GameEngine", "Engine", layout::game_engine_size).code = erased(construct_game_engine);
    declare.member("GameInstance* GameInstance", by_generation(3368, 4680), CPF_Transient | object_ptr);
    declare.add_class("ScriptViewportClient", "Object", 56);
    declare.add_class("GameViewportClient", "ScriptViewportClient", by_generation(864, 960));
    declare.member("Array<DebugDisplayProperty> DebugProperties", 72);
    declare.member("World* World", 120, object_ptr);
    declare.member("GameInstance* GameInstance", 128, object_ptr);
    declare.add_struct("LatentActionInfo", automatic, 8, STRUCT_Native | STRUCT_NoDestructor);
    declare.member("Int Linkage");
    declare.member("Int UUID");
    declare.member("Name ExecutionFunction");
    declare.member("Object* CallbackTarget", automatic, object_ptr);
    declare.add_class("BlueprintGeneratedClass", "Class", layout::generated_class_size);
    declare.add_class("BlueprintFunctionLibrary", "Object").flags |= CLASS_Abstract;
    declare.add_struct("PointerToUberGraphFrame", 8, 8,
                       plain_struct); // Development builds have 8 bytes more.
}

} // namespace sandbox
