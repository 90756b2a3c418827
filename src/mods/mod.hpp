#pragma once

#include "lua/state.hpp"

#include <filesystem>
#include <span>

namespace uthunk::mods {

struct Script {
    std::filesystem::path file;
    std::string text;
};

struct ModSource {
    std::string name;
    std::vector<Script> scripts;
    bool is_folder = false;
};

// Each folder is a mod that starts at its main.lua. All the files together are one more, in the first one's
// place. Throws if any cannot be read.
std::vector<ModSource> read_mods(std::span<const std::filesystem::path> paths);

// Runs the scripts in a new state. An error is logged, and what was registered before it stays.
std::unique_ptr<lua::State> start_mod(const ModSource& source, bool tag_output);

} // namespace uthunk::mods
