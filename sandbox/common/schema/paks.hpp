// The game's project folder, and the stand-in paks below it. Paths are UTF-8.
#pragma once

#include "common/schema/schema.hpp"

namespace sandbox {

// The folder above the Binaries that holds the program, or empty.
std::string project_of_program(const std::string& program);

// Absolute, and with a slash at its end. Empty stands for the working folder. Throws if there is no such
// folder.
std::string project_directory(const std::string& project);

// Adds what the pak holds and the game does not. `engine` is the profile's version.
void mount(Schema& game, Schema pak, Version engine);

// Mounts every .pak below Content/Paks, in the order of their paths. One that cannot be read gets a warning.
void mount_paks(Schema& game, const std::string& project_directory, Version engine);

} // namespace sandbox
