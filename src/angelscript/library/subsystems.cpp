#include "angelscript/library/subsystems.hpp"

#include "angelscript/library/calls.hpp"
#include "builder/objects.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

using engine::Object;

enum class Lifetime : std::uint8_t { engine, game_instance, world, local_player };

struct SubsystemKind {
    std::string_view name; // between "U" or "UScript" and "Subsystem"
    Lifetime lifetime;
};

constexpr std::array subsystem_kinds{
    SubsystemKind{"Engine", Lifetime::engine}, SubsystemKind{"GameInstance", Lifetime::game_instance},
    SubsystemKind{"World", Lifetime::world}, SubsystemKind{"LocalPlayer", Lifetime::local_player}};

struct Subsystem {
    std::string mod;
    engine::Class type;
    Lifetime lifetime;
    engine::Handle scope; // unset where the game has none
    Object object;        // kept from the collector. Null if it has declined to be made
};

std::vector<Subsystem>& subsystems() {
    static auto& instance = *new std::vector<Subsystem>;
    return instance;
}

const SubsystemKind* kind_of(const ValueType& type, std::string_view prefix) {
    const auto* found = std::ranges::find_if(subsystem_kinds, [&](const SubsystemKind& it) {
        return type.has_ancestor(fmt::format("{}{}Subsystem", prefix, it.name));
    });
    return found != subsystem_kinds.end() ? found : nullptr;
}

Object game_instance() {
    return engine::read_object_member(current_world(), "OwningGameInstance");
}

std::vector<Object> scopes_of(Lifetime lifetime) {
    if (lifetime == Lifetime::local_player) {
        return objects_in(game_instance(), "LocalPlayers");
    }
    return {lifetime == Lifetime::world           ? current_world()
            : lifetime == Lifetime::game_instance ? game_instance()
                                                  : Object()};
}

bool is_in(const Subsystem& subsystem, Object scope) {
    return subsystem.scope.object == scope.address() && (!scope || engine::exists(subsystem.scope));
}

bool overrides(engine::Class type, std::string_view event) {
    return bool(type.find_function(event).owner().super().super()); // the base derives from UObject
}

Object find_or_make(engine::Class type, Lifetime lifetime, Object scope) {
    const auto known = std::ranges::find_if(subsystems(), [&](const Subsystem& it) {
        const bool is_abstract = (type.class_flags() & CLASS_Abstract) != 0;
        return (is_abstract ? it.type.derives_from(type) : it.type == type) && is_in(it, scope);
    });
    if (known != subsystems().end() || (type.class_flags() & CLASS_Abstract) != 0) {
        return known != subsystems().end() ? known->object : Object();
    }
    const bool is_wanted =
        !overrides(type, "ShouldCreateSubsystem") ||
        engine::load<bool>(
            Call(type.default_object(), "ShouldCreateSubsystem").with("", scope).run().value());
    // The engine takes a world that something keeps alive for fatal, so that cannot be the outer.
    const Object made =
        is_wanted ? builder::new_object({type, lifetime == Lifetime::world ? game_instance() : scope})
                  : Object();
    subsystems().push_back(
        {script_data(type)->mod, type, lifetime, scope ? scope.handle() : engine::Handle(), made});
    if (made) {
        builder::keep(made);
        Call(made, "Initialize").run();
    }
    if (made && lifetime == Lifetime::world) {
        Call(made, "PostInitialize").run();
        Call(made, "OnWorldBeginPlay").run();
    }
    return made;
}

template <class Test>
void end_subsystems_if(Test test) {
    for (auto it = subsystems().begin();
         (it = std::ranges::find_if(subsystems(), test)) != subsystems().end();) {
        const Subsystem ended = *it; // NOLINT(performance-unnecessary-copy-initialization): the list changes
        // Its own Deinitialize may still ask for it.
        if (ended.object && !std::exchange(it->mod, "").empty()) {
            Call(ended.object, "Deinitialize").run();
            builder::let_go(ended.object);
        }
        std::erase_if(subsystems(), [&](const Subsystem& other) {
            return other.type == ended.type && other.scope.serial == ended.scope.serial;
        });
    }
}

