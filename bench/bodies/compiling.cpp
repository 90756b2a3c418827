// What it costs to compile a hook.

#include "bodies/drones.hpp"
#include "embedded_scripts.hpp"
#include "harness.hpp"
#include "jit/compiler/candidate.hpp"
#include "jit/compiler/compiler.hpp"

#include <algorithm>
#include <chrono>

namespace uthunk::bench {

void report_compiling() {
    constexpr int rounds = 201;
    fmt::print("| Compiling a hook of 20 lines | Median, µs | Bytes of code |\n| --- | --- | --- |\n");
    for (const char* name : {"medic", "patrol", "hazards"}) {
        const auto state = new_state("compiled");
        reset_drones(find_drones());
        run(*state,
            fmt::format("ue.watch('{}', ({}).{}) ue.find_class('SandboxLibrary'):get_default():RunFrames(30)",
                        sandbox_names().tick, call_of_script("bodies.long_hooks", ""), name));
        jit::compiler::Candidate& hook = **state->compiler->candidates.begin();
        if (hook.unit() == nullptr) {
            fail("{} is not compiled: {}", name, hook.reason());
        }
        // From the feedback, with every branch that the drones take, to callable code with unwind data.
        std::vector<double> microseconds;
        for (std::string reason; microseconds.size() < rounds;) {
            const auto start = std::chrono::steady_clock::now();
            const auto unit = hook.build(reason);
            microseconds.push_back(
                std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
        }
        std::ranges::sort(microseconds);
        fmt::print("| `{}` | {:.0f} | {} |\n", name, microseconds[rounds / 2], hook.unit()->code_size);
    }
}

} // namespace uthunk::bench
