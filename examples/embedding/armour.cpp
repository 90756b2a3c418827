// A plug-in for a game or mod loader that has its own way into the process.

#include <uthunk/uthunk.hpp>

#include <cstdio>

// The host calls this once, on the game thread, after the engine has started.
extern "C" bool armour_start() {
    try {
        uthunk::attach();
        uthunk::hook("BP_Drone_C.TakeHit", [](uthunk::Call& call) {
            call.set(0, call.get<float>(0) / 2);
        }).keep();
        uthunk::hook_post("BP_Drone_C.TakeHit", [](uthunk::Call& call) {
            std::printf("health %.3f\n", call.result<float>());
        }).keep();
        return true;
    } catch (const uthunk::Error& error) {
        std::fprintf(stderr, "armour: %s\n", error.what());
        return false;
    }
}
