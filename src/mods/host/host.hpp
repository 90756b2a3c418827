#pragma once

// Runs the manager, which is written in Lua, for the rest of the process's life. It decides which mods run,
// and gets their states from here.

#include "mods/host/dialect.hpp"
#include "mods/host/instruments.hpp"

#include <filesystem>

namespace uthunk::mods {

// A script of uthunk's own that runs with the last mod's globals, once all have loaded.
struct Tool {
    std::string name;
    std::string_view script; // empty for none
    std::vector<std::string> arguments;
};

struct Options {
    Instruments instruments;
    Tool tool;
    // Where clients find the game. With none there is no channel, and the root is added to any.
    std::vector<std::filesystem::path> control_folders = {};
    bool waits_for_debugger = false;      // before any mod loads
    std::vector<const Dialect*> dialects; // beside `ue`
    void (*on_chosen_status)() = nullptr; // a script has called os.exit
};

// A mod that is named, and not found in a root.
struct Source {
    std::filesystem::path folder;
    std::vector<std::pair<std::filesystem::path, std::string>> scripts; // for loose files
};

// With no sources, the roots' mods run. Call it once, on the game thread after attaching.
void start_manager(const std::filesystem::path& root, const std::filesystem::path& program_folder,
                   const std::vector<Source>& sources, const Options& options);

} // namespace uthunk::mods
