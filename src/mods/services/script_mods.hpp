#pragma once

// The mods' AngelScript. In a build without it, compiling fails and nothing else happens.

#include "lua/core/boundary.hpp"

namespace uthunk::mods {

// Adds them to the table on top.
void add_script_functions(lua_State* L);

// For the manager. Takes the mod's name, the paths of its files, and a table with `tagged`, `cache`, `dir`,
// `is_test`, `is_full` and `is_loading`. Returns the result's name, the message, and the lines for `uthunk
// check`.
int compile_scripts(lua_State* L,
                    void (*print_line)(std::string_view name, bool tagged, base::Level, std::string_view));

// As in angelscript/scripts.hpp.
std::uint64_t running_script_call();
void stop_script_call(std::uint64_t call);

} // namespace uthunk::mods
