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

void (*frame_listener)(float) = nullptr;

void hooked_tick(void* engine, float delta_seconds, bool idle) {
    const auto listener = frame_listener;
    before_tick();
    if (listener != nullptr) {
        listener(delta_seconds);
    }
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

void set_frame_listener(void (*listener)(float)) {
    frame_listener = listener;
}

void unhook_tick() {
    os::patch_pointer(patched_slot, reinterpret_cast<void*>(original_tick));
}

} // namespace uthunk::engine
