#pragma once

#include "cli/process.hpp"

namespace uthunk::cli {

struct SandboxRun {
    std::string profile; // empty for the one nearest to the dump, or else the newest
    std::string dump;
    int actors = 10;
    int objects = 0;
    int ticks = 60;
    Words game_options; // for the sandbox, such as --server
    Words paths;        // scripts and mod folders
    Words tool;         // one of src/tools, and its arguments
    Words environment;  // "NAME=value", for the runtime
    // The reading end of a pipe. The game then runs in real time, until the other end is closed.
    std::optional<os::Handle> until;
    std::optional<os::Handle> output;
};

Words profiles();

// Starts the sandbox with the runtime loaded as into a game, and returns the command's exit status.
// Throws if it cannot be started.
int run_in_sandbox(const SandboxRun& run);

// The same in real time, until this process is told to end. Clients find it through the current folder.
int run_live(SandboxRun run);

} // namespace uthunk::cli
