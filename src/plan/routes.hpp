#pragma once

// How each generation of the engine lets a function be called and hooked.

#include "engine/reflection.hpp"
#include "plan/types.hpp"

namespace uthunk::plan {

// Both complete a plan that has its parameters.
void plan_ue3_routes(engine::Function function, Function& plan);
void plan_ue4_routes(engine::Function function, Function& plan);

} // namespace uthunk::plan
