#pragma once

#include "lua/ue/ue_state.hpp"
#include "sandbox_names.hpp"

#include <benchmark/benchmark.h>

#include <functional>

namespace uthunk::bench {

inline constexpr int drone_count = 1000;
// Operations per entry into Lua or bytecode, so that the entry itself is not what is measured.
inline constexpr int batch = 1000;

// Registers CASE/IMPL. What the body throws is reported as that benchmark's error.
void add_case(std::string_view name, std::string_view implementation,
              std::function<void(benchmark::State&)> body);

// Registers a function that takes those arguments after the timer.
template <class Measure, class First, class... Rest>
void add_case(std::string_view name, std::string_view implementation, Measure measure, First first,
              Rest... rest) {
    add_case(name, implementation, [=](benchmark::State& timer) { measure(timer, first, rest...); });
}

// A new state in that implementation's mode. Only `compiled` has the compiler on.
std::unique_ptr<lua::UeState> new_state(std::string_view implementation);
// Has `body` run until its code has settled, which the clock must not hold up.
void warm_up(const std::function<void()>& body, int calls);
// Throws on an error.
void run(lua::State& state, std::string_view source);

// Prints what the first use of each function in the game costs.
void report_thunks();
void report_compiling();

void add_body_cases();
void add_call_cases();
void add_first_use_cases();
void add_hook_cases();
void add_exec_cases();
void add_program_cases();
void add_script_cases();

} // namespace uthunk::bench
