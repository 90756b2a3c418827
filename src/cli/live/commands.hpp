#pragma once

// The commands that look into a running game. `place` is as for GameClient. Each returns the exit status, and
// throws if it cannot start.

#include "cli/process.hpp"

namespace uthunk::cli {

// Without code, it reads from standard input. An empty `mod` is the console's state.
int attach(const std::string& place, const std::string& mod, const Words& code);

// Serves the page until the process is ended. The port 0 is any.
int inspect(const std::string& place, int port, bool opens_browser);

// The Debug Adapter Protocol, on standard input and output.
int debug(const std::string& place);

} // namespace uthunk::cli
