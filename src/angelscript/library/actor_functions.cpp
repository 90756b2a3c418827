// Spawning actors, and finding them and their components.

#include "angelscript/compiler/program.hpp"
#include "angelscript/generator/instances.hpp"
#include "angelscript/library/actors.hpp"
#include "angelscript/library/calls.hpp"
#include "angelscript/library/numbers.hpp"
#include "base/log.hpp"
#include "engine/arrays.hpp"
#include "engine/names.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

using engine::Object;

// Throws unless it derives from the class of the call's own type.
engine::Class subclass_argument(const NativeCall& call, unsigned index) {
    const engine::Class given(required(call.object(index), "class"));
    if (!given.derives_from(class_of(call.type))) {
        fail("{} is not a subclass of {}", script_name(given), call.type.shown);
    }
    return given;
}

// The actors that wait for FinishSpawningActor, each with its place. One without a root would forget that.
std::vector<std::pair<engine::Handle, Placement>>& deferred_actors() {
    static auto& instance = *new std::vector<std::pair<engine::Handle, Placement>>;
    std::erase_if(instance, [](const auto& it) { return !engine::is_alive(it.first); });
    return instance;
}

// With a class, that is the first argument. Reflection has no way to name an actor, so the engine chooses.
template <bool has_class>
void spawn_actor(const NativeCall& call) {
    constexpr unsigned first = has_class ? 1 : 0;
    const auto& [vector, rotator] = call.data_as<std::array<const ValueType*, 2>>();
    Placement placement;
    read_numbers(*vector->planned.structure, call.reference(first), placement.location);
    read_numbers(*rotator->planned.structure, call.reference(first + 1), placement.rotation);
    const Object actor = begin_spawning(
        Object(world_context()), has_class ? subclass_argument(call, 0) : class_of(call.type), placement);
    finish_new_instances();
    if (static bool has_warned = false;
        engine::load_name(call.reference(first + 2)) != engine::FName() && !std::exchange(has_warned, true)) {
        base::log(base::Level::warning, "SpawnActor cannot name an actor, so the engine chooses the name");
    }
    if (actor) {
        call.value<bool>(first + 3) ? void(deferred_actors().emplace_back(actor.handle(), placement))
                                    : finish_spawning(actor, placement);
    }
    call.give(actor);
}

// The engine may stop the game for an actor that is finished twice.
Placement take_deferred(Object actor) {
    auto& waiting = deferred_actors();
    const auto found =
        std::ranges::find(waiting, actor.address(), [](const auto& it) { return it.first.object; });
    if (found == waiting.end()) {
        fail("{} was not spawned with bDeferredSpawn, or is finished already", actor.name());
    }
    const Placement placement = found->second;
    waiting.erase(found);
    return placement;
}

// The class of the elements of the `?&` argument, which must be an array of objects.
engine::Class listed_class(const NativeCall& call, unsigned index) {
    const ValueType& list = call.type_of(index);
    if (list.form != Form::array || list.element->form != Form::object) {
        fail("argument {} must be an array of objects, and is a {}", index + 1, list.shown);
    }
    return class_of(*list.element);
}

// The array gets those that it can hold, in place of what it had.
void fill_list(const NativeCall& call, unsigned index, const std::vector<Object>& objects) {
    const engine::Class wanted = listed_class(call, index);
    engine::TArray made;
    for (const Object object : objects) {
        if (object.type().derives_from(wanted)) {
            engine::store(engine::append_zeroed(&made, 1, sizeof(void*), alignof(void*)), 0, object);
        }
    }
    assign(call.type_of(index), call.reference(index), reinterpret_cast<const std::byte*>(&made));
    engine::free_array(&made);
}

// With a class, the array is the second argument.
template <bool has_class>
engine::Class wanted_class(const NativeCall& call) {
    return has_class ? engine::Class(required(call.object(0), "class")) : listed_class(call, 0);
}

std::vector<Object> actors_of(engine::Class type) {
    return Call("/Script/Engine.GameplayStatics", "GetAllActorsOfClass")
        .with("WorldContextObject", Object(world_context()))
        .with("ActorClass", type)
        .run()
        .objects("OutActors");
}

template <bool has_class>
void list_actors(const NativeCall& call) {
    fill_list(call, has_class ? 1 : 0, actors_of(wanted_class<has_class>(call)));
}

void list_tagged_actors(const NativeCall& call) {
    std::vector<Object> actors = actors_of(listed_class(call, 1));
    std::erase_if(actors, [&](Object actor) {
        Call has_tag(actor, "ActorHasTag");
        has_tag.with("Tag", [&](const plan::Type& type, std::byte* tag) {
            std::memcpy(tag, call.reference(0), type.size);
        });
        return !engine::load<bool>(has_tag.run().value());
    });
    fill_list(call, 1, actors);
}

