// Plain Lua, with the compiler and without it. One iteration is one run of a program.

#include "baselines/luajit_state.hpp"
#include "embedded_scripts.hpp"
#include "harness.hpp"

namespace uthunk::bench {
namespace {

struct Program {
    const char* name;
    int checksum;
};

constexpr std::array programs{Program{"numeric", 32643},  Program{"tables", 28059},
                              Program{"strings", 382876}, Program{"objects", 3313},
                              Program{"closures", 5337},  Program{"sorting", 10387}};
constexpr int warming_runs = 700;

std::string source_of(const Program& program) {
    return fmt::format("local program = ({}).{} function run() assert(program() == {}, 'wrong result') end",
                       call_of_script("programs.plain", ""), program.name, program.checksum);
}

void measure_program(benchmark::State& timer, const Program& program, std::string_view implementation) {
    const auto state = new_state(implementation);
    run(*state, source_of(program));
    const auto run_once = [L = state->main_thread()] {
        lua_getglobal(L, "run");
        if (lua_pcall(L, 0, 0, 0) != LUA_OK) {
            fail("{}", lua_tostring(L, -1));
        }
    };
    warm_up(run_once, implementation == "compiled" ? warming_runs : 1);
    while (timer.KeepRunning()) {
        run_once();
    }
}

void measure_program_in_luajit(benchmark::State& timer, const Program& program) {
    LuaJitState lua;
    lua.run(source_of(program) + fmt::format(" for _ = 1, {} do run() end", warming_runs));
    while (timer.KeepRunning()) {
        lua.push_global("run");
        if (!lua.call(0)) {
            fail("{}", lua.pop_text());
        }
    }
}

// A main script that defines many functions, calls each a few times, and fills a few tables.
std::string large_mod() {
    std::string source = "local M, items = {}, {}\nlocal function item(it) items[#items + 1] = it end\n";
    for (int number = 0; number < 1000; ++number) {
        source += fmt::format(R"(function M.rule_{0}(actor, scale)
                                     local total = 0
                                     for index = 1, 8 do total = total + (actor[index] or {0}) * scale end
                                     return total > 100 and ("rule %d"):format({0}) or total
                                 end
                                 item {{ name = "item_{0}", cost = M.rule_{0}({{}}, 2), tags = {{ "a", "b" }} }}
                              )",
                              number);
    }
    return source + R"(local by_name = {}
                       for _, it in ipairs(items) do by_name[it.name] = it end
                       for name, rule in pairs(M) do by_name[name] = rule(items[1].tags[3] or {}, 0.5) end
                       table.sort(items, function(a, b) return a.name < b.name end)
                       assert(#items == 1000 and by_name.item_7.cost == "rule 7"))";
}

void measure_loading(benchmark::State& timer, std::string_view implementation) {
    const std::string source = large_mod();
    while (timer.KeepRunning()) {
        timer.PauseTiming();
        auto state = new_state(implementation);
        timer.ResumeTiming();
        run(*state, source);
        timer.PauseTiming();
        state.reset();
        timer.ResumeTiming();
    }
}

} // namespace

void add_program_cases() {
    for (const char* implementation : {"compiled", "interpreted"}) {
        for (const Program& program : programs) {
            add_case(fmt::format("program_{}", program.name), implementation, measure_program, program,
                     implementation);
        }
        add_case("program_that_runs_once", implementation, measure_loading, implementation);
    }
    for (const Program& program : programs) {
        add_case(fmt::format("program_{}", program.name), "luajit", measure_program_in_luajit, program);
    }
}

} // namespace uthunk::bench
