#pragma once

#include "lua/boundary.hpp"

#include <span>

namespace uthunk::lua {

// The lower-case methods that every object has, such as get_name.
std::span<const luaL_Reg> object_methods();

} // namespace uthunk::lua
