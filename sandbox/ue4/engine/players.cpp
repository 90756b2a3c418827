#include "ue4/engine/players.hpp"

#include "ue4/engine/construction.hpp"
#include "ue4/engine/place.hpp"
#include "ue4/engine/screen.hpp"

#include <algorithm>

namespace sandbox {
namespace {

constexpr std::size_t max_local_players = 4;

struct Player {
    UObject* local; // Null for one who has joined over the network.
    FWeakObjectPtr controller;
};

UObject* the_game_instance;
bool runs_as_server;
Immortal<std::vector<Player>> players;
Immortal<std::vector<FWeakObjectPtr>> map_actors;
FWeakObjectPtr chosen_controller, chosen_pawn, chosen_game_mode, chosen_viewport;

UClass* engine_class(const std::string& name) {
    return require<UClass>("/Script/Engine." + name);
}

// The first that can be made and is below the engine's class: the chosen one, the default value, or that
// class.
UClass* class_for(const char* base, Place default_value, FWeakObjectPtr chosen = {}) {
    for (UClass* type : {static_cast<UClass*>(chosen.get()), default_value.type()}) {
        if (can_instantiate(type) && type->is_child_of(engine_class(base))) {
            return type;
        }
    }
    return engine_class(base);
}

UObject* spawn_for_map(UClass* type, UObject* owner = nullptr) {
    UObject* actor = begin_spawning(type, owner);
    map_actors->push_back(FWeakObjectPtr::to(actor));
    return actor;
}

// The engine's own classes have no events to raise in a tick.
void begin_play_in_map() {
    for (const FWeakObjectPtr& weak : std::vector(map_actors.value)) {
        if (UObject* actor = weak.get()) {
            const bool is_native = (actor->ClassPrivate->ClassFlags & CLASS_Native) != 0;
            finish_spawning(actor, is_native ? Ticking::never : Ticking::as_its_class);
        }
    }
}

void update_viewport() {
    const Place current = member_of(GEngine, "GameViewport");
    UClass* type =
        class_for("GameViewportClient", member_of(GEngine, "GameViewportClientClass"), chosen_viewport);
    if (current.object() == nullptr || current.object()->ClassPrivate != type) {
        if (current.object() != nullptr) {
            set_rooted(current.object(), false);
        }
        UObject* viewport = new_object(type, GEngine, {}, RF_Transient);
        set_rooted(viewport, true);
        current.set_object(viewport);
    }
    member_of(current.object(), "World").set_object(GWorld);
    member_of(current.object(), "GameInstance").set_object(the_game_instance);
}

void add_local_player(int controller_id) {
    UObject* local = NewObject(GEngine, class_for("LocalPlayer", member_of(GEngine, "LocalPlayerClass")));
    set_rooted(local, true);
    member_of(local, "ControllerId").set_integer(controller_id);
    member_of(the_game_instance, "LocalPlayers").append().set_object(local);
    players->insert(std::ranges::find(players.value, nullptr, &Player::local), {local, {}});
}

// Raises events last, since a hook may add and remove players.
FWeakObjectPtr log_in(std::size_t index) {
    UObject* local = players.value[index].local;
    const FWeakObjectPtr mode = FWeakObjectPtr::to(member_of(GWorld, "AuthorityGameMode").object());
    const auto of_mode = [&](const char* name) { return member_of(mode.get(), name); };
    UObject* controller =
        spawn_for_map(class_for("PlayerController", of_mode("PlayerControllerClass"), chosen_controller));
    UObject* state = spawn_for_map(class_for("PlayerState", of_mode("PlayerStateClass")), controller);
    UObject* pawn = spawn_for_map(class_for("Pawn", of_mode("DefaultPawnClass"), chosen_pawn), controller);
    UObject* camera = spawn_for_map(
        class_for("PlayerCameraManager", member_of(controller, "PlayerCameraManagerClass")), controller);
    const FWeakObjectPtr survivor = players.value[index].controller = FWeakObjectPtr::to(controller);
    member_of(member_of(GWorld, "GameState").object(), "PlayerArray").append().set_object(state);
    member_of(local, "PlayerController").set_object(controller);
    member_of(local, "ViewportClient").assign(member_of(GEngine, "GameViewport"));
    member_of(controller, "Player").set_object(local);
    member_of(controller, "PlayerState").set_object(state);
    member_of(controller, "Pawn").set_object(pawn);
    member_of(controller, "Character").set_object(pawn);
    member_of(controller, "PlayerCameraManager").set_object(camera);
    member_of(camera, "PCOwner").set_object(controller);
    member_of(pawn, "Controller").set_object(controller);
    member_of(pawn, "PlayerState").set_object(state);
    member_of(state, "PawnPrivate").set_object(pawn);
    if (local != nullptr) {
        raise_event(controller, "ClientRestart", pawn);
    }
    raise_event(mode.get(), "K2_PostLogin", survivor.get());
    return survivor;
}

UObject* log_in_during_play(std::size_t index) {
    const FWeakObjectPtr controller = log_in(index);
    begin_play_in_map();
    return controller.get();
}

} // namespace

void choose_game_classes(const GameClasses& classes) {
    chosen_controller = FWeakObjectPtr::to(classes.controller);
    chosen_pawn = FWeakObjectPtr::to(classes.pawn);
    chosen_game_mode = FWeakObjectPtr::to(classes.game_mode);
    chosen_viewport = FWeakObjectPtr::to(classes.viewport);
}

void create_game_instance(bool is_server) {
    runs_as_server = is_server;
    the_game_instance = NewObject(GEngine, engine_class("GameInstance"));
    set_rooted(the_game_instance, true);
    member_of(GEngine, "GameInstance").set_object(the_game_instance);
    if (!is_server) {
        add_local_player(0);
    }
}

void shut_down_game_instance() {
    raise_event(the_game_instance, "ReceiveShutdown");
}

void enter_map() {
    if (!runs_as_server) {
        update_viewport();
    }
    UObject* settings = spawn_for_map(engine_class("WorldSettings"));
    UObject* mode = spawn_for_map(class_for("GameModeBase", {}, chosen_game_mode));
    UObject* state = spawn_for_map(class_for("GameStateBase", member_of(mode, "GameStateClass")));
    for (const auto& [name, chosen] :
         {std::pair{"PlayerControllerClass", chosen_controller}, {"DefaultPawnClass", chosen_pawn}}) {
        chosen.get() != nullptr ? member_of(mode, name).set_object(chosen.get()) : void();
    }
    member_of(GWorld, "OwningGameInstance").set_object(the_game_instance);
    member_of(settings->OuterPrivate, "WorldSettings").set_object(settings);
    member_of(settings, "TimeDilation").set_number(1);
    member_of(GWorld, "AuthorityGameMode").set_object(mode);
    member_of(GWorld, "GameState").set_object(state);
    member_of(mode, "GameState").set_object(state);
    member_of(state, "AuthorityGameMode").set_object(mode);
    for (std::size_t i = 0; i < players->size(); ++i) {
        if (players.value[i].controller.get() == nullptr) {
            log_in(i);
        }
    }
    begin_play_in_map();
}

void leave_map() {
    clear_screen();
    for (const FWeakObjectPtr& actor : std::exchange(map_actors.value, {})) {
        if (actor.get() != nullptr) {
            end_play(actor.get(), EEndPlayReason::LevelTransition);
        }
    }
}

bool is_dedicated_server() {
    return runs_as_server;
}

UObject* game_instance() {
    return the_game_instance;
}

UObject* player_controller(int index) {
    return to_size(index) < players->size() ? players.value[to_size(index)].controller.get() : nullptr;
}

bool is_logged_in(const UObject* controller) {
    return std::ranges::any_of(players.value,
                               [&](const Player& player) { return player.controller.get() == controller; });
}

bool is_local_controller(const UObject* controller) {
    return std::ranges::any_of(players.value, [&](const Player& player) {
        return player.local != nullptr && player.controller.get() == controller;
    });
}

UObject* create_local_player(int controller_id, bool spawns_controller) {
    const auto is_taken = [](int id) {
        return std::ranges::any_of(players.value, [&](const Player& player) {
            return player.local != nullptr && member_of(player.local, "ControllerId").integer() == id;
        });
    };
    int id = std::max(controller_id, 0);
    while (controller_id < 0 && is_taken(id)) {
        ++id;
    }
    const auto index = to_size(
        static_cast<int>(std::ranges::find(players.value, nullptr, &Player::local) - players->begin()));
    if (runs_as_server || is_taken(id) || index == max_local_players) {
        return nullptr;
    }
    add_local_player(id);
    return spawns_controller ? log_in_during_play(index) : nullptr;
}

UObject* join_remote_player() {
    players->push_back({nullptr, {}});
    return log_in_during_play(players->size() - 1);
}

void remove_player(UObject* controller, bool destroys_pawn) {
    const auto player =
        std::ranges::find(players.value, controller, [](const Player& it) { return it.controller.get(); });
    if (controller == nullptr || player == players->end()) {
        return;
    }
    if (player->local != nullptr) {
        member_of(the_game_instance, "LocalPlayers").remove(player->local);
        set_rooted(player->local, false);
    }
    players->erase(player);
    const auto part = [&](const char* name) {
        return FWeakObjectPtr::to(member_of(controller, name).object());
    };
    member_of(member_of(GWorld, "GameState").object(), "PlayerArray").remove(part("PlayerState").get());
    member_of(part("Pawn").get(), "Controller").clear();
    member_of(part("Pawn").get(), "PlayerState").clear();
    for (const FWeakObjectPtr actor : {destroys_pawn ? part("Pawn") : FWeakObjectPtr{}, part("PlayerState"),
                                       part("PlayerCameraManager"), FWeakObjectPtr::to(controller)}) {
        if (actor.get() != nullptr) {
            destroy_actor(actor.get());
        }
    }
}

} // namespace sandbox
