#pragma once

#include "jit/lua_data.hpp"

namespace uthunk::lua {

const jit::LuaHelpers& thunk_helpers();

} // namespace uthunk::lua
