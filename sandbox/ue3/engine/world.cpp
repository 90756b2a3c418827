#include "ue3/engine/world.hpp"

#include "ue3/engine/reflection.hpp"
#include "ue3/engine/states.hpp"

namespace sandbox::ue3 {

UObject* GEngine = nullptr;
UObject* GWorldInfo = nullptr;
bool GIsLoadingMap = false;
bool GHasBegunPlay = false;

namespace {

constexpr float frame_seconds = 1.0F / 60;
constexpr std::uint8_t role_authority = 3;

struct Timer {
    UObject* actor; // Null once it is cleared.
    UObject* target;
    FName function;
    float rate;
    bool loops;
    float elapsed;
};

Immortal<std::vector<UObject*>> actors;
Immortal<std::vector<Timer>> timers;
UObject* viewport;
UObject* canvas;
UObject* player;
UObject* controller;
UObject* player_info;
FName next_map; // None unless a change of level is due.
bool map_loaded;
bool collection_requested;
int frames_in_progress; // A hook may run frames from inside one.
const UProperty* time_dilation;
const UProperty* world_info_member;

void actor_process_event(UObject* self, UFunction* function, void* parms, void* unused_result) {
    if (GHasBegunPlay) {
        object_process_event(self, function, parms, unused_result);
    }
}

constexpr ObjectVTable actor_vtable = [] {
    ObjectVTable table = object_virtuals();
    table[process_event_slot] = {.process_event = actor_process_event};
    return table;
}();

UObject* construct(std::string_view type, UObject* outer, std::string_view name = {},
                   std::uint64_t flags = RF_RootSet) {
    return StaticConstructObject(require<UClass>(type), outer, make_name(name), flags);
}

void respawn(UObject*& actor, std::string_view type) {
    if (actor != nullptr) {
        actor->ObjectFlags &= ~RF_RootSet;
        destroy_actor(actor);
    }
    actor = spawn_actor(require<UClass>(type));
    if (actor == nullptr) {
        fatal("cannot spawn an %s", std::string(type).c_str());
    }
    actor->ObjectFlags |= RF_RootSet;
}

void possess() {
    respawn(controller, "Engine.PlayerController");
    respawn(player_info, "Engine.PlayerReplicationInfo");
    set_member(player_info, "PlayerName", Kind::Str, FString(u"Player"));
    set_member(controller, "PlayerReplicationInfo", Kind::Object, player_info);
    set_member(controller, "Player", Kind::Object, player);
    set_member(player, "Actor", Kind::Object, controller);
}

void load_map(FName name) {
    UObject* package = find_child(nullptr, name);
    if (package == nullptr) {
        package = StaticConstructObject(known.package, nullptr, name, RF_Public);
    }
    // A world that has not been collected yet gives way, so that no two objects share a path.
    if (UObject* earlier = find_child(package, make_name("TheWorld"))) {
        static std::int32_t count = 0;
        rename_object(earlier, {make_name("TRASH_World").Index, ++count});
    }
    UObject* world = construct("Engine.World", package, "TheWorld", RF_Public);
    GWorldInfo =
        construct("Engine.WorldInfo", construct("Engine.Level", world, "PersistentLevel", 0), "WorldInfo_0");
    set_member(GWorldInfo, "WorldInfo", Kind::Object, GWorldInfo);
    set_member(GWorldInfo, "TimeDilation", Kind::Float, 1.0F);
}

void end_frame() {
    if (next_map != FName{}) {
        GWorldInfo->ObjectFlags &= ~RF_RootSet;
        load_map(std::exchange(next_map, {}));
        possess();
        collection_requested = true;
    }
    if (std::exchange(collection_requested, false)) {
        collect_garbage();
    }
    if (frames_in_progress == 0) {
        std::erase(actors.value, nullptr);
        std::erase_if(timers.value, [](const Timer& timer) { return timer.actor == nullptr; });
    }
}

void advance_clock() {
    const auto clock = [](const char* name) { return find_property(GWorldInfo->Class, name, Kind::Float); };
    static const UProperty* const totals[] = {clock("TimeSeconds"), clock("RealTimeSeconds")};
    static const UProperty* const delta = clock("DeltaSeconds");
    for (const UProperty* total : totals) {
        if (total != nullptr) {
            *at<float>(GWorldInfo, total->Offset) += frame_seconds;
        }
    }
    if (delta != nullptr) {
        *at<float>(GWorldInfo, delta->Offset) = frame_seconds;
    }
}

// By index, because a timer's function may set timers.
void advance_timers() {
    for (std::size_t i = 0, count = timers->size(); i < count; ++i) {
        Timer& timer = timers.value[i];
        timer.elapsed += frame_seconds;
        if (timer.actor != nullptr && !timer.actor->flagged(RF_PendingKill) &&
            timer.elapsed >= timer.rate - frame_seconds / 2) {
            timer.elapsed = 0;
            timer.actor = timer.loops ? timer.actor : nullptr;
            raise_event(timer.target, find_function(timer.target, timer.function));
        }
    }
}

void game_engine_tick(UObject* /*self*/, float /*delta_seconds*/) {
    static const FName post_render = make_name("PostRender");
    if (viewport != nullptr) {
        raise_event(viewport, find_function(viewport, name_of(Probe::Tick)), &frame_seconds, sizeof(float));
    }
    if (map_loaded) {
        run_world_frame();
    } else {
        // Later engines look for this option here. No source confirms that UE3 does.
        asm volatile("" : : "r"(u"causeevent="));
        map_loaded = !GIsLoadingMap;
        end_frame();
    }
    if (viewport != nullptr) {
        raise_event(viewport, find_function(viewport, post_render), static_cast<void*>(&canvas),
                    sizeof(void*));
    }
}

constexpr ObjectVTable game_engine_vtable = [] {
    ObjectVTable table = object_virtuals();
    table[tick_slot] = {.tick = game_engine_tick};
    return table;
}();

} // namespace

void construct_actor(UObject* object) {
    object->vptr = actor_vtable.slots;
}

void set_actor_defaults() {
    UObject* defaults = default_object(known.actor);
    set_member(defaults, "CustomTimeDilation", Kind::Float, 1.0F);
    set_member(defaults, "DrawScale", Kind::Float, 1.0F);
    set_member(defaults, "Role", Kind::Byte, role_authority);
    time_dilation = find_property(known.actor, "CustomTimeDilation", Kind::Float);
    world_info_member = find_property(known.actor, "WorldInfo", Kind::Object);
}

// The entry map's WorldInfo stays behind, as the first of its class.
void create_world() {
    load_map(make_name("Entry"));
    load_map(make_name("Map"));
}

void create_engine(const char* viewport_class) {
    GEngine = construct("Engine.GameEngine", GTransientPackage);
    canvas = construct("Engine.Canvas", GTransientPackage, "CanvasObject");
    player = construct("Engine.LocalPlayer", GEngine);
    if (auto* players = member_of<TArray<UObject*>>(GEngine, "GamePlayers", Kind::Array)) {
        players->add(player);
    }
    possess();
    GHasBegunPlay = true;
    viewport = construct(viewport_class, GEngine);
    set_member(GEngine, "GameViewport", Kind::Object, viewport);
    set_member(player, "ViewportClient", Kind::Object, viewport);
}

void create_server_engine() {
    constexpr std::uint8_t dedicated_server = 1;
    GEngine = construct("Engine.GameEngine", GTransientPackage);
    GHasBegunPlay = true;
    set_member(GWorldInfo, "NetMode", Kind::Byte, dedicated_server);
}

void construct_game_engine(UObject* object) {
    object->vptr = game_engine_vtable.slots;
}

void run_frame() {
    GEngine->vptr[tick_slot].tick(GEngine, frame_seconds);
}

void run_world_frame() {
    ++frames_in_progress;
    advance_clock();
    // Actors spawned during the frame first tick in the next one.
    for (std::size_t i = 0, count = actors->size(); i < count; ++i) {
        UObject* actor = actors.value[i];
        if (actor == nullptr || actor->flagged(RF_PendingKill)) {
            continue;
        }
        const float seconds =
            frame_seconds * (time_dilation != nullptr ? *at<float>(actor, time_dilation->Offset) : 1);
        raise_event(actor, find_function(actor, name_of(Probe::Tick)), &seconds, sizeof seconds);
        if (actors.value[i] != nullptr) { // A hook may have collected it.
            run_state_code(actor, seconds);
        }
    }
    advance_timers();
    --frames_in_progress;
    end_frame();
}

// A map here has no rules, so nothing has needed its GameInfo before.
void pre_exit() {
    if (UObject* game = place_actor(require<UClass>("Engine.GameInfo"), nullptr)) {
        raise_event(game, find_function(game, make_name("PreExit")));
    }
}

void open_level(FName name) {
    next_map = name;
}

void request_collection() {
    collection_requested = true;
}

const std::vector<UObject*>& world_actors() {
    return actors.value;
}

UObject* place_actor(UClass* type, UObject* model) {
    if (type == nullptr || !type->is_child_of(known.actor) || (type->ClassFlags & CLASS_Abstract) != 0 ||
        (model != nullptr && !model->is_a(type))) {
        return nullptr;
    }
    UObject* actor = StaticConstructObject(type, GWorldInfo->Outer, {}, 0, model);
    if (world_info_member != nullptr) {
        *at<UObject*>(actor, world_info_member->Offset) = GWorldInfo;
    }
    state_frame(actor);
    actors->push_back(actor);
    return actor;
}

UObject* spawn_actor(UClass* type) {
    UObject* actor = place_actor(type, nullptr);
    if (actor != nullptr) {
        raise_event(actor, find_function(actor, name_of(Probe::PostBeginPlay)));
    }
    return actor;
}

bool destroy_actor(UObject* actor) {
    if (actor->flagged(RF_ClassDefaultObject | RF_ArchetypeObject) || actor == GWorldInfo) {
        return false;
    }
    if (!actor->flagged(RF_PendingKill)) {
        raise_event(actor, find_function(actor, name_of(Probe::Destroyed)));
        set_flag(actor, "bDeleteMe", true);
        actor->ObjectFlags |= RF_PendingKill;
    }
    return true;
}

void set_timer(UObject* actor, float rate, bool loops, FName function, UObject* target) {
    for (Timer& timer : timers.value) {
        if (timer.actor == actor && timer.function == function && timer.target == target) {
            timer.actor = nullptr;
        }
    }
    if (rate > 0) {
        timers->push_back({actor, target, function, rate, loops, 0});
    }
}

void forget_unreachable() {
    for (UObject*& actor : actors.value) {
        actor = actor != nullptr && !actor->flagged(RF_Unreachable) ? actor : nullptr;
    }
    for (Timer& timer : timers.value) {
        if (timer.actor != nullptr &&
            (timer.actor->flagged(RF_Unreachable) || timer.target->flagged(RF_Unreachable))) {
            timer.actor = nullptr;
        }
    }
}

} // namespace sandbox::ue3
