#include "engine/tick.hpp"

#include "os/log.hpp"
#include "os/memory.hpp"

namespace uthunk::engine {
namespace {

using Tick = void (*)(void* engine, float delta_seconds, bool idle);

// Written before the patch that publishes them.
void** patched_slot = nullptr;
Tick original_tick = nullptr;
TickCallback before_tick = nullptr;

void hooked_tick(void* engine, float delta_seconds, bool idle) {
    before_tick();
    original_tick(engine, delta_seconds, idle);
}

} // namespace

void hook_tick(const Binding& binding, TickCallback callback) {
    patched_slot = binding.tick_slot;
    original_tick = reinterpret_cast<Tick>(*patched_slot);
    before_tick = callback;
    if (!os::patch_pointer(patched_slot, reinterpret_cast<void*>(hooked_tick))) {
        fail("discovery failed at step 'engine tick': the engine's vtable cannot be written");
    }
}

void unhook_tick() {
    os::patch_pointer(patched_slot, reinterpret_cast<void*>(original_tick));
}

} // namespace uthunk::engine