template <bool has_class>
void list_components(const NativeCall& call) {
    fill_list(call, has_class ? 1 : 0, components_of(call.self_object(), wanted_class<has_class>(call)));
}

void list_children(const NativeCall& call) {
    const engine::Class wanted = wanted_class<true>(call);
    std::vector<Object> children = Call(call.self_object(), "GetChildrenComponents")
                                       .with("bIncludeAllDescendants", call.value<bool>(1) ? 1 : 0)
                                       .run()
                                       .objects("Children");
    std::erase_if(children, [&](Object child) { return !child.type().derives_from(wanted); });
    fill_list(call, 2, children);
}

Object component_of(Object actor, engine::Class type, engine::FName name, bool finds, bool creates) {
    const Object found = finds ? find_component(required(actor, "actor"), type, name) : Object();
    const Object made = found || !creates ? found : add_component(required(actor, "actor"), type, name);
    finish_new_instances();
    return made;
}

template <bool finds, bool creates>
void get_component(const NativeCall& call) {
    call.give(component_of(call.object(0), class_of(call.type), engine::load_name(call.reference(1)), finds,
                           creates));
}

} // namespace

void register_actor_methods(Program& program, const ValueType& type) {
    Registry& registry = program.registry;
    if (type.name == "AActor") {
        registry.method(type, "void GetComponentsByClass(?& OutComponents) const", list_components<false>);
        for (const char* name : {"GetComponentsByClass", "GetAllComponents"}) {
            registry.method(type,
                            fmt::format("void {}(const UClass ComponentClass, ?& OutComponents) const", name),
                            list_components<true>);
        }
    } else if (type.name == "USceneComponent") {
        registry.method(type,
                        "void GetChildrenComponentsByClass(const UClass ComponentClass, bool "
                        "bIncludeAllDescendants, ?& OutChildren) const",
                        list_children);
    }
    if (type.has_ancestor("AActor")) {
        registry.fallback(type.name, type, "void GetAll(?& OutActors)",
                          [](const NativeCall& call) { fill_list(call, 0, actors_of(class_of(call.type))); });
    } else if (type.has_ancestor("UActorComponent")) {
        constexpr std::string_view head = "$T {}(const AActor Actor, const FName&in Name = NAME_None)";
        registry.function(type.name, type, fmt::format(head, "Get"), get_component<true, false>);
        registry.function(type.name, type, fmt::format(head, "GetOrCreate"), get_component<true, true>);
        registry.function(type.name, type, fmt::format(head, "Create"), get_component<false, true>);
    }
}

void register_actor_functions(Program& program) {
    Registry& registry = program.registry;
    const auto& words = program.vocabulary.words;
    const auto& scoped = program.vocabulary.scoped;
    const ValueType& actor = program.types.get("AActor");
    if (words.contains("SpawnActor") || words.contains("Spawn")) {
        const auto& parts = registry.keep<std::array<const ValueType*, 2>>(
            std::array{&program.types.get("FVector"), &program.types.get("FRotator")});
        constexpr std::string_view rest = "const FVector&in Location = FVector(), const FRotator&in Rotation "
                                          "= FRotator(), const FName&in Name = "
                                          "NAME_None, bool bDeferredSpawn = false";
        program.rules.typed.insert(
            registry.function("", actor, fmt::format("AActor SpawnActor(const UClass Class, {})", rest),
                              spawn_actor<true>, &parts));
        for (const auto& [scope, name] : scoped) {
            const ValueType* type = name == "Spawn" ? program.types.find(scope) : nullptr;
            if (type != nullptr && type->derives_from(actor)) {
                registry.fallback(scope, *type, fmt::format("$T Spawn({})", rest), spawn_actor<false>,
                                  &parts);
            }
        }
    }
    const auto add = [&](std::string_view declaration, Native run) {
        registry.fallback("", actor, declaration, run);
    };
    add("void FinishSpawningActor(const AActor Actor)", [](const NativeCall& call) {
        finish_spawning(call.object(0), take_deferred(required(call.object(0), "actor")));
    });
    add("void __ForgetDeferred(const AActor Actor)",
        [](const NativeCall& call) { take_deferred(required(call.object(0), "actor")); });
    add("void GetAllActorsOfClass(?& OutActors)", list_actors<false>);
    add("void GetAllActorsOfClass(const UClass Class, ?& OutActors)", list_actors<true>);
    add("void GetAllActorsOfClassWithTag(const FName&in Tag, ?& OutActors)", list_tagged_actors);
    if (words.contains("__Component")) {
        registry.function(
            "", program.types.get("UActorComponent"),
            "$T __Component(const AActor Actor, const UClass Class, const FName&in Name, bool bFinds, "
            "bool bCreates)",
            [](const NativeCall& call) {
                call.give(component_of(call.object(0), subclass_argument(call, 1),
                                       engine::load_name(call.reference(2)), call.value<bool>(3),
                                       call.value<bool>(4)));
            });
    }
}

} // namespace uthunk::angelscript
