#pragma once

#include "hook/hooks.hpp"
#include "hook/patch.hpp"
#include "jit/engine/hook_plan.hpp"
#include "jit/x64/code.hpp"
#include "uthunk/mode.hpp"

#include <atomic>

namespace uthunk::hooks {

// The listeners of one function at one time. Adding or removing one makes a new chain.
struct Chain {
    std::vector<std::shared_ptr<Listener>> listeners;
    jit::Code thunk;
    Mode mode = Mode::jit;
    std::uint32_t active = 0; // calls on the stack

    // For the generic path, which makes it on first use: the listeners' positions by the one object that each
    // wants, or by null. A mod may have a hook for each of thousands of actors.
    std::vector<std::pair<const void*, std::uint32_t>> by_object = {};
};

// A function that is or was hooked. It lasts as long as the function, since another thread may be in its
// gate.
struct Site : jit::Gate {
    std::shared_ptr<const plan::Function> function;
    jit::Code gate;
    std::unique_ptr<Chain> chain; // null while the function is not patched

    std::atomic<engine::Exec> original = nullptr;
    // The last is the plan's. A call may still be running by way of an earlier one.
    std::vector<std::unique_ptr<Patch>> patches;
    std::atomic<std::uint64_t> calls_on_other_threads = 0;
    std::atomic<bool> warns_of_other_threads = false; // more than a bystander has come
    std::atomic<bool> has_warned = false;
};

// Throws, and changes nothing, if its function cannot be hooked.
void attach(const std::shared_ptr<Listener>& listener);
bool has_listener(engine::Function function, const Subscription& subscription);
// Takes the listeners whose hooks are removed off the function.
void detach_removed(const plan::Function& function);
void collect_sites();
// The hooked calls that are on the game thread's stack.
std::int32_t count_running_chains();

// False once a collection during the call has freed its object, in a game whose collector uthunk could not
// hold off.
bool self_exists(const HookCall* call);

// The generic path's GateTargets.
void dispatch(void* context, void* frame, void* result, void* gate);
void run_out_of_stack(void* context, void* frame, void* result, void* gate);
void run_unhooked(void* context, void* frame, void* result, void* gate);

} // namespace uthunk::hooks
