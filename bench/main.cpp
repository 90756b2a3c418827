#include "baselines/sdk.hpp"
#include "harness.hpp"
#include "jit/compiler/candidate.hpp"
#include "jit/compiler/policy.hpp"
#include "uthunk/uthunk.hpp"

#include <sandbox/game.hpp>

namespace uthunk::bench {

void add_case(std::string_view name, std::string_view implementation,
              std::function<void(benchmark::State&)> body) {
    const auto checked = [body = std::move(body)](benchmark::State& timer) {
        try {
            body(timer);
        } catch (const Error& error) {
            timer.SkipWithError(error.what());
        }
    };
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library's registry owns it
    benchmark::RegisterBenchmark(fmt::format("{}/{}", name, implementation).c_str(), checked);
}

std::unique_ptr<lua::UeState> new_state(std::string_view implementation) {
    set_mode(implementation == "generic" ? Mode::generic : Mode::jit);
    jit::compiler::set_policy(implementation == "compiled" ? jit::compiler::Policy::hot
                                                           : jit::compiler::Policy::off);
    return std::make_unique<lua::UeState>("bench", [](const lua::State&, base::Level, std::string_view) {});
}

void warm_up(const std::function<void()>& body, int calls) {
    for (int call = 0; call < calls; ++call) {
        jit::compiler::set_compiling_paid_until({});
        body();
    }
}

void run(lua::State& state, std::string_view source) {
    if (const auto error = state.run(source, "=bench")) {
        fail("{}", *error);
    }
}

} // namespace uthunk::bench

int main(int count, char** words) {
    if (count == 3 && words[1] == std::string_view("--thunks-of")) {
        sandbox::start({.dump = words[2]});
        uthunk::attach();
        uthunk::bench::report_thunks();
        return 0;
    }
    const bool only_compiling = count == 2 && words[1] == std::string_view("--compiling");
    benchmark::Initialize(&count, words);
    if (!only_compiling && benchmark::ReportUnrecognizedArguments(count, words)) {
        return 2;
    }
    sandbox::start({.dump = "", .actors = uthunk::bench::drone_count});
    uthunk::attach();
    uthunk::bench::sdk.look_up();
    if (only_compiling) {
        uthunk::bench::report_compiling();
        return 0;
    }
    uthunk::bench::add_body_cases();
    uthunk::bench::add_call_cases();
    uthunk::bench::add_hook_cases();
    if (!uthunk::bench::is_ue3()) {
        uthunk::bench::add_program_cases();
        uthunk::bench::add_first_use_cases();
        uthunk::bench::add_exec_cases();
#ifdef UTHUNK_ANGELSCRIPT
        uthunk::bench::add_script_cases();
#endif
    }
    benchmark::RunSpecifiedBenchmarks();
    return 0;
}
