#pragma once

// logs/discovery.txt. It has no path in it but the program's name, so that it can be posted as it is.

#include "engine/discovery/findings.hpp"

#include <filesystem>

namespace uthunk::loader {

struct Attempt {
    engine::Overrides given;
    engine::Report report;
    std::vector<std::string> unusable; // files and lines of UE4SS's
};

// What became of it.
struct Outcome {
    std::string text;
    std::string next;                       // the next thing to try
    const engine::Binding* found = nullptr; // for the features that are off
};

// The advice after that failure, and for a game that is found or attached.
std::string advice_after(const engine::DiscoveryFailure& failure, const engine::Overrides& given);
std::string advice_for(const engine::Binding& found, const engine::Overrides& given);

void write_discovery_file(const std::filesystem::path& root, const Attempt& attempt, const Outcome& outcome);

} // namespace uthunk::loader
