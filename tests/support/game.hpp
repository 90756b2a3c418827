#pragma once

// Every test runs in one sandbox, which main() starts and attaches to.

#include "engine/reflection.hpp"
#include "jit/compiler/policy.hpp"
#include "lua/ue/ue_state.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace uthunk::test {

struct BackEnd {
    const char* name;
    Mode mode;
    jit::Abi abi;
    jit::compiler::Policy policy = jit::compiler::Policy::hot;
};

inline constexpr std::array back_ends{
    BackEnd{"jit", Mode::jit, jit::host_abi},
    BackEnd{"jit_win64", Mode::jit, jit::Abi::win64, jit::compiler::Policy::eager},
    BackEnd{"eager", Mode::jit, jit::host_abi, jit::compiler::Policy::eager},
    BackEnd{"generic", Mode::generic, jit::host_abi}, BackEnd{"verify", Mode::verify, jit::host_abi}};

// What the runtime has logged since the last call, one entry per line that it wrote.
std::vector<std::string> take_log();

// A Lua state with the harness loaded, on one back end. It fails the test if anything logged was not taken.
class Mod {
public:
    explicit Mod(const BackEnd& back_end = back_ends[0], const std::string& name = "test");
    Mod(const Mod&) = delete;
    Mod& operator=(const Mod&) = delete;
    ~Mod();

    // Fails the test on an error.
    void run(std::string_view source);
    void run_file(const std::string& path);

    lua::UeState state;
};

// Fails the test unless `action` throws an Error whose message has `part` in it.
template <class Action>
void expect_error(std::string_view part, Action action) {
    try {
        action();
        ADD_FAILURE() << "no error, but expected: " << part;
    } catch (const Error& error) {
        EXPECT_NE(std::string_view(error.what()).find(part), std::string_view::npos) << error.what();
    }
}

// Through ProcessEvent, on the default object of the function's class unless another is given.
void call(std::string_view function, void* params, void* object = nullptr);

} // namespace uthunk::test
