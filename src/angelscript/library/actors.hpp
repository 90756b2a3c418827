#pragma once

// Spawning, destroying and adding components, through the engine's reflected functions. Each throws if the
// game lacks one, or refuses.

#include "engine/reflection.hpp"

#include <array>

namespace uthunk::angelscript {

struct Placement {
    std::array<double, 3> location{};
    std::array<double, 3> rotation{}; // pitch, yaw and roll
    std::array<double, 3> scale{1, 1, 1};
};

// Null if the engine refuses. With `always`, it does not mind what is in the way.
engine::Object begin_spawning(engine::Object context, engine::Class type, const Placement& placement,
                              engine::Object owner = {}, bool always = false);
void finish_spawning(engine::Object actor, const Placement& placement);
void destroy_actor(engine::Object actor);
// As much of it as the game has functions for.
Placement placement_of(engine::Object actor);

std::vector<engine::Object> components_of(engine::Object actor, engine::Class type);
// The first, or with a name the one that has it. Null if there is none.
engine::Object find_component(engine::Object actor, engine::Class type, engine::FName name);
engine::Object add_component(engine::Object actor, engine::Class type, engine::FName name);

} // namespace uthunk::angelscript
