// The game instance with its viewport and local players, and the actors that each map has for them.
#pragma once

#include "ue4/engine/object.hpp"

namespace sandbox {

// Null leaves the choice to the default values of the engine and the game mode.
struct GameClasses {
    UClass* controller;
    UClass* pawn;
    UClass* game_mode;
    UClass* viewport;
};
void choose_game_classes(const GameClasses& classes); // For the maps that are entered from now on.

void create_game_instance(bool is_server); // After the engine.
void shut_down_game_instance();
void enter_map();
void leave_map();

bool is_dedicated_server();
// How many RPCs such a server has sent to its clients.
std::int32_t& multicasts_sent();
UObject* game_instance();

// Those of the local players, and then those who have joined. Null once it is destroyed.
UObject* player_controller(int index = 0);
bool is_logged_in(const UObject* controller);
bool is_local_controller(const UObject* controller);

// Each returns the new controller, or null. An id of -1 takes the first that is free.
UObject* create_local_player(int controller_id, bool spawns_controller);
UObject* join_remote_player();
void remove_player(UObject* controller, bool destroys_pawn);

} // namespace sandbox
