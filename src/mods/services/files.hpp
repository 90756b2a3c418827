#pragma once

// The file functions of the mod host's Lua. Its paths are UTF-8, with '/' between the parts.

#include "lua/core/boundary.hpp"

#include <filesystem>
#include <vector>

namespace uthunk::mods {

// Adds them to the table on top.
void add_file_functions(lua_State* L);

bool is_hidden(const std::filesystem::path& path);
// Sorted. Empty for a folder that cannot be read.
std::vector<std::filesystem::directory_entry> entries_of(const std::filesystem::path& folder);
// A line that is the same until the file changes.
std::string fingerprint_of(const std::filesystem::path& file);
// The entry of that name in any letter case, or else the path that it would have.
std::filesystem::path child_of(const std::filesystem::path& folder, const std::filesystem::path& name);

// Makes the folder too, or throws. The file is either as it was or whole, whenever the process ends.
void write_whole(const std::filesystem::path& given, std::string_view text);

} // namespace uthunk::mods
