// Where things are and what a player sees: rotations, the camera and line traces.
#include "ue4/content/natives.hpp"
#include "ue4/engine/components.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sandbox {
namespace {

constexpr double actor_radius = 50;
constexpr std::uint32_t struct_getter = pure_getter | FUNC_HasDefaults;

FVector moved(FVector start, FVector direction, double distance) {
    const auto along = [&](stock::Real from, stock::Real by) {
        return static_cast<stock::Real>(from + by * distance);
    };
    return {along(start.X, direction.X), along(start.Y, direction.Y), along(start.Z, direction.Z)};
}

double dot(FVector a, FVector b) {
    return double{a.X} * b.X + double{a.Y} * b.Y + double{a.Z} * b.Z;
}

void forward_vector(Call call) {
    const double pitch = call[0].triple().X * std::numbers::pi / 180;
    const double yaw = call[0].triple().Y * std::numbers::pi / 180;
    call.result["X"].set_number(std::cos(pitch) * std::cos(yaw));
    call.result["Y"].set_number(std::cos(pitch) * std::sin(yaw));
    call.result["Z"].set_number(std::sin(pitch));
}

void scale_vector(Call call) {
    call.result.set_triple(moved({}, call[0].triple(), call[1].number()));
}

bool has_body(const UObject* actor) {
    return !is_a(actor, "/Script/Engine.Info") && !is_a(actor, "/Script/Engine.Controller") &&
           !is_a(actor, "/Script/Engine.PlayerCameraManager");
}

// The part of the way at which the line enters the actor's sphere; not from 0 to 1 if it does not.
double entry_time(const UObject* actor, FVector start, FVector way) {
    const FVector from_centre = moved(start, actor_location(actor), -1);
    const double nearness = dot(from_centre, way);
    const double room =
        nearness * nearness - dot(way, way) * (dot(from_centre, from_centre) - actor_radius * actor_radius);
    return room >= 0 && dot(way, way) > 0 ? (-nearness - std::sqrt(room)) / dot(way, way) : -1;
}

void line_trace(Call call) {
    const FVector start = call[1].triple();
    const FVector way = moved(call[2].triple(), start, -1);
    std::vector<UObject*> ignored = call[5].objects();
    ignored.push_back(call[8].flag() ? call[0].object() : nullptr);
    UObject* nearest = nullptr;
    double time = 1;
    for (UObject* actor : world_actors()) {
        const double entry =
            call[0].object() != nullptr && is_valid(actor) ? entry_time(actor, start, way) : -1;
        if (entry >= 0 && entry < time && has_body(actor) && std::ranges::count(ignored, actor) == 0) {
            nearest = actor;
            time = entry;
        }
    }
    const Place hit = call[7];
    hit.clear();
    hit["Time"].set_number(time);
    hit["TraceStart"].set_triple(start);
    hit["TraceEnd"].set_triple(call[2].triple());
    if (nearest != nullptr) {
        hit["bBlockingHit"].set_integer(1);
        hit["Distance"].set_number(time * std::sqrt(dot(way, way)));
        hit["Location"].set_triple(moved(start, way, time));
        hit["ImpactPoint"].set_triple(moved(start, way, time));
        for (const Place place :
             {hit["Actor"], hit["HitObjectHandle"]["Actor"], hit["HitObjectHandle"]["ReferenceObject"]}) {
            place.set_object(nearest);
        }
        call.result.set_integer(1);
    }
}

void declare_camera(Declarer& declare) {
    declare.add_class("PlayerCameraManager", "Actor");
    declare.members("PlayerController* PCOwner", CPF_Transient | object_ptr);
    declare.members("SceneComponent* TransformComponent",
                    CPF_ExportObject | CPF_InstancedReference | object_ptr);
    declare_natives(
        declare,
        {
            {"GetCameraLocation", virtual_getter | FUNC_HasDefaults, "-> Vector",
             [](Call call) {
                 const UObject* pawn = member_of(member_of(call.self, "PCOwner").object(), "Pawn").object();
                 call.result.set_triple(actor_location(pawn != nullptr ? pawn : call.self));
             }},
            {"GetCameraRotation", virtual_getter | FUNC_HasDefaults, "-> Rotator",
             [](Call call) {
                 call.result.assign(member_of(member_of(call.self, "PCOwner").object(), "ControlRotation"));
             }},
        });
}

// A component is where its actor is.
const UObject* placed_like(UObject* component) {
    return owner_of_component(component) != nullptr ? owner_of_component(component) : component;
}

} // namespace

void declare_traces(Declarer& declare) {
    declare.reopen("Actor");
    declare_natives(declare, {
                                 {"K2_GetActorRotation", struct_getter, "-> Rotator",
                                  [](Call call) { call.result.set_triple(actor_rotation(call.self)); }},
                                 {"K2_SetActorRotation", final_callable | FUNC_HasDefaults,
                                  "Rotator NewRotation, Bool bTeleportPhysics -> Bool",
                                  [](Call call) {
                                      actor_rotation(call.self) = call[0].triple();
                                      call.result.set_integer(1);
                                  }},
                                 {"K2_SetActorLocationAndRotation", final_callable | FUNC_HasDefaults,
                                  "Vector NewLocation, Rotator NewRotation, Bool bSweep, out HitResult "
                                  "SweepHitResult, Bool bTeleport -> Bool",
                                  [](Call call) {
                                      actor_location(call.self) = call[0].triple();
                                      actor_rotation(call.self) = call[1].triple();
                                      call[3].clear();
                                      call.result.set_integer(1);
                                  }},
                             });
    declare_camera(declare);
    declare.reopen("SceneComponent");
    declare_natives(declare,
                    {
                        {"K2_GetComponentLocation", struct_getter, "-> Vector",
                         [](Call call) { call.result.set_triple(actor_location(placed_like(call.self))); }},
                        {"K2_GetComponentRotation", struct_getter, "-> Rotator",
                         [](Call call) { call.result.set_triple(actor_rotation(placed_like(call.self))); }},
                    });
    declare.reopen("KismetMathLibrary");
    declare_natives(
        declare,
        {
            {"GetForwardVector", static_getter | FUNC_HasDefaults, "Rotator InRot -> Vector", forward_vector},
            {"Multiply_VectorInt", static_getter | FUNC_HasDefaults, "Vector A, Int B -> Vector",
             scale_vector},
            {"Multiply_VectorFloat", static_getter | FUNC_HasDefaults,
             stock::major == 4 ? "Vector A, Float B -> Vector" : "Vector A, Double B -> Vector",
             scale_vector},
        });
    declare.add_counted_enum("EDrawDebugTrace", EnumForm::Namespaced,
                             "None ForOneFrame ForDuration Persistent EDrawDebugTrace_MAX");
    declare.reopen("KismetSystemLibrary");
    declare_natives(
        declare,
        {{"LineTraceSingle", static_callable | FUNC_HasDefaults,
          "const Object* WorldContextObject, const Vector Start, const Vector End, "
          "Enum<ETraceTypeQuery,Byte> TraceChannel, Bool bTraceComplex, in Array<Actor*> ActorsToIgnore, "
          "Enum<EDrawDebugTrace,Byte> DrawDebugType, out HitResult OutHit, Bool bIgnoreSelf, "
          "LinearColor TraceColor, LinearColor TraceHitColor, Float DrawTime -> Bool",
          line_trace}});
}

} // namespace sandbox
