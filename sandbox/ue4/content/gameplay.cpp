// Spawning objects and actors, and timers. Bodies go by reflection where versions and dumps differ.
#include "common/schema/unicode.hpp"
#include "ue4/content/content.hpp"
#include "ue4/engine/arguments.hpp"
#include "ue4/engine/construction.hpp"
#include "ue4/engine/exec.hpp"
#include "ue4/engine/place.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/timers.hpp"
#include "ue4/engine/world.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sandbox {
namespace {

constexpr std::uint32_t spawner = static_callable | exported;

template <class T>
T& value_of(const Variable& variable) {
    return *at<T>(variable.address, 0);
}

UObject* spawn_object(UClass* type, UObject* outer) {
    return can_instantiate(type) && outer != nullptr ? NewObject(outer, type) : nullptr;
}

FVector rotator_of(Place quaternion) {
    const auto [x, y, z] = quaternion.triple();
    const double w = quaternion["W"].number();
    const auto degrees = [](double radians) {
        return static_cast<stock::Real>(radians * 180 / std::numbers::pi);
    };
    return {degrees(std::asin(std::clamp(2 * (z * x - w * y), -1.0, 1.0))),
            degrees(std::atan2(2 * (w * z + x * y), 1.0 - 2 * (y * y + z * z))),
            degrees(std::atan2(-2 * (w * x + y * z), 1.0 - 2 * (x * x + y * y)))};
}

void place(const UObject* actor, const Variable& variable) {
    const Place transform{variable.property, variable.address};
    actor_location(actor) = transform["Translation"].triple();
    actor_rotation(actor) = rotator_of(transform["Rotation"]);
}

void exec_begin_spawn(UObject* /*context*/, FFrame& stack, void* result) {
    static const auto* const function =
        require<UFunction>("/Script/Engine.GameplayStatics:BeginDeferredActorSpawnFromClass");
    const Arguments arguments(function, stack);
    UClass* type = value_of<UClass*>(arguments[1]);
    UObject* actor = nullptr;
    if (value_of<UObject*>(arguments[0]) != nullptr && can_instantiate(type) &&
        (type->ClassCastFlags & CASTCLASS_AActor) != 0) {
        actor = begin_spawning(type, value_of<UObject*>(arguments[4]));
        place(actor, arguments[2]);
    }
    *static_cast<UObject**>(result) = actor;
}

void exec_finish_spawn(UObject* /*context*/, FFrame& stack, void* result) {
    static const auto* const function =
        require<UFunction>("/Script/Engine.GameplayStatics:FinishSpawningActor");
    const Arguments arguments(function, stack);
    UObject* actor = value_of<UObject*>(arguments[0]);
    if (is_valid(actor)) {
        place(actor, arguments[1]);
        finish_spawning(actor);
    }
    *static_cast<UObject**>(result) = actor;
}

void exec_set_timer(UObject* /*context*/, FFrame& stack, void* result) {
    static const auto* const function = require<UFunction>("/Script/Engine.KismetSystemLibrary:K2_SetTimer");
    const Arguments arguments(function, stack);
    *static_cast<std::uint64_t*>(result) =
        set_timer(value_of<UObject*>(arguments[0]), make_name(value_of<FString>(arguments[1]).view()),
                  value_of<float>(arguments[2]), value_of<bool>(arguments[3]),
                  value_of<float>(arguments[arguments.all().size() - 2]));
}

void clear_timer_by_name(UObject* object, In<FString> function) {
    clear_timer(object, make_name(function->view()));
}

UObject* find_object(In<FString> path) {
    return find_by_path(to_utf8(path->view()));
}

} // namespace

void declare_timer_functions(Declarer& declare) {
    const std::string once = stock::engine.at_least(5, 4) ? "Bool bMaxOncePerFrame, " : "";
    declare.function("K2_SetTimer", spawner,
                     "Object* Object, Str FunctionName, Float Time, Bool bLooping, " + once +
                         "Float InitialStartDelay, Float InitialStartDelayVariance -> TimerHandle",
                     erased(exec_set_timer));
    declare.function("K2_ClearTimer", spawner, "Object* Object, Str FunctionName",
                     exec_static<clear_timer_by_name>());
}

void declare_gameplay_statics(Declarer& declare) {
    constexpr bool scales = stock::engine.at_least(5, 2);
    const std::string scale = scales ? ", Enum<ESpawnActorScaleMethod,Byte> TransformScaleMethod" : "";
    declare.add_struct("TimerHandle", automatic, 8, STRUCT_NoDestructor);
    declare.member("UInt64 Handle");
    declare.add_enum("ESpawnActorCollisionHandlingMethod", EnumForm::EnumClass,
                     {{"Undefined", 0},
                      {"AlwaysSpawn", 1},
                      {"AdjustIfPossibleButAlwaysSpawn", 2},
                      {"AdjustIfPossibleButDontSpawnIfColliding", 3},
                      {"DontSpawnIfColliding", 4},
                      {"ESpawnActorCollisionHandlingMethod_MAX", 5}});
    if (scales) {
        declare.add_enum("ESpawnActorScaleMethod", EnumForm::EnumClass,
                         {{"OverrideRootScale", 0},
                          {"MultiplyWithRoot", 1},
                          {"SelectDefaultAtRuntime", 2},
                          {"ESpawnActorScaleMethod_MAX", 3}});
    }
    declare.add_class("ObjectReferencer", "Object");
    declare.member("Array<Object*> ReferencedObjects");

    declare.add_class("GameplayStatics", "BlueprintFunctionLibrary");
    declare_player_getter(declare);
    declare
        .function("SpawnObject", spawner, "Class<Object> ObjectClass, Object* Outer -> Object*",
                  exec_static<spawn_object>())
        .properties[0]
        .flags |= CPF_UObjectWrapper;
    declare
        .function("BeginDeferredActorSpawnFromClass", spawner | FUNC_HasDefaults,
                  "const Object* WorldContextObject, Class<Actor> ActorClass, in Transform SpawnTransform, "
                  "Enum<ESpawnActorCollisionHandlingMethod,Byte> CollisionHandlingOverride, Actor* Owner" +
                      scale + " -> Actor*",
                  erased(exec_begin_spawn))
        .properties[1]
        .flags |= CPF_UObjectWrapper;
    declare.function("FinishSpawningActor", spawner | FUNC_HasDefaults,
                     "Actor* Actor, in Transform SpawnTransform" + scale + " -> Actor*",
                     erased(exec_finish_spawn));
}

void declare_lookup_function(Declarer& declare) {
    declare.function("FindByPath", static_callable, "Str Path -> Object*", exec_static<find_object>());
}

} // namespace sandbox
