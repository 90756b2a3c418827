#pragma once

#include <sandbox/game.hpp>

namespace sandbox {

// start() without the loading frame, which is then the first tick().
void boot(const Options& options);

} // namespace sandbox
