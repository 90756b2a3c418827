#pragma once

// Adding and removing hooks. Game thread only.
//
// A listener may add or remove hooks, its own included, and may call the function that it listens to. Each
// call runs the listeners that the function had when it began, except those removed since.

#include "jit/hook_data.hpp"

#include <memory>
#include <span>

namespace uthunk::hooks {

using jit::Filter;
using jit::HookCall;
using jit::Phase;

using Id = std::int64_t;

// Destroyed once it is removed and no call that could run it is on the stack.
struct Listener : jit::Listener {
    Listener() = default;
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    virtual ~Listener() = default;

    // Counts a failure, and logs the first ten and then every power of ten: a tick hook fails every frame.
    void report(std::string_view what, std::string_view message) noexcept;

    std::shared_ptr<const plan::Function> function;
    std::string owner; // for messages
    Id id = 0;
    std::uint64_t errors = 0;
};

// Throws, and changes nothing, if the listener's function cannot be hooked.
Id add(const std::shared_ptr<Listener>& listener);
// Ignores unknown ids. A function's last removal restores it exactly.
void remove(std::span<const Id> ids);

// Skips the body, and the first time gives the result its zero value.
void block(const plan::Function& function, HookCall& call);

// Call after changing modes.
void apply_modes();
// Frees what removed hooks and unloaded functions have left.
void collect();

// Empty unless the function is hooked.
std::optional<plan::Explanation> explain(const plan::Function& function, bool with_listing);
std::uint64_t calls_on_other_threads(const plan::Function& function);

} // namespace uthunk::hooks
