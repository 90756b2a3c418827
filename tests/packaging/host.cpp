// A game that loads the plug-in of examples/embedding, and runs two frames.

#include <sandbox/game.hpp>

#include <dlfcn.h>

#include <cstdio>

int main(int count, char** words) {
    sandbox::Options options;
    options.actors = 1;
    sandbox::start(options);
    void* plug_in = count == 2 ? dlopen(words[1], RTLD_NOW) : nullptr;
    void* start = plug_in != nullptr ? dlsym(plug_in, "armour_start") : nullptr;
    if (start == nullptr || !reinterpret_cast<bool (*)()>(start)()) {
        std::fprintf(stderr, "the plug-in did not start: %s\n", start == nullptr ? dlerror() : "see above");
        return 1;
    }
    sandbox::tick();
    sandbox::tick();
}
