// Compares generated hooks and programs, compiled and interpreted. UTHUNK_FUZZ_SECONDS makes it run for that
// long, from the seed in UTHUNK_FUZZ_SEED on.

#include "jit/compiler/candidate.hpp"
#include "support/game.hpp"

#include <algorithm>
#include <cstdlib>

namespace uthunk::test {
namespace {

namespace ir = jit::compiler;

// Each guard that a call passes takes one off, and the one that reaches zero fails.
std::int64_t guards_left = 0;
std::int64_t guards_given = 0;
std::int64_t most_guards = 0;

bool can_be_forced(const ir::Graph& graph, const ir::Operation& operation) {
    // The guards on a helper's answer and on a callback's error come after the effect.
    return operation.exit != ir::Operation::no_exit && operation.op < ir::Op::step &&
           !std::string_view(graph.exits[static_cast<std::size_t>(operation.exit)].cause)
                .starts_with("a callback") &&
           (operation.op != ir::Op::guard || graph[operation.operands[0]].op != ir::Op::call);
}

void add_countdowns(ir::Graph& graph) {
    if (graph.snapshots.empty() || getstr(graph.snapshots.front().frames.front().context->function->source) !=
                                       std::string_view("=generated")) {
        return;
    }
    const ir::Routine& countdown = graph.routines.emplace_back(
        ir::Routine{"count down", nullptr, [](const ir::NativeSite& site) {
                        site.a.load(jit::x86::rax, jit::Symbol(&guards_left, "the guards that are left"));
                        site.a.dec(jit::at(jit::x86::rax, 0));
                        site.a.jz(site.fail);
                    }});
    for (ir::BasicBlock& block : graph.blocks) {
        for (const ir::Ref ref : std::exchange(block.body, {})) {
            if (can_be_forced(graph, graph[ref])) {
                // Such an exit teaches nothing, so the code stays as it is.
                ir::Exit exit = graph.exits[static_cast<std::size_t>(graph[ref].exit)];
                exit.kind = ir::Exit::Kind::interrupt;
                graph.operations.push_back({.op = ir::Op::native,
                                            .exit = static_cast<int>(graph.exits.size()),
                                            .routine = &countdown});
                graph.exits.push_back(exit);
                block.body.push_back(static_cast<ir::Ref>(graph.operations.size() - 1));
            }
            block.body.push_back(ref);
        }
    }
}

int fail_guard(lua_State* L) {
    most_guards = std::max(most_guards, guards_given - guards_left);
    guards_left = guards_given = lua_tointeger(L, 1);
    return 0;
}

int most_guards_passed(lua_State* L) {
    lua_pushinteger(L, most_guards);
    return 1;
}

int start_seed(lua_State* L) {
    most_guards = 0;
    // Half of the seeds run the very code that users get.
    ir::set_graph_filter(lua_toboolean(L, 1) != 0 ? add_countdowns : nullptr);
    return 0;
}

// Sets the globals `difference`, `seeds`, `compiled` and `guards`.
void compare_runs(Mod& mod, const char* kind, long long first_seed, long long count, double seconds,
                  int most_forced) {
    lua_State* L = mod.state.main_thread();
    lua_getglobal(L, "host");
    lua::set_functions(
        L,
        {{"fail_guard", fail_guard}, {"most_guards_passed", most_guards_passed}, {"start_seed", start_seed}});
    lua_pop(L, 1);
    mod.run(fmt::format(R"(
        local compare = assert(loadfile("{0}/differential.lua"))("{0}", "{5}")
        local deadline = os.time() + {3}
        seeds, compiled, guards = 0, 0, 0
        while not difference and (seeds < {2} or os.time() < deadline) do
            host.start_seed(seeds % 2 == 0)
            local problem, is_compiled, passed = compare({1} + seeds, {4})
            difference, seeds = problem, seeds + 1
            compiled, guards = compiled + (is_compiled and 1 or 0), guards + math.min(passed or 0, {4})
        end)",
                        LUA_TESTS_DIR "/../compiler", first_seed, count, seconds, most_forced, kind));
    ir::set_graph_filter(nullptr);
}

double number_from(const char* variable, double otherwise) {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::strtod(text, nullptr) : otherwise;
}

void expect_agreement(const BackEnd& back_end, const char* kind, double first_seed) {
    Mod mod(back_end);
    const double seconds = number_from("UTHUNK_FUZZ_SECONDS", 0);
    compare_runs(mod, kind, static_cast<long long>(number_from("UTHUNK_FUZZ_SEED", first_seed)),
                 seconds > 0 ? 1 : 24, seconds, seconds > 0 ? 400 : 72);
    mod.run(R"(assert(not difference, difference)
               print(("%d seeds, %d of them compiled, %d guards failed in turn"):format(seeds, compiled, guards))
               assert(compiled >= 0.8 * seeds and guards > 10 * seeds))");
}

TEST(Compiler, AgreesWithTheInterpreter) {
    expect_agreement(back_ends[2], "hook", 1);
}

TEST(Compiler, AgreesWithTheInterpreterOnWin64) {
    expect_agreement(back_ends[1], "hook", 1001);
}

TEST(Compiler, AgreesOnWholePrograms) {
    expect_agreement(back_ends[2], "program", 1);
}

TEST(Compiler, AgreesOnWholeProgramsOnWin64) {
    expect_agreement(back_ends[1], "program", 1001);
}

TEST(Compiler, WrongLoweringIsCaught) {
    // subsd becomes addsd, where both its registers are among the first eight.
    jit::set_code_filter([](std::vector<std::byte>& code) {
        constexpr std::array subtraction{std::byte{0xF2}, std::byte{0x0F}, std::byte{0x5C}};
        for (auto rest = std::span(code); const auto found = std::ranges::search(rest, subtraction);) {
            found.back() = std::byte{0x58};
        }
    });
    for (const char* kind : {"hook", "program"}) {
        Mod mod(back_ends[2]);
        compare_runs(mod, kind, 25, 200, 0, 0);
        mod.run("assert(difference)");
    }
    jit::set_code_filter(nullptr);
}

} // namespace
} // namespace uthunk::test
