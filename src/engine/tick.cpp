#include "engine/tick.hpp"

#include "base/log.hpp"
#include "engine/generation.hpp"
#include "os/memory.hpp"

#include <mutex>

namespace uthunk::engine {
namespace {

// Written before the patch that publishes them.
void* original = nullptr;
void* hook = nullptr;
TickCallback before_tick = nullptr;

std::mutex patching;
bool is_in_vtable = false; // and else the exec pointer of a function
void** patched_slot = nullptr;

void (*frame_listener)(float) = nullptr;

bool patch_tick(void** slot, void* value) {
    if (is_in_vtable) {
        return os::patch_pointer(slot, value);
    }
    publish(static_cast<void*>(slot), value);
    return true;
}

} // namespace

void hook_tick(const Binding& binding, TickCallback callback) {
    const std::lock_guard lock(patching);
    original = load<void*>(binding.tick_slot);
    is_in_vtable = binding.layout.slots.tick != 0;
    hook = binding.generation->tick_hook(binding.layout, original);
    before_tick = callback;
    if (!patch_tick(binding.tick_slot, hook)) {
        fail("discovery failed at step 'engine tick': the engine's vtable cannot be written");
    }
    patched_slot = binding.tick_slot;
}

void set_frame_listener(void (*listener)(float)) {
    frame_listener = listener;
}

void renew_tick_hook() {
    const std::lock_guard lock(patching);
    void* present = nullptr;
    if (os::try_read(reinterpret_cast<std::uintptr_t>(patched_slot), static_cast<void*>(&present),
                     sizeof present) &&
        present == original) {
        patch_tick(patched_slot, hook);
    }
}

void unhook_tick() {
    const std::lock_guard lock(patching);
    patch_tick(std::exchange(patched_slot, nullptr), original);
}

bool begin_frame() {
    const bool was_listening = frame_listener != nullptr;
    before_tick();
    return was_listening && frame_listener != nullptr;
}

void advance(float seconds) {
    frame_listener(seconds);
}

} // namespace uthunk::engine
