#pragma once

#include "cli/process.hpp"

namespace uthunk::cli {

struct SandboxRun {
    std::string profile; // empty for the one nearest to the dump, or else the newest
    std::string dump;
    int actors = 10;
    int ticks = 60;
    Words paths;       // scripts and mod folders
    Words tool;        // one of src/tools, and its arguments
    Words environment; // "NAME=value", for the runtime
};

Words profiles();

// Starts the sandbox with the runtime loaded as into a game, and returns the command's exit status.
// Throws if it cannot be started.
int run_in_sandbox(const SandboxRun& run);

} // namespace uthunk::cli
