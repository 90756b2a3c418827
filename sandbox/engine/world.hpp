// The engine object, the current world and the actors.
#pragma once

#include "engine/object.hpp"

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

// The collector nulls the entries of destroyed actors.
TArray<UObject*>& world_actors();
UObject* begin_spawning(UClass* type, UObject* owner);
void finish_spawning(UObject* actor); // Raises ReceiveBeginPlay, and decides whether it ticks.
UObject* spawn_actor(UClass* type);   // Both.
void destroy_actor(UObject* actor);

// Ticks every actor and the latent actions, then changes level and collects garbage if those were requested.
void run_world_frame(float delta_seconds);
void open_level(FName name); // None cancels the request.
void request_collection();

} // namespace sandbox
