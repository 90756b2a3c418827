// The engine object, the current world and the actors.
#pragma once

#include "ue4/engine/property.hpp"

namespace sandbox {

struct FVector {
    stock::Real X;
    stock::Real Y;
    stock::Real Z;
};

constexpr float frame_seconds = 1.0F / 60;

extern UObject* GEngine;
extern UObject* GWorld;
extern bool GIsLoadingMap; // Holds back the first world frame.

enum class EEndPlayReason : std::uint8_t { Destroyed, LevelTransition };
enum class Ticking : std::uint8_t { as_its_class, never };

// A dump may lack a member, or give it another kind. Then it reads as null, and is not written.
const FProperty* member_of_kind(const UStruct* type, std::string_view name, Kind kind);
UObject* object_member(UObject* object, std::string_view name);
template <class T>
void set_member(UObject* object, std::string_view name, Kind kind, T value) {
    if (const FProperty* property = member_of_kind(object->ClassPrivate, name, kind)) {
        *at<T>(object, property->Offset_Internal) = value;
    }
}

void construct_actor(const FObjectInitializer& initializer);
void construct_game_engine(const FObjectInitializer& initializer);

// Must run before the default objects of Actor's subclasses exist, since they start as copies of its own.
void set_actor_defaults();
void set_tick_flag(UObject* actor, std::string_view name); // A member of its PrimaryActorTick.
void create_world();
void create_engine();

// Null if a dump gives Actor no such member.
TArray<FName>* actor_tags(UObject* actor);
FVector& actor_location(const UObject* actor);
FVector& actor_rotation(const UObject* actor); // Pitch, yaw and roll.

// The collector nulls the entries of destroyed actors.
TArray<UObject*>& world_actors();
UObject* begin_spawning(UClass* type, UObject* owner);
// Raises ReceiveBeginPlay, and decides whether it ticks.
void finish_spawning(UObject* actor, Ticking ticking = Ticking::as_its_class);
UObject* spawn_actor(UClass* type); // Both.
// Raises ReceiveEndPlay, and destroys it.
void end_play(UObject* actor, EEndPlayReason reason);
void destroy_actor(UObject* actor);

// Ticks every actor and the latent actions, then changes level and collects garbage if those were requested.
void run_world_frame(float delta_seconds);
void open_level(FName name); // None cancels the request.
void request_collection();

} // namespace sandbox
