#pragma once

#include "cli/sandbox_run.hpp"

namespace uthunk::cli {

struct ModTests {
    std::string mod;
    std::string filter; // a part of the names of the tests to run
    std::string junit;  // the file for the report, if any
};

// Runs each of the mod's tests/*.lua in a sandbox of its own. Returns the exit status.
int run_mod_tests(const ModTests& tests, const SandboxRun& sandbox);

} // namespace uthunk::cli
