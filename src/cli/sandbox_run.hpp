#pragma once

#include <string>
#include <vector>

namespace uthunk::cli {

inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;

struct SandboxRun {
    std::string profile; // empty for the one nearest to the dump, or else the newest
    std::string dump;
    int actors = 10;
    int ticks = 60;
    std::vector<std::string> environment; // "NAME=value", for the runtime
};

// Oldest first.
std::vector<std::string> profiles();

// Starts the sandbox with libuthunk.so preloaded, and returns the command's exit status.
// Throws if it cannot be started.
int run_in_sandbox(const SandboxRun& run);

} // namespace uthunk::cli
