#pragma once

// A data table's rows, as a live map from their names. Reflection does not describe that map.

#include "lua/core/boundary.hpp"

namespace uthunk::lua {

// Takes the reference to a data table at that positive index, and throws if it is none.
void push_rows(lua_State* L, int index);

// Pushes a table with a copy of each row, unless the value at that index is something else. Run it with the
// collector paused.
bool push_copy_of_rows(lua_State* L, int index);

} // namespace uthunk::lua
