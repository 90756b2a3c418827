#pragma once

// Lua functions as hooks. They run on the state's main thread, always in a protected call.

#include "hook/hooks.hpp"
#include "lua/state.hpp"

namespace uthunk::lua {

void open_listeners(State& state);
// Removes all of the state's hooks.
void close_listeners(State& state);

// Hooks `function` with the Lua function at `index`.
hooks::Id add_listener(lua_State* L, const std::shared_ptr<const plan::Function>& function, int index,
                       hooks::Phase phase, const hooks::Filter& filter);
// Ignores an id that is not one of this state's.
void remove_listener(State& state, hooks::Id id);

struct HookStats {
    hooks::Id id;
    std::shared_ptr<const plan::Function> function;
    std::uint64_t calls;
    std::uint64_t errors;
};

std::vector<HookStats> hook_stats(const State& state);

} // namespace uthunk::lua
