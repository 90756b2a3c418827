#include "angelscript/library/actors.hpp"

#include "angelscript/library/calls.hpp"
#include "angelscript/library/numbers.hpp"
#include "base/letter_case.hpp"
#include "base/log.hpp"
#include "builder/objects.hpp"
#include "engine/names.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace uthunk::angelscript {
namespace {

using engine::Object;

const plan::Field& field_named(const auto& fields, std::string_view name, std::string_view owner) {
    const auto found = std::ranges::find_if(
        fields, [&](const plan::Field& it) { return base::equal_ignoring_case(it.name, name); });
    if (found == fields.end()) {
        fail("{} has no '{}' in this game", owner, name);
    }
    return *found;
}

void write_part(const plan::Field& field, std::byte* container, std::span<const double> numbers) {
    if (field.type.kind == plan::Kind::structure) {
        write_numbers(*field.type.structure, container + field.offset, numbers);
    }
}

std::array<double, 4> quaternion_of(const std::array<double, 3>& degrees) {
    std::array<double, 3> sines{};
    std::array<double, 3> cosines{};
    for (std::size_t axis = 0; axis < degrees.size(); ++axis) {
        sines[axis] = std::sin(degrees[axis] * std::numbers::pi / 360);
        cosines[axis] = std::cos(degrees[axis] * std::numbers::pi / 360);
    }
    const auto [sp, sy, sr] = sines;
    const auto [cp, cy, cr] = cosines;
    return {cr * sp * sy - sr * cp * cy, -cr * sp * cy - sr * cp * sy, cr * cp * sy - sr * sp * cy,
            cr * cp * cy + sr * sp * sy};
}

auto transform_of(const Placement& placement) {
    return [&placement](const plan::Type& type, std::byte* value) {
        const auto& parts = type.structure->fields;
        write_part(field_named(parts, "Rotation", "Transform"), value, quaternion_of(placement.rotation));
        write_part(field_named(parts, "Translation", "Transform"), value, placement.location);
        write_part(field_named(parts, "Scale3D", "Transform"), value, placement.scale);
    };
}

constexpr std::string_view gameplay_statics = "/Script/Engine.GameplayStatics";

void ask_numbers(Object actor, std::string_view getter, std::array<double, 3>& numbers) {
    if (actor.type().find_function(getter)) {
        Call call(actor, getter);
        call.run();
        read_numbers(*call.field().type.structure, call.value(), numbers);
    }
}

} // namespace

Object begin_spawning(Object context, engine::Class type, const Placement& placement, Object owner,
                      bool always) {
    if ((type.class_flags() & CLASS_Abstract) != 0) {
        fail("{} is abstract, and cannot be spawned", script_name(type));
    }
    return Call(gameplay_statics, "BeginDeferredActorSpawnFromClass")
        .with("WorldContextObject", context)
        .with("ActorClass", type)
        .with("SpawnTransform", transform_of(placement))
        .with("CollisionHandlingOverride", always ? 1 : 0)
        .with("Owner", owner)
        .run()
        .object();
}

void finish_spawning(Object actor, const Placement& placement) {
    Call(gameplay_statics, "FinishSpawningActor")
        .with("Actor", actor)
        .with("SpawnTransform", transform_of(placement))
        .run();
}

void destroy_actor(Object actor) {
    Call(actor, "K2_DestroyActor").run();
}

Placement placement_of(Object actor) {
    Placement placement;
    ask_numbers(actor, "K2_GetActorLocation", placement.location);
    ask_numbers(actor, "K2_GetActorRotation", placement.rotation);
    ask_numbers(actor, "GetActorScale3D", placement.scale);
    return placement;
}

std::vector<Object> components_of(Object actor, engine::Class type) {
    return Call(actor, actor.type().find_function("K2_GetComponentsByClass") ? "K2_GetComponentsByClass"
                                                                             : "GetComponentsByClass")
        .with("ComponentClass", type)
        .run()
        .objects();
}

Object find_component(Object actor, engine::Class type, engine::FName name) {
    for (const Object component : components_of(actor, type)) {
        if (name == engine::FName() || engine::same_name(component.fname(), name)) {
            return component;
        }
    }
    return {};
}

Object add_component(Object actor, engine::Class type, engine::FName name) {
    if ((type.class_flags() & CLASS_Abstract) != 0) {
        fail("{} is abstract, and cannot be created", script_name(type));
    }
    if (name == engine::FName()) {
        return Call(actor, "AddComponentByClass")
            .with("Class", type)
            .with("RelativeTransform", transform_of(Placement()))
            .run()
            .object();
    }
    Call finish(actor, "FinishAddComponent");
    const Object component = builder::new_object({type, actor, engine::to_string(name)});
    finish.with("Component", component).with("RelativeTransform", transform_of(Placement())).run();
    return component;
}

} // namespace uthunk::angelscript
