#pragma once

// Where a mod keeps its AngelScript.

#include "angelscript/scripts.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace uthunk::mods {

// The .as files below the mod's Script folder, sorted, without the folders that a shipped game skips.
std::vector<std::filesystem::path> script_files(const std::filesystem::path& mod_folder);

// Those that the mod's Config/DefaultGameplayTags.ini and Config/Tags/*.ini list, as a project has them.
std::vector<std::string> gameplay_tags_of(const std::filesystem::path& mod_folder);
// Those that its Config/DefaultEngine.ini names.
angelscript::Channels channels_of(const std::filesystem::path& mod_folder);

// The others that are compiled with this file, if it is below a Script folder.
std::vector<std::filesystem::path> neighbours_of(const std::filesystem::path& file);

} // namespace uthunk::mods
