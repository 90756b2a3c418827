// Lua calls the engine, and reads and writes its properties. Every Lua runs the same loop.

#include "baselines/cpp_calls.hpp"
#include "baselines/floor.hpp"
#include "baselines/handwritten.hpp"
#include "baselines/luajit_binding.hpp"
#include "baselines/sdk.hpp"
#include "baselines/tuned.hpp"
#include "harness.hpp"

namespace uthunk::bench {
namespace {

struct CallCase {
    const char* name;
    const char* statement;
    const char* check; // of the last iteration, except for the floor, which returns nothing
    bool (*in_cpp)(int count);
    bool runs_on_ue3 = true;
};

constexpr std::array call_cases{
    CallCase{"call_int", "a = Add_IntInt(maths, i, 2)", "a == count + 2", cpp::call_int},
    CallCase{"call_method", "a = object:Add(i, 2)", "a == count + 2", cpp::call_method},
    CallCase{"call_vector", "a = Add_VectorVector(maths, vector, vector, sum)",
             "select(3, BreakVector(maths, a)) == 6", cpp::call_vector, false},
    CallCase{"call_string", "a = Concat_StrStr(strings, 'Hello, ', 'world')", "a == 'Hello, world'",
             cpp::call_string, false},
    CallCase{"call_outs", "a, b, c = BreakVector(maths, vector)", "a + b + c == 6", cpp::call_outs, false},
    CallCase{"get_property", "a = drone.Health", "a == 100", cpp::get_property},
    CallCase{"set_property", "drone.Health = 75.5", "drone.Health == 75.5", cpp::set_property},
    CallCase{"get_property_of_300", "a = wide.Member150", "a == 150", cpp::get_property_of_300},
    CallCase{"set_property_of_300", "wide.Member150 = i", "wide.Member150 == count",
             cpp::set_property_of_300},
};

// It uses all 300 members of the wide class, so that finding one is no easier than in a large mod.
constexpr const char* product_binding = R"(
    local function default(class) return ue.find_class(class):get_default() end
    product = {{
        maths = default("{}"), strings = default("{}"),
        object = default("SandboxObject"), drone = default("{}"), wide = default("SandboxWide"),
        vector = ue.struct("Vector", {{ X = 1, Y = 2, Z = 3 }}), sum = ue.struct("Vector"),
    }}
    setmetatable(product, {{ __index = function(_, key) return product.maths[key] or product.strings[key] end }})
    for number = 0, 299 do product.wide["Member" .. number] = number end)";

std::string loop_source(std::string_view statement, std::string_view check) {
    return fmt::format(R"(
        local with = binding
        function loop(count, verify)
            local maths, strings, object, drone = with.maths, with.strings, with.object, with.drone
            local Add_IntInt, Add_VectorVector, vector, sum = with.Add_IntInt, with.Add_VectorVector, with.vector, with.sum
            local BreakVector, Concat_StrStr, wide = with.BreakVector, with.Concat_StrStr, with.wide
            local a, b, c
            for i = 1, count do {} end
            assert(not verify or ({}), "wrong result")
        end)",
                       statement, check);
}

void reset_properties() {
    engine::store(sdk.drone.address(), sdk.offset.health, 100.0F);
    engine::store(sdk.wide.address(), sdk.offset.member_150, std::int32_t{150});
}

// For all that runs in a state of uthunk's.
void measure_in_product(benchmark::State& timer, const CallCase& what, std::string_view implementation) {
    const auto state = new_state(implementation);
    lua_State* L = state->main_thread();
    const bool is_compiled = implementation == "compiled";
    const SandboxNames names = sandbox_names();
    run(*state, fmt::format(product_binding, names.maths, names.strings, names.drone));
    if (implementation == "handwritten") {
        handwritten::push_binding(L);
    } else if (implementation == "floor") {
        push_floor_binding(L);
    } else {
        lua_getglobal(L, "product");
    }
    lua_setglobal(L, "binding");
    run(*state, loop_source(what.statement, implementation == "floor" ? "true" : what.check));
    reset_properties();
    run(*state, fmt::format(R"(
        loop(3, true)
        for name, stats in pairs(ue.stats().functions) do
            assert(stats.path == "{}" and stats.guard_exits == 0, name)
        end)",
                            is_compiled ? "jit" : implementation));
    const auto run_batch = [L] {
        lua_getglobal(L, "loop");
        lua_pushinteger(L, batch);
        lua_call(L, 1, 0);
    };
    warm_up(run_batch, is_compiled ? 40 : 0);
    while (timer.KeepRunningBatch(batch)) {
        run_batch();
    }
    if (is_compiled) {
        reset_properties();
        run(*state, fmt::format("assert(ue.explain(loop).path == 'compiled') loop({}, true)", batch));
    }
}

template <class Lua>
void measure_in_own_state(benchmark::State& timer, const CallCase& what) {
    Lua lua;
    if (Lua::compiles && std::string_view(what.name).find("property") != std::string_view::npos) {
        lua.run("local barrier = binding.barrier" +
                loop_source(std::string(what.statement) + " barrier()", what.check));
    } else {
        lua.run(loop_source(what.statement, what.check));
    }
    reset_properties();
    // Enough calls for a compiler to be done with the whole function before the clock starts.
    lua.run("for _ = 1, 100 do loop(50) end");
    while (timer.KeepRunningBatch(batch)) {
        lua.push_global("loop");
        lua.push_integer(batch);
        if (!lua.call(1)) {
            fail("{}", lua.pop_text());
        }
    }
    reset_properties();
    lua.run(Lua::compiles ? "binding.assert_compiled(loop) loop(3, true)" : "loop(3, true)");
}

void measure_cpp_loop(benchmark::State& timer, const CallCase& what) {
    reset_properties();
    while (timer.KeepRunningBatch(batch)) {
        if (!what.in_cpp(batch)) {
            fail("wrong result");
        }
    }
}

} // namespace

void add_call_cases() {
    for (const CallCase& what : call_cases) {
        if (is_ue3() && !what.runs_on_ue3) {
            continue;
        }
        for (const char* implementation : {"compiled", "jit", "generic", "handwritten", "floor"}) {
            add_case(what.name, implementation, measure_in_product, what, implementation);
        }
        add_case(what.name, "tuned", measure_in_own_state<TunedState>, what);
        add_case(what.name, "luajit", measure_in_own_state<LuaJitBinding>, what);
        add_case(what.name, "cpp", measure_cpp_loop, what);
    }
}

} // namespace uthunk::bench
