#pragma once

// Adding and removing hooks. Game thread only.
//
// A listener may add or remove hooks, its own included, and may call the function that it listens to. Each
// call runs the listeners that the function had when it began, except those removed since.

#include "base/profile.hpp"
#include "engine/reflection.hpp"
#include "hook/listener.hpp"

#include <functional>
#include <memory>
#include <span>

namespace uthunk::hooks {

using Id = std::int64_t;

// One hook, as its maker sees it. It has a listener on each function that it covers.
struct Subscription {
    Subscription() = default;
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    virtual ~Subscription() = default;

    // Says how the listener runs. It may be called while the engine makes an object, so it runs no
    // Lua.
    virtual std::shared_ptr<Listener> make_listener(const plan::Function& function) = 0;
    // Why no thunk may run it just now, or null. Call rebuild_chains() when that changes.
    [[nodiscard]] virtual const char* need_for_generic_path() const { return nullptr; }

    std::string owner; // for messages
    std::string name;  // the function's path, or a tail of it until the function has been seen
    Phase phase = Phase::pre;
    Filter filter;
    bool replaces_body = false; // a pre-hook that runs in the body's place, for tests. The newest counts
    bool overrides = false;     // also covers the functions that override it
    bool deferred = false;      // also covers any function of that name that is loaded later
    // If it is set, it covers each function, present or future, that this accepts and that can be hooked.
    std::function<bool(engine::Function)> chooses;
    // A tool's, which may lie on every function: it gets no thunk of its own, no warning and no profile.
    bool is_bystander = false;
    // Else its HookCall may have no parameters, which spares a native's arguments a second evaluator.
    bool reads_parameters = true;

    Id id = 0;
    ListenerProgress progress;
    std::uint64_t errors = 0;
    base::Profile::Duration time{}; // these two only while profiling is on
    std::uint64_t sampled_exits = 0;
    std::vector<std::shared_ptr<const plan::Function>> targets; // those that `name` stands for
    std::vector<std::shared_ptr<const plan::Function>> covered; // and their overrides
};

// Throws, and changes nothing, if the function cannot be hooked. It may be null for a hook that is deferred,
// or that chooses.
Id add(const std::shared_ptr<Subscription>& subscription, engine::Function function);
// Null once it is removed.
const Subscription* find(Id id);
// Ignores unknown ids. A function's last removal restores it exactly.
void remove(std::span<const Id> ids);

// Skips the body, and the first time gives the result its zero value.
void block(const plan::Function& function, HookCall& call);

// Extends deferred hooks and those on overrides to the functions loaded since. It also happens by itself,
// before the game thread next makes an instance of anything, except in UE3.
void cover_new_functions(engine::Function in_use = {});

// Call after changing modes.
void apply_modes();
// Makes each chain anew, for the profiler as it is now.
void rebuild_chains();
// Frees what removed hooks and unloaded functions have left.
void collect();

// Empty unless the function is hooked.
std::optional<plan::Explanation> explain(const plan::Function& function, bool with_listing);
// Null unless the function is hooked.
const plan::Function* plan_if_hooked(engine::Function function);
// What its exec pointer would be without hooks.
engine::Exec original_exec(const plan::Function& function);
std::uint64_t calls_on_other_threads(const plan::Function& function);

} // namespace uthunk::hooks
