#pragma once

// Parts of the `native` module. Each adds its functions to the table on top, and is in the file of its name.

#include "lua/core/boundary.hpp"

namespace uthunk::mods {

void add_new_object_functions(lua_State* L);
void add_kept_value_functions(lua_State* L);
void add_save_text_functions(lua_State* L);
void add_client_functions(lua_State* L);
void add_inspection_functions(lua_State* L);
void add_line_hook_functions(lua_State* L);
void add_profile_functions(lua_State* L);
void add_native_module_functions(lua_State* L);
// The state that calls `connect_console` gets the messages "command" and "command_done".
void add_console_functions(lua_State* L);

// Pushes a list of what `push_item` pushes for each, and returns 1.
template <class Items, class Push>
int push_list(lua_State* L, const Items& items, Push push_item) {
    lua_newtable(L);
    lua_Integer count = 0;
    for (const auto& item : items) {
        push_item(L, item);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

} // namespace uthunk::mods
