#pragma once

// What the command does with a mod's folder without running it.

#include "cli/process.hpp"

namespace uthunk::cli {

// The mod whose folder this is, or holds this one. Empty if there is none.
Words mod_around(const std::string& folder);

// Writes a zip that unpacks into `mods`. With an empty `archive`, it is named after the folder.
void pack_mod(const std::string& folder, const std::string& archive);

} // namespace uthunk::cli
