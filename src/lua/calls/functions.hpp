#pragma once

// UFunctions as Lua functions. Each is a C closure whose code is swapped between its thunk and the
// generic path, so a change of mode reaches the functions that scripts already hold.

#include "engine/reflection.hpp"
#include "lua/core/state.hpp"

namespace uthunk::lua {

void open_functions(State& state);
void push_function(lua_State* L, engine::Function function);

// Null unless the value is what push_function gave for a function that is still loaded.
engine::Function function_behind(lua_State* L, int index);

// Has each function choose its back end again on its next call.
void rebind_functions(State& state);
// Returns whether there were any.
bool sweep_functions(State& state);

// Runs the closure that Lua is calling.
int run_closure_generically(lua_State* L);

plan::Explanation explain_call(lua_State* L, engine::Function function);

struct CallStats {
    std::string function;
    plan::Path path;
    std::uint64_t calls;
    std::uint64_t guard_exits;
};

// Of the functions that have been called, or if `only` is not null, of that one.
std::vector<CallStats> call_stats(const State& state, engine::Function only);

struct FunctionOnThunk {
    const plan::Function* function = nullptr;
    jit::CallRecord* record = nullptr;
};

// What the closure at that address calls, if it does so through a thunk. Both last until the next sweep.
FunctionOnThunk function_on_thunk(const State& state, const void* closure);

} // namespace uthunk::lua
