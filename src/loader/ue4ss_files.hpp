#pragma once

// What a UE4SS folder says about the game's engine. Such files are often made for another build of the game,
// so they only propose.

#include "engine/discovery/overrides.hpp"

#include <filesystem>

namespace uthunk::loader {

// Reads MemberVariableLayout.ini, VTableLayout.ini and the version in UE4SS-settings.ini, each from the first
// of the folders that has it. Returns a sentence for each file or line that it cannot use.
std::vector<std::string> read_ue4ss_files(std::span<const std::filesystem::path> folders,
                                          engine::Overrides& overrides);

} // namespace uthunk::loader
