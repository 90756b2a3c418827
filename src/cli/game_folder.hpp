#pragma once

// The commands that work on a game's own files. Each throws on failure.

#include "cli/process.hpp"

#include <array>

namespace uthunk::cli {

// In the order in which they are tried.
inline constexpr std::array<std::string_view, 3> proxy_names{"dwmapi", "version", "dinput8"};

struct Installation {
    std::string game;  // its root folder, its executable's folder or its executable
    std::string proxy; // empty for the first name that is free
    std::string from;  // empty for this program's folder
};

void install(const Installation& wanted);
// Leaves the root folder, which holds the user's mods and saves.
void uninstall(const std::string& game);

// Of the games in that folder, whether they have one or not.
std::vector<std::filesystem::path> roots_under(const std::filesystem::path& folder);

// An empty `root` is that of the game which the command or the current folder belongs to.
int launch(const Words& command, const std::string& root);

} // namespace uthunk::cli
