#include "ue4/engine/world.hpp"

#include "ue4/engine/collector.hpp"
#include "ue4/engine/components.hpp"
#include "ue4/engine/construction.hpp"
#include "ue4/engine/delegates.hpp"
#include "ue4/engine/keys.hpp"
#include "ue4/engine/latent.hpp"
#include "ue4/engine/place.hpp"
#include "ue4/engine/players.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/timers.hpp"

#include <deque>

namespace sandbox {

UObject* GEngine = nullptr;
UObject* GWorld = nullptr;
bool GIsLoadingMap = false;

namespace {

constexpr std::uint8_t role_authority = 3;

Immortal<TArray<UObject*>> actors;
UObject* level;
FName next_map; // None unless a change of level is due.
bool actors_initialized;
bool map_loaded;
bool collection_requested;
int frames_in_progress; // A hook may run frames from inside one.
FName receive_tick;
FName user_construction_script;
FName receive_begin_play;
FName receive_end_play;
const FProperty* time_dilation;
const FProperty* tags;
const FProperty* on_end_play;
const FProperty* on_destroyed;

void actor_process_event(UObject* self, UFunction* function, void* parms) {
    if ((actors_initialized || (self->ObjectFlags & RF_ClassDefaultObject) != 0) && !GIsGarbageCollecting) {
        object_process_event(self, function, parms);
    }
}

// A world that has not been collected yet gives way, so that no two objects share a path.
void move_aside(UObject* world) {
    static std::uint32_t count = 0;
    FName name = make_name("TRASH_World");
    name.Number = ++count;
    rename_object(world, name);
}

// Kept beside the actors, by slot, because a dump leaves no bytes of an actor that are surely free.
struct ActorState {
    FVector location;
    FVector rotation;
    bool awaits_finish;
    bool is_playing;
    bool ticks;
};

ActorState& state_of(const UObject* actor) {
    static auto& states = *new std::deque<ActorState>;
    if (to_size(actor->InternalIndex) >= states.size()) {
        states.resize(to_size(actor->InternalIndex) + 1);
    }
    return states[to_size(actor->InternalIndex)];
}

// Null if a dump gives Actor no such member.
const FBoolProperty* tick_flag(UObject* actor, std::string_view name, Bytes& value) {
    const FProperty* tick = member_of_kind(actor->ClassPrivate, "PrimaryActorTick", Kind::Struct);
    const FProperty* flag = tick != nullptr ? member_of_kind(struct_of(tick), name, Kind::Bool) : nullptr;
    value = flag != nullptr ? flag->in(tick->in(actor)) : nullptr;
    return static_cast<const FBoolProperty*>(flag);
}

bool has_tick_flag(UObject* actor, std::string_view name) {
    Bytes value = nullptr;
    const FBoolProperty* flag = tick_flag(actor, name, value);
    return flag != nullptr && flag->get(value);
}

// A dump has no default values, so the engine's own classes all tick. No event is raised for a native class.
bool can_tick(UObject* actor) {
    const UClass* type = actor->ClassPrivate;
    return is_linked_by_engine(type) ||
           ((type->ClassFlags & CLASS_Native) == 0 && has_tick_flag(actor, "bCanEverTick") &&
            has_tick_flag(actor, "bStartWithTickEnabled"));
}

// Level::Actors is not reflected, and lies shortly before OwningWorld. The current level shows the one list
// that the sandbox has.
void show_actors_in_level(const FScriptArray& list) {
    static const int offset = [] {
        const FProperty* world = member_of_kind(level->ClassPrivate, "OwningWorld", Kind::Object);
        int free_place = world != nullptr ? world->Offset_Internal - 0x20 : 0;
        for (const FProperty* member = level->ClassPrivate->PropertyLink; member != nullptr;
             member = member->PropertyLinkNext) {
            const bool overlaps = member->Offset_Internal < free_place + 0x10 &&
                                  member->Offset_Internal + member->size() > free_place;
            free_place = overlaps ? 0 : free_place;
        }
        return free_place;
    }();
    if (offset >= int{sizeof(UObject)}) {
        *at<FScriptArray>(level, offset) = list;
    }
}

void make_current_world(FName name) {
    if (GWorld != nullptr) {
        show_actors_in_level({});
        set_rooted(GWorld, false);
        set_rooted(level, false);
        cancel_delays();
        cancel_timers();
    }
    FString path(u"/Game/Sandbox/");
    path.append(to_string(name).view());
    const FName package_name = make_name(path.view());
    UObject* package = find_child(nullptr, package_name);
    if (package == nullptr) {
        package =
            new_object(require<UClass>("/Script/CoreUObject.Package"), nullptr, package_name, RF_Public);
    }
    if (UObject* earlier = find_child(package, name)) {
        move_aside(earlier);
    }
    GWorld = new_object(require<UClass>("/Script/Engine.World"), package, name, RF_Public | RF_Standalone);
    set_rooted(GWorld, true);
    level = new_object(require<UClass>("/Script/Engine.Level"), GWorld, make_name("PersistentLevel"));
    set_rooted(level, true);
    set_member(GWorld, "PersistentLevel", Kind::Object, level);
    set_member(level, "OwningWorld", Kind::Object, GWorld);
}

// For OnEndPlay and OnDestroyed, whose parameters are the actor and perhaps the reason.
void broadcast_end(UObject* actor, const FProperty* event, EEndPlayReason reason) {
    if (actor == nullptr || event == nullptr || !event->is_a(CASTCLASS_FMulticastDelegateProperty) ||
        struct_of(event) == nullptr || (event->ElementSize == 1 && *event->in(actor) == 0)) {
        return;
    }
    const ParameterBlock block(static_cast<const UFunction*>(struct_of(event)));
    for (const auto& [property, address] : block.parameters) {
        Place{property, address}.set_object(actor);
        Place{property, address}.set_integer(static_cast<int>(reason));
    }
    broadcast(event, event->in(actor), block.data);
}

void end_frame() {
    if (next_map != FName{}) {
        const FName name = std::exchange(next_map, {});
        leave_map();
        make_current_world(name);
        enter_map();
    }
    if (std::exchange(collection_requested, false)) {
        collect_garbage();
    } else if (purge_is_due) {
        purge_garbage();
    }
    if (frames_in_progress == 0) {
        actors->remove_if([](const UObject* actor) { return actor == nullptr; });
        show_actors_in_level(actors.value);
    }
}

void game_engine_tick(UObject* /*self*/, float delta_seconds, bool /*idle*/) {
    if (map_loaded) {
        run_world_frame(delta_seconds);
        return;
    }
    // The engine looks for this option in the URL of the map that it has just loaded, and tools find Tick by
    // the reference. The sandbox has no URL, so only the reference remains.
    asm volatile("" : : "r"(u"causeevent="));
    map_loaded = !GIsLoadingMap;
    end_frame();
}

constexpr auto actor_vtable = [] {
    auto table = object_virtuals();
    table[process_event_slot] = {.process_event = actor_process_event};
    return table;
}();

constexpr auto game_engine_vtable = [] {
    auto table = object_virtuals();
    table[tick_slot] = {.tick = game_engine_tick};
    return table;
}();

} // namespace

const FProperty* member_of_kind(const UStruct* type, std::string_view name, Kind kind) {
    const FProperty* property = find_property(type, name);
    return property != nullptr && kind_of(property) == kind ? property : nullptr;
}

UObject* object_member(UObject* object, std::string_view name) {
    const FProperty* property = member_of_kind(object->ClassPrivate, name, Kind::Object);
    return property != nullptr ? *at<UObject*>(object, property->Offset_Internal) : nullptr;
}

void construct_actor(const FObjectInitializer& initializer) {
    initializer.Obj->vptr = actor_vtable.slots;
}

void construct_game_engine(const FObjectInitializer& initializer) {
    initializer.Obj->vptr = game_engine_vtable.slots;
}

void set_tick_flag(UObject* actor, std::string_view name) {
    Bytes value = nullptr;
    if (const FBoolProperty* flag = tick_flag(actor, name, value)) {
        flag->set(value, true);
    }
}

void set_actor_defaults() {
    auto* type = require<UClass>("/Script/Engine.Actor");
    UObject* defaults = default_object(type);
    set_member(defaults, "CustomTimeDilation", Kind::Float, 1.0F);
    set_member(defaults, "Role", Kind::Byte, role_authority);
    if (const FProperty* flag = member_of_kind(type, "bCanBeDamaged", Kind::Bool)) {
        static_cast<const FBoolProperty*>(flag)->set(flag->in(defaults), true);
    }
    set_tick_flag(defaults, "bStartWithTickEnabled");
    receive_tick = make_name("ReceiveTick");
    user_construction_script = make_name("UserConstructionScript");
    receive_begin_play = make_name("ReceiveBeginPlay");
    receive_end_play = make_name("ReceiveEndPlay");
    time_dilation = member_of_kind(type, "CustomTimeDilation", Kind::Float);
    on_end_play = find_property(type, "OnEndPlay");
    on_destroyed = find_property(type, "OnDestroyed");
    tags = member_of_kind(type, "Tags", Kind::Array);
    if (tags != nullptr &&
        !static_cast<const FArrayProperty*>(tags)->Inner->is_a(bit(info(Kind::Name).cast_bit))) {
        tags = nullptr;
    }
}

void create_world() {
    set_rooted(find_or_add_package("/Engine/Transient"), true);
    make_current_world(make_name("Map"));
    actors->reserve(1024, sizeof(void*));
    actors_initialized = true;
}

void create_engine() {
    GEngine = new_object(require<UClass>("/Script/Engine.GameEngine"), require_object("/Engine/Transient"),
                         {}, RF_Transient);
    set_rooted(GEngine, true);
}

TArray<FName>* actor_tags(UObject* actor) {
    return tags != nullptr ? at<TArray<FName>>(actor, tags->Offset_Internal) : nullptr;
}

FVector& actor_location(const UObject* actor) {
    return state_of(actor).location;
}

FVector& actor_rotation(const UObject* actor) {
    return state_of(actor).rotation;
}

TArray<UObject*>& world_actors() {
    return actors.value;
}

UObject* begin_spawning(UClass* type, UObject* owner) {
    UObject* actor = NewObject(level, type, {}, RF_Transactional);
    state_of(actor) = {
        .location = {}, .rotation = {}, .awaits_finish = true, .is_playing = false, .ticks = false};
    if (owner != nullptr) {
        set_member(actor, "Owner", Kind::Object, owner);
    }
    actors->add(actor);
    show_actors_in_level(actors.value);
    add_blueprint_components(actor);
    register_components(actor);
    return actor;
}

void finish_spawning(UObject* actor, Ticking ticking) {
    if (!std::exchange(state_of(actor).awaits_finish, false)) {
        return;
    }
    if (UFunction* event = find_function(actor->ClassPrivate, user_construction_script)) {
        actor->ProcessEvent(event, nullptr);
        if (!is_valid(actor)) {
            return;
        }
    }
    state_of(actor).is_playing = true;
    state_of(actor).ticks = ticking != Ticking::never && can_tick(actor);
    if (UFunction* event = find_function(actor->ClassPrivate, receive_begin_play)) {
        actor->ProcessEvent(event, nullptr);
    }
}

UObject* spawn_actor(UClass* type) {
    UObject* actor = begin_spawning(type, nullptr);
    finish_spawning(actor);
    return actor;
}

void end_play(UObject* actor, EEndPlayReason reason) {
    if ((actor->ObjectFlags & RF_ClassDefaultObject) != 0 || is_permanent(actor)) {
        return;
    }
    const FWeakObjectPtr survivor = FWeakObjectPtr::to(actor); // A hook may destroy and collect it.
    if (std::exchange(state_of(actor).is_playing, false)) {
        if (UFunction* event = find_function(actor->ClassPrivate, receive_end_play)) {
            actor->ProcessEvent(event, &reason);
        }
        broadcast_end(survivor.get(), on_end_play, reason);
        broadcast_end(survivor.get(), reason == EEndPlayReason::Destroyed ? on_destroyed : nullptr, reason);
    }
    if (survivor.get() != nullptr) {
        for (UObject* component : components_of(actor)) {
            if (component != nullptr) {
                mark_as_garbage(component);
            }
        }
        mark_as_garbage(actor);
    }
}

void destroy_actor(UObject* actor) {
    end_play(actor, EEndPlayReason::Destroyed);
}

void run_world_frame(float delta_seconds) {
    ++frames_in_progress;
    process_input();
    // Actors spawned during the frame first tick in the next one.
    for (int i = 0, count = actors->Num; i < count; ++i) {
        UObject* actor = actors.value[i];
        if (is_valid(actor) && state_of(actor).ticks) {
            float seconds = delta_seconds;
            if (time_dilation != nullptr) {
                seconds *= *at<float>(actor, time_dilation->Offset_Internal);
            }
            actor->ProcessEvent(find_function(actor->ClassPrivate, receive_tick), &seconds);
        }
    }
    advance_delays(delta_seconds);
    advance_timers(delta_seconds);
    --frames_in_progress;
    end_frame();
}

void open_level(FName name) {
    next_map = name;
}

void request_collection() {
    collection_requested = true;
}

} // namespace sandbox