// A controller stands for its player.
Object player_argument(const NativeCall& call) {
    const Object given = required(call.object(0), "player");
    return given.is(engine::Cast::actor) ? engine::read_object_member(given, "Player") : given;
}

void get_script_subsystem(const NativeCall& call) {
    const Lifetime lifetime = call.data_as<SubsystemKind>().lifetime;
    const Object scope = lifetime == Lifetime::local_player ? player_argument(call) : scopes_of(lifetime)[0];
    call.give(scope || lifetime != Lifetime::local_player ? find_or_make(class_of(call.type), lifetime, scope)
                                                          : Object());
}

void get_engine_subsystem(const NativeCall& call) {
    const auto& [name, lifetime] = call.data_as<SubsystemKind>();
    Call get("/Script/Engine.SubsystemBlueprintLibrary", fmt::format("Get{}Subsystem", name));
    if (lifetime != Lifetime::engine) {
        get.with("ContextObject",
                 lifetime == Lifetime::local_player ? player_argument(call) : Object(world_context()));
    }
    call.give(get.with("Class", class_of(call.type)).run().object());
}

} // namespace

void register_subsystem(Program& program, const ValueType& type) {
    if (!program.vocabulary.scoped.contains({type.name, "Get"})) {
        return;
    }
    const SubsystemKind* own = kind_of(type, "UScript");
    const SubsystemKind* kind = own != nullptr ? own : kind_of(type, "U");
    const Native get = own != nullptr ? get_script_subsystem : get_engine_subsystem;
    if (kind != nullptr) {
        program.registry.fallback(type.name, type,
                                  kind->lifetime == Lifetime::local_player ? "$T Get(const UObject Player)"
                                                                           : "$T Get()",
                                  get, kind);
    }
}

void update_subsystems(Program& program) {
    if (!program.subsystem_classes) {
        program.subsystem_classes.emplace();
        for (const ValueType& type : program.types.all()) {
            if (type.script != nullptr && type.reflected && kind_of(type, "UScript") != nullptr) {
                program.subsystem_classes->push_back(&type);
            }
        }
    }
    end_subsystems_if([&](const Subsystem& it) {
        return it.mod == program.mod.host.name &&
               (std::ranges::count(*program.subsystem_classes, Object(it.type), &ValueType::reflected) == 0 ||
                std::ranges::none_of(scopes_of(it.lifetime), [&](Object scope) { return is_in(it, scope); }));
    });
    for (const ValueType* type : *program.subsystem_classes) {
        const Lifetime lifetime = kind_of(*type, "UScript")->lifetime;
        for (const Object scope : scopes_of(lifetime)) {
            if (scope || lifetime != Lifetime::world) {
                find_or_make(class_of(*type), lifetime, scope);
            }
        }
    }
}

void tick_subsystems(Program& program, double seconds) {
    update_subsystems(program);
    // NOLINTNEXTLINE(modernize-loop-convert): a tick may add one
    for (std::size_t index = 0; index < subsystems().size(); ++index) {
        if (const Subsystem own = subsystems()[index]; own.mod == program.mod.host.name && own.object) {
            Call(own.object, "Tick")
                .with("", [&](const plan::Type&, std::byte* value) { engine::store(value, 0, seconds); })
                .run();
        }
    }
}

void end_subsystems(std::string_view mod) {
    end_subsystems_if([&](const Subsystem& it) { return it.mod == mod; });
}

void move_subsystems(const std::map<const void*, Object>& successors) {
    for (Subsystem& subsystem : subsystems()) {
        if (const auto found = successors.find(subsystem.object.address()); found != successors.end()) {
            builder::let_go(std::exchange(subsystem.object, found->second));
            builder::keep(subsystem.object);
            subsystem.type = subsystem.object.type();
        }
    }
}

} // namespace uthunk::angelscript
