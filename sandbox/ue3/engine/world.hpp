// The engine object, the current map, its actors and their timers, and the frame.
#pragma once

#include "ue3/engine/object.hpp"

#include <vector>

namespace sandbox::ue3 {

extern UObject* GEngine;
extern UObject* GWorldInfo;
extern bool GIsLoadingMap;
extern bool GHasBegunPlay; // Until then an actor ignores ProcessEvent.

void construct_actor(UObject* object);
void construct_game_engine(UObject* object);
void create_server_engine(); // In place of create_engine.
void set_actor_defaults();

void create_world();
void create_engine(const char* viewport_class);

// A loading frame or a world frame, and then PostRender.
void run_frame();
void run_world_frame();
void pre_exit(); // After the last frame.

void open_level(FName name); // At the end of the frame, as is the next.
void request_collection();

const std::vector<UObject*>& world_actors(); // With nulls.

// Null for a class that cannot be spawned. The first leaves raising PostBeginPlay to its caller.
UObject* place_actor(UClass* type, UObject* model);
UObject* spawn_actor(UClass* type);
bool destroy_actor(UObject* actor);

// A rate of zero or less clears it.
void set_timer(UObject* actor, float rate, bool loops, FName function, UObject* target);

void collect_garbage();
void forget_unreachable(); // For the collector, before it frees them.

} // namespace sandbox::ue3
