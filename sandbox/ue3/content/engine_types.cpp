// The package Engine. Its natives find members by name, because a dump decides where they are.
#include "ue3/content/content.hpp"
#include "ue3/engine/states.hpp"

namespace sandbox::ue3 {
namespace {

bool set_location(UObject* self, FVector location) {
    set_member(self, "Location", Kind::Struct, location);
    return true;
}

void set_hidden(UObject* self, UBOOL hidden) {
    set_flag(self, "bHidden", hidden != 0);
}

void set_collision(UObject* self, const Optional<UBOOL>& collides, const Optional<UBOOL>& blocks,
                   const Optional<UBOOL>& ignores_encroachers) {
    for (const auto& [name, flag] : {std::pair("bCollideActors", collides), std::pair("bBlockActors", blocks),
                                     std::pair("bIgnoreEncroachers", ignores_encroachers)}) {
        if (flag.given) {
            set_flag(self, name, flag.value != 0);
        }
    }
}

void start_timer(UObject* self, float rate, const Optional<UBOOL>& loops, const Optional<FName>& function,
                 const Optional<UObject*>& target) {
    set_timer(self, rate, loops.value != 0, function.otherwise(name_of(Probe::Timer)),
              target.value != nullptr ? target.value : self);
}

void clear_timer(UObject* self, const Optional<FName>& function, const Optional<UObject*>& target) {
    start_timer(self, 0, {}, function, target);
}

// By reflection, because games add parameters.
void spawn(const UFunction* function, UObject* context, FFrame& stack, void* result) {
    const Arguments arguments(function, stack);
    UObject* actor = place_actor(arguments.get<UClass*>("SpawnClass", Kind::Class, nullptr),
                                 arguments.get<UObject*>("ActorTemplate", Kind::Object, nullptr));
    if (actor != nullptr) {
        const auto* here = member_of<FVector>(context, "Location", Kind::Struct);
        set_location(actor,
                     arguments.get("SpawnLocation", Kind::Struct, here != nullptr ? *here : FVector{}));
        set_member(actor, "Rotation", Kind::Struct, arguments.get("SpawnRotation", Kind::Struct, FRotator{}));
        set_member(actor, "Owner", Kind::Object,
                   arguments.get<UObject*>("SpawnOwner", Kind::Object, nullptr));
        set_member(actor, "Tag", Kind::Name, arguments.get("SpawnTag", Kind::Name, FName{}));
        raise_event(actor, find_function(actor, name_of(Probe::PostBeginPlay)));
    }
    if (const UProperty* returned = return_property(function);
        returned != nullptr && returned->kind() == Kind::Object) {
        *static_cast<UObject**>(result) = actor;
    }
}

void exec_all_actors(UObject* /*context*/, FFrame& stack, void* /*result*/) {
    const auto* type = stack.evaluate<const UClass*>();
    exec_detail::Parameter<UObject*&> variable(stack);
    const auto* interface = stack.evaluate<const UClass*>();
    stack.finish_parameters();
    std::size_t next = 0;
    iterate(stack, [&] {
        UObject*& actor = variable.get();
        while (next < world_actors().size()) {
            actor = world_actors()[next++];
            if (actor != nullptr && !actor->flagged(RF_PendingKill) &&
                (type == nullptr || actor->is_a(type)) &&
                (interface == nullptr || interface_address(actor, interface) != nullptr)) {
                return true;
            }
        }
        actor = nullptr;
        return false;
    });
}

FString console_command(const FString& command, const Optional<UBOOL>& /*write_to_log*/) {
    const std::u16string_view text = command.view();
    if (equal_ignoring_case(text.substr(0, 5), u"echo ")) {
        return FString(text.substr(5));
    }
    if (equal_ignoring_case(text.substr(0, 5), u"open ")) {
        open_level(make_name(text.substr(5)));
    } else if (equal_ignoring_case(text, u"obj gc")) {
        request_collection();
    } else {
        return FString(u"Command not recognized: " + std::u16string(text));
    }
    return {};
}

UObject* current_world_info() {
    return GWorldInfo;
}

FString map_name(UObject* self, const Optional<UBOOL>& /*include_prefix*/) {
    while (self->Outer != nullptr) {
        self = self->Outer;
    }
    return FString(to_text(self->Name));
}

constexpr const char* console_signature = "Str Command, optional Bool bWriteToLog -> Str";

void declare_actor(Declarer& declare) {
    declare.add_class("Actor", "Object").code = erased(construct_actor);
    declare.add_enum("EPhysics", "PHYS_None PHYS_Walking PHYS_Falling PHYS_Swimming PHYS_Flying "
                                 "PHYS_Rotating PHYS_Projectile PHYS_Interpolating PHYS_Spider PHYS_Ladder "
                                 "PHYS_RigidBody PHYS_SoftBody PHYS_NavMeshWalking PHYS_Unused PHYS_Custom");
    declare.add_enum("ENetRole", "ROLE_None ROLE_SimulatedProxy ROLE_AutonomousProxy ROLE_Authority");
    declare.add_constant("MINFLOORZ", "0.7");
    declare.member("Array<ActorComponent*> Components", CPF_Const);
    declare.members("Vector Location, Rotator Rotation, Float DrawScale", CPF_Edit | CPF_Const | CPF_Net);
    declare.members("Float CustomTimeDilation, Byte<EPhysics> Physics, Byte<ENetRole> Role, Actor* Owner");
    declare.members("Bool bStatic, Bool bHidden, Bool bNoDelete, Bool bDeleteMe", CPF_Const);
    declare.member("Bool bIgnoreEncroachers", CPF_Const).bit_mask = 0x1000;
    declare.member("Bool bCanBeDamaged").bit_mask = 0x800000;
    declare.member("Bool bTearOff", CPF_Net).bit_mask = 0x40000000;
    declare.members("Bool bCollideActors, Bool bBlockActors, Pawn* Instigator", CPF_Net);
    declare.member("WorldInfo* WorldInfo", CPF_Const | CPF_Transient);
    declare.members(
        "Float LifeSpan, Name Tag, Array<Actor*> Attached, PrimitiveComponent* CollisionComponent");

    declare.function("Touch", event,
                     "Actor* Other, PrimitiveComponent* OtherComp, Vector HitLocation, Vector HitNormal");
    declare.function("Tick", event, "Float DeltaTime");
    for (const char* name : {"Timer", "Destroyed", "PostBeginPlay"}) {
        declare.function(name, event, "");
    }
    declare.function("GetHumanReadableName", scripted | FUNC_Simulated, "-> Str");
    declare.function("SetLocation", final_native, "Vector NewLocation -> Bool", exec_method<set_location>(),
                     267);
    declare.function("SetHidden", final_native, "Bool bNewHidden", exec_method<set_hidden>());
    declare.function(
        "SetCollision", final_native,
        "optional Bool bNewColActors, optional Bool bNewBlockActors, optional Bool bNewIgnoreEncroachers",
        exec_method<set_collision>(), 262);
    declare.function("SetTimer", final_native,
                     "Float InRate, optional Bool inbLoop, optional Name inTimerFunc, optional Object* inObj",
                     exec_method<start_timer>(), 280);
    declare.function("ClearTimer", final_native, "optional Name inTimerFunc, optional Object* inObj",
                     exec_method<clear_timer>());
    declare.function("Spawn", final_native,
                     "Class<Actor> SpawnClass, optional Actor* SpawnOwner, optional Name SpawnTag, optional "
                     "Vector SpawnLocation, optional Rotator SpawnRotation, optional Actor* ActorTemplate, "
                     "optional Bool bNoCollisionFail -> coerce Actor*");
    declare.function("Destroy", final_native, "-> Bool", exec_method<destroy_actor>(), 279);
    declare.function("Sleep", final_native | FUNC_Latent, "Float Seconds", erased(exec_sleep), 256)
        .essential = true;
    declare
        .function("AllActors", final_native | FUNC_Iterator,
                  "Class<Actor> BaseClass, out Actor* Actor, optional Class<Interface> InterfaceClass",
                  erased(exec_all_actors), 304)
        .essential = true;
    declare.function("ConsoleCommand", FUNC_Public, console_signature, exec_static<console_command>());
}

void declare_other_actors(Declarer& declare) {
    declare.add_class("Info", "Actor");
    declare.add_class("ZoneInfo", "Info");
    declare.add_class("WorldInfo", "ZoneInfo");
    declare.members(
        "Float TimeDilation, Float TimeSeconds, Float RealTimeSeconds, Float DeltaSeconds, Byte NetMode",
        CPF_Transient);
    declare.function("GetWorldInfo", static_native, "-> WorldInfo*", exec_static<current_world_info>());
    declare.function("GetMapName", final_native, "optional Bool bIncludePrefix -> Str",
                     exec_method<map_name>());
    declare.add_class("GameInfo", "Info");
    declare.function("PreExit", event | FUNC_Defined, "");
    declare.add_class("ReplicationInfo", "Info");
    declare.add_class("PlayerReplicationInfo", "ReplicationInfo");
    declare.member("Str PlayerName", CPF_Net);
    declare.add_class("Pawn", "Actor");
    declare.members("Controller* Controller, Int Health, PlayerReplicationInfo* PlayerReplicationInfo",
                    CPF_Net);
    declare.add_class("Controller", "Actor");
    declare.members("Pawn* Pawn, PlayerReplicationInfo* PlayerReplicationInfo", CPF_Net);
    declare.function("GetHumanReadableName", scripted | FUNC_Simulated, "-> Str");
    declare.add_class("PlayerController", "Controller");
    declare.member("Player* Player", CPF_Const);
    declare.function("ConsoleCommand", FUNC_Public, console_signature, exec_static<console_command>());
}

// A dump's function keeps its empty body unless it is script and starts with such a variable.
template <class Write>
void write_if_it_fits(std::string_view path, std::string_view variable, Kind kind, Write write) {
    const auto* function = require<UFunction>(path);
    if (function->has(FUNC_Defined) && !function->has(FUNC_Native) && function->NumParms == 1 &&
        find_property(function, variable, kind) == function->PropertyLink) {
        write_script(path, write);
    }
}

} // namespace

void declare_engine(Declarer& declare) {
    declare.package("Engine");
    declare_actor(declare);
    declare_other_actors(declare);
    declare.add_class("ActorComponent", "Component");
    declare.member("Actor* Owner", CPF_Const | CPF_Transient);
    declare.add_class("PrimitiveComponent", "ActorComponent");
    declare.add_class("World", "Object");
    declare.add_class("LevelBase", "Object");
    declare.add_class("Level", "LevelBase");
    declare.add_class("Canvas", "Object");
    declare.members("Float ClipX, Float ClipY, Int SizeX, Int SizeY");
    declare.add_class("Player", "Object");
    declare.member("PlayerController* Actor", CPF_Const | CPF_Transient);
    declare.add_class("LocalPlayer", "Player");
    declare.member("GameViewportClient* ViewportClient");
    declare.add_class("Engine", "Subsystem");
    declare.members("Array<LocalPlayer*> GamePlayers, GameViewportClient* GameViewport");
    declare.function("GetCurrentWorldInfo", static_native, "-> WorldInfo*",
                     exec_static<current_world_info>());
    declare.add_class("GameEngine", "Engine").code = erased(construct_game_engine);
    declare.add_class("ScriptViewportClient", "Object");
    declare.add_class("GameViewportClient", "ScriptViewportClient");
    declare.function("Tick", event, "Float DeltaTime");
    declare.function("PostRender", event | FUNC_Defined, "Canvas* Canvas");
    declare.function("DrawTransition", scripted, "Canvas* Canvas");
}

void finish_engine() {
    set_actor_defaults();
    give_body("Engine.Actor.Spawn", spawn);
    write_if_it_fits("Engine.GameViewportClient.PostRender", "Canvas", Kind::Object,
                     [](ScriptWriter& script) {
                         if (require<UFunction>("Engine.GameViewportClient.DrawTransition")->NumParms == 1) {
                             script.statement(script.call("DrawTransition", {script["Canvas"]}));
                         }
                     });
    write_if_it_fits("Engine.Actor.GetHumanReadableName", "ReturnValue", Kind::Str, [](ScriptWriter& script) {
        script.return_value(cast(CST_NameToString, script["Name"]));
    });
    write_if_it_fits(
        "Engine.Controller.GetHumanReadableName", "ReturnValue", Kind::Str, [](ScriptWriter& script) {
            const UProperty* info =
                find_property(require<UClass>("Engine.Controller"), "PlayerReplicationInfo", Kind::Object);
            const UProperty* name =
                find_property(require<UClass>("Engine.PlayerReplicationInfo"), "PlayerName", Kind::Str);
            if (info != nullptr && name != nullptr) {
                const int without_info = script.jump_unless(cast(CST_ObjectToBool, variable(info)));
                script.return_value(in_context(variable(info), name, variable(name)));
                script.land(without_info);
            }
            script.return_value(cast(CST_NameToString, script["Name"]));
        });
}

} // namespace sandbox::ue3
