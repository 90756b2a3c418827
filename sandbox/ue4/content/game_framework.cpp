// The classes that a game's own derive from, their default subobjects, cheats, and the console's settings.
#include "common/schema/unicode.hpp"
#include "ue4/content/natives.hpp"
#include "ue4/engine/assets.hpp"
#include "ue4/engine/components.hpp"
#include "ue4/engine/console.hpp"
#include "ue4/engine/players.hpp"
#include "ue4/engine/subobjects.hpp"

namespace sandbox {
namespace {

constexpr std::uint64_t part_of_actor =
    visible | CPF_BlueprintReadOnly | CPF_EditConst | CPF_ExportObject | CPF_InstancedReference | object_ptr;
constexpr std::uint64_t subclass_of = CPF_Edit | CPF_UObjectWrapper;

UClass* framework_class(const std::string& name) {
    return require<UClass>("/Script/Engine." + name);
}

void declare_pawns(Declarer& declare) {
    constexpr std::pair<const char*, const char*> components[] = {
        {"ShapeComponent", "PrimitiveComponent"},
        {"SphereComponent", "ShapeComponent"},
        {"CapsuleComponent", "ShapeComponent"},
        {"BoxComponent", "ShapeComponent"},
        {"SkinnedMeshComponent", "MeshComponent"},
        {"SkeletalMeshComponent", "SkinnedMeshComponent"},
        {"MovementComponent", "ActorComponent"},
        {"NavMovementComponent", "MovementComponent"},
        {"PawnMovementComponent", "NavMovementComponent"},
        {"FloatingPawnMovement", "PawnMovementComponent"},
        {"CharacterMovementComponent", "PawnMovementComponent"}};
    declare.reopen("Actor");
    for (const auto& [name, super] : components) {
        declare.add_class(name, super);
    }
    declare.members("Character* CharacterOwner", CPF_Transient | object_ptr);
    declare.members("Float GravityScale, Float JumpZVelocity, Float MaxWalkSpeed", visible);
    declare.add_class("DefaultPawn", "Pawn");
    declare.members("PawnMovementComponent* MovementComponent, SphereComponent* CollisionComponent, "
                    "StaticMeshComponent* MeshComponent",
                    part_of_actor);
    declare.add_class("Character", "Pawn");
    declare.members("SkeletalMeshComponent* Mesh, CharacterMovementComponent* CharacterMovement, "
                    "CapsuleComponent* CapsuleComponent",
                    part_of_actor);
}

UObject* pawn_of_outer(Call call) {
    return member_of(call.self->OuterPrivate, "Pawn").object();
}

UClass* class_to_summon(const std::string& name) {
    UObject* found = name.starts_with('/') ? load_object(name) : nullptr;
    const FName wanted = name.size() < 1000 ? make_name(name, FindName::Find) : FName{};
    for (int i = 0; found == nullptr && wanted != FName{} && i < object_table().NumElements(); ++i) {
        UObject* object = item_at(i).Object;
        found = object != nullptr && object->NamePrivate == wanted && has_cast_flag(object, CASTCLASS_UClass)
                    ? object
                    : nullptr;
    }
    return found != nullptr && has_cast_flag(found, CASTCLASS_UClass) ? static_cast<UClass*>(found) : nullptr;
}

void summon(Call call) {
    UClass* type = class_to_summon(call[0].text());
    if (can_instantiate(type) && (type->ClassCastFlags & CASTCLASS_AActor) != 0) {
        const UObject* pawn = pawn_of_outer(call);
        UObject* actor = begin_spawning(type, nullptr);
        actor_location(actor) = pawn != nullptr ? FVector(actor_location(pawn)) : FVector{};
        finish_spawning(actor);
    }
}

void declare_console_and_cheats(Declarer& declare) {
    constexpr std::uint32_t cheat = FUNC_Exec | FUNC_Public;
    declare.add_class("CheatManager", "Object", 136);
    declare_natives(
        declare,
        {
            {"God", cheat | callable, "",
             [](Call call) {
                 const Place can_be_damaged = member_of(pawn_of_outer(call), "bCanBeDamaged");
                 can_be_damaged.set_integer(can_be_damaged.flag() ? 0 : 1);
             }},
            {"Slomo", cheat | callable, "Float NewTimeDilation",
             [](Call call) {
                 const UObject* level = has_cast_flag(call.self->OuterPrivate, CASTCLASS_AActor)
                                            ? call.self->OuterPrivate->OuterPrivate
                                            : nullptr;
                 member_of(member_of(level, "WorldSettings").object(), "TimeDilation").assign(call[0]);
             }},
            {"Summon", cheat, "Str ClassName", summon},
        });
    declare.add_class("Console", "Object", by_generation(304, 352));
    declare.member("LocalPlayer* ConsoleTargetPlayer", 56, object_ptr);
    declare.member("Array<Str> HistoryBuffer", 104, CPF_Config);
    declare.add_class("InputSettings", "Object", 320);
    declare.member("Array<Key> ConsoleKeys", 304, CPF_Edit | CPF_Config);
    declare_natives(declare, {{"GetInputSettings", static_getter, "-> InputSettings*", [](Call call) {
                                   call.result.set_object(default_object(framework_class("InputSettings")));
                               }}});
    declare.reopen("Engine");
    declare.member("Class<Console> ConsoleClass", by_generation(240, 280), CPF_UObjectWrapper);
    declare.member("Class<GameViewportClient> GameViewportClientClass", by_generation(272, 320),
                   CPF_UObjectWrapper);
    declare.reopen("GameViewportClient");
    declare.member("Console* ViewportConsole", 64, object_ptr);
    declare.reopen("PlayerController");
    declare.member("PlayerCameraManager* PlayerCameraManager", by_generation(712, 864),
                   CPF_BlueprintVisible | object_ptr);
    declare.member("Class<PlayerCameraManager> PlayerCameraManagerClass", by_generation(720, 872),
                   subclass_of);
    declare.member("CheatManager* CheatManager", by_generation(840, 1040), CPF_Transient | object_ptr);
    declare.member("Class<CheatManager> CheatClass", by_generation(848, 1048), subclass_of);
    declare.reopen("LocalPlayer");
    declare.member("Int ControllerId", by_generation(184, 224), CPF_NativeAccessSpecifierPrivate);
    declare.reopen("GameModeBase");
    declare.member("Class<GameStateBase> GameStateClass", by_generation(576, 704), subclass_of);
    declare.member("Class<PlayerController> PlayerControllerClass", by_generation(584, 712), subclass_of);
    declare.member("Class<PlayerState> PlayerStateClass", by_generation(592, 720), subclass_of);
    declare.member("Class<Pawn> DefaultPawnClass", by_generation(608, 736), subclass_of);
    declare.function("K2_PostLogin", script_event | exported, "PlayerController* NewPlayer");
    declare.package("/Script/EngineSettings");
    declare.add_class("GameMapsSettings", "Object");
    declare.members("Bool bUseSplitscreen, Bool bOffsetPlayerGamepadIds", CPF_Edit | CPF_Config);
}

// Without a context there is no world to ask.
void answer(Call call, UObject* object) {
    call.result.set_object(call[0].object() != nullptr ? object : nullptr);
}

void get_all_actors(Call call) {
    const UClass* type = call[0].object() != nullptr ? call[1].type() : nullptr;
    call[2].clear();
    for (UObject* actor : world_actors()) {
        if (type != nullptr && is_valid(actor) && actor->ClassPrivate->is_child_of(type)) {
            call[2].append().set_object(actor);
        }
    }
}

void open_map(Call call) {
    if (const std::string map = call[1].text(); call[0].object() != nullptr) {
        open_level(make_name(map.substr(map.find_last_of("/.") + 1)));
    }
}

void declare_statics(Declarer& declare) {
    declare.reopen("GameplayStatics");
    declare_natives(
        declare,
        {
            {"GetGameMode", static_getter, "const Object* WorldContextObject -> GameModeBase*",
             [](Call call) { answer(call, member_of(GWorld, "AuthorityGameMode").object()); }},
            {"GetGameInstance", static_getter, "const Object* WorldContextObject -> GameInstance*",
             [](Call call) { answer(call, game_instance()); }},
            {"GetPlayerPawn", static_getter, "const Object* WorldContextObject, Int PlayerIndex -> Pawn*",
             [](Call call) {
                 answer(call, member_of(player_controller(call[1].integer()), "Pawn").object());
             }},
            {"GetPlayerCameraManager", static_getter,
             "const Object* WorldContextObject, Int PlayerIndex -> PlayerCameraManager*",
             [](Call call) {
                 answer(call,
                        member_of(player_controller(call[1].integer()), "PlayerCameraManager").object());
             }},
            {"CreatePlayer", static_callable,
             "const Object* WorldContextObject, Int ControllerId, Bool bSpawnPlayerController -> "
             "PlayerController*",
             [](Call call) {
                 call.result.set_object(call[0].object() != nullptr
                                            ? create_local_player(call[1].integer(), call[2].flag())
                                            : nullptr);
             }},
            {"RemovePlayer", static_callable, "PlayerController* Player, Bool bDestroyPawn",
             [](Call call) { remove_player(call[0].object(), call[1].flag()); }},
            {"GetAllActorsOfClass", static_callable,
             "const Object* WorldContextObject, Class<Actor> ActorClass, out Array<Actor*> OutActors",
             get_all_actors},
            {"OpenLevel", static_callable,
             "const Object* WorldContextObject, Name LevelName, Bool bAbsolute, Str Options", open_map},
            {"GetCurrentLevelName", static_callable,
             "const Object* WorldContextObject, Bool bRemovePrefixString -> Str",
             [](Call call) {
                 call.result.set_text(
                     call[0].object() != nullptr ? to_utf8(to_string(GWorld->NamePrivate).view()) : "");
             }},
        });
    declare.reopen("KismetSystemLibrary");
    declare_natives(
        declare,
        {{"IsDedicatedServer", static_getter, "const Object* WorldContextObject -> Bool", [](Call call) {
              call.result.set_integer(call[0].object() != nullptr && is_dedicated_server() ? 1 : 0);
          }}});
    declare.reopen("SandboxLibrary");
    declare_natives(declare,
                    {
                        {"SetGameClasses", static_callable,
                         "Class<PlayerController> Controller, Class<Pawn> Pawn, Class<GameModeBase> "
                         "GameMode, Class<GameViewportClient> Viewport",
                         [](Call call) {
                             choose_game_classes(
                                 {call[0].type(), call[1].type(), call[2].type(), call[3].type()});
                         }},
                        {"JoinPlayer", static_callable, "-> PlayerController*",
                         [](Call call) { call.result.set_object(join_remote_player()); }},
                        {"MulticastsSent", static_callable, "-> Int",
                         [](Call call) { call.result.set_integer(multicasts_sent()); }},
                        {"OpensConsole", static_callable, "Name Key -> Bool",
                         [](Call call) { call.result.set_integer(opens_console(call[0].name()) ? 1 : 0); }},
                    });
}

Place framework_default(const char* type, const char* member) {
    return member_of(default_object(framework_class(type)), member);
}

// Each class comes before those below it, and its root component first.
void add_engine_subobjects() {
    constexpr struct {
        const char *owner, *member, *name, *type;
    } parts[] = {{"Controller", "TransformComponent", "TransformComponent0", "SceneComponent"},
                 {"PlayerCameraManager", "TransformComponent", "TransformComponent0", "SceneComponent"},
                 {"DefaultPawn", "CollisionComponent", "CollisionComponent0", "SphereComponent"},
                 {"DefaultPawn", "MovementComponent", "MovementComponent0", "FloatingPawnMovement"},
                 {"DefaultPawn", "MeshComponent", "MeshComponent0", "StaticMeshComponent"},
                 {"Character", "CapsuleComponent", "CollisionCylinder", "CapsuleComponent"},
                 {"Character", "CharacterMovement", "CharMoveComp", "CharacterMovementComponent"},
                 {"Character", "Mesh", "CharacterMesh0", "SkeletalMeshComponent"}};
    for (const auto& [owner, member, name, type] : parts) {
        UObject* defaults = default_object(framework_class(owner));
        if (can_instantiate(framework_class(type))) {
            UObject* part = add_default_subobject(defaults, framework_class(type), make_name(name));
            member_of(defaults, member).set_object(part);
            attach_to_root(defaults, part);
        }
    }
}

} // namespace

void declare_game_framework(Declarer& declare) {
    declare_pawns(declare);
    declare_console_and_cheats(declare);
    declare_statics(declare);
}

void finish_game_framework() {
    framework_default("CharacterMovementComponent", "GravityScale").set_number(1);
    framework_default("CharacterMovementComponent", "JumpZVelocity").set_number(420);
    framework_default("CharacterMovementComponent", "MaxWalkSpeed").set_number(600);
    add_engine_subobjects();
    constexpr struct {
        const char *owner, *member, *type;
    } classes[] = {{"Engine", "ConsoleClass", "Console"},
                   {"Engine", "GameViewportClientClass", "GameViewportClient"},
                   {"PlayerController", "CheatClass", "CheatManager"},
                   {"GameModeBase", "GameStateClass", "GameStateBase"},
                   {"GameModeBase", "PlayerControllerClass", "PlayerController"},
                   {"GameModeBase", "PlayerStateClass", "PlayerState"},
                   {"GameModeBase", "DefaultPawnClass", "DefaultPawn"}};
    for (const auto& [owner, member, type] : classes) {
        framework_default(owner, member).set_object(framework_class(type));
    }
    framework_default("InputSettings", "ConsoleKeys").append()["KeyName"].set_text("Tilde");
}

} // namespace sandbox
