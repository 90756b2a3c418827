#pragma once

#include <sandbox/game.hpp>

namespace sandbox {

// start() without the loading frame, which is then the first tick().
void boot(const Options& options);

// While this is on, every tick() is a loading frame. So is the first one after it.
void keep_loading(bool on);

// What the engine does between its last frame and freeing its objects.
void shut_down();

// Prints the real addresses, offsets and slots, one `name = value` to a line. Throws in UE3.
void print_facts();

// The executable's main, with UTF-8 arguments.
int run_command(int count, char** words);

} // namespace sandbox
