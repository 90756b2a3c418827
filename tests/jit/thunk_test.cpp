// What must hold of generated code, beyond giving the generic path's results.

#include "engine/lookup.hpp"
#include "jit/x64/emitter.hpp"
#include "support/game.hpp"
#include "support/heap.hpp"
#include "support/system.hpp"
#include "uthunk/uthunk.hpp"

#include <sandbox/game.hpp>

#include <algorithm>
#include <random>

namespace uthunk::test {
namespace {

// Of the second run of `loop`. The first makes the thunks, the references and Lua's call frames.
std::uint64_t allocations_in(Mod& mod, std::string_view setup, std::string_view loop) {
    mod.run(fmt::format(R"(local probe, drone = new_probe(), ue.first("BP_Drone_C")
        local maths, v = ue.find_class("KismetMathLibrary"):get_default(), ue.struct("Vector")
        for id in pairs(ue.stats().hooks) do ue.unhook(id) end
        {}
        function loop() for i = 1, 100 do {} end end
        collectgarbage("stop")
        for _ = 1, 20 do loop() end)",
                        setup, loop));
    lua_State* L = mod.state.main_thread();
    lua_getglobal(L, "loop");
    const std::uint64_t before = heap_allocations() + mod.state.allocations;
    const int status = lua_pcall(L, 0, 0, 0);
    const std::uint64_t after = heap_allocations() + mod.state.allocations;
    EXPECT_EQ(status, LUA_OK);
    return after - before;
}

TEST(Thunks, HotPathsAllocateNothing) {
    constexpr std::array<std::array<const char*, 2>, 13> cases{{
        {"local add = maths.Add_IntInt", "add(maths, i, 2)"},
        {"", "probe:Add(i, 2)"},
        {"", "probe.IntValue = probe.IntValue + 1; probe.ActorValue = drone; local _ = probe.ActorValue"},
        {"", "drone.PrimaryActorTick.TickInterval = drone.PrimaryActorTick.TickInterval * 0.5"},
        {"probe.VectorArrayValue:add()", "probe.VectorArrayValue[#probe.VectorArrayValue].X = i"},
        {"", "maths:Add_VectorVector(v, v, v); maths:BreakVector(v); v.X = v.Y"},
        {"", "library:EchoName('Cached'); library:EchoObject(drone)"},
        {"ue.watch('SandboxLibrary.EchoFloat', function(_, value) return value end)", "library:EchoFloat(i)"},
        {"ue.hook('SandboxLibrary.EchoFloat', function(_, args) return args.Value end)",
         "library:EchoFloat(i)"},
        {"ue.hook_post('SandboxLibrary.EchoFloat', function(_, _, r) return r + 1 end)",
         "library:EchoFloat(i)"},
        {"ue.watch('SandboxLibrary.EchoFloat', error, { object = drone })", "library:EchoFloat(i)"},
        {"ue.hook('KismetMathLibrary.Add_IntInt', function(_, args) args.B = 2 end)", "probe:AddLoop(3)"},
        {"ue.watch('BP_Drone_C.ReceiveTick', type) ue.hook('BP_Drone_C.TakeHit', function() end)",
         "library:RunFrames(1)"},
    }};
    // Compiling allocates, and by default the clock decides in which call that is.
    constexpr BackEnd thunks_alone{"thunks alone", Mode::jit, jit::host_abi, jit::compiler::Policy::off};
    for (const BackEnd& back_end : {thunks_alone, back_ends[1], back_ends[2]}) {
        Mod mod(back_end);
        for (const auto& [setup, loop] : cases) {
            EXPECT_EQ(allocations_in(mod, setup, loop), 0U) << back_end.name << ": " << setup << " " << loop;
        }
        // Both counters count: each table is one block of Lua's, taken from the heap.
        EXPECT_EQ(allocations_in(mod, "", "kept = {}"), 200U);
    }
    Mod mod;
    EXPECT_EQ(allocations_in(mod, "", "maths:Add_VectorVector(v, v)"), 0U) << "a dropped result is not built";
}

// A copy of the containers for the collector's sake, or an index of them, would have to be allocated.
TEST(Thunks, AnElementOfANewClassIsWrittenWithoutGoingOverItsContainer) {
    Mod mod;
    mod.run(R"(crate = ue.new_object(ue.class("Crate", { properties = {
            { "List", "array<object>" }, { "ByNumber", "map<int, object>" }, { "Members", "set<object>" } } }))
        list, by_number, members = crate.List, crate.ByNumber, crate.Members
        for i = 1, 1000 do list[i], by_number[i], members[ue.new_object("SandboxObject")] = library, library, true end)");
    for (const char* write :
         {"list[i] = drone; list[i] = list[i + 1]", "by_number[i] = drone; by_number[i] = by_number[i + 1]",
          "members[drone] = true; members[drone] = not members[drone]"}) {
        EXPECT_EQ(allocations_in(mod, "", write), 0U) << write;
    }
}

// Stands in for a native function's body while it lives.
class PlantedExec {
public:
    PlantedExec(std::string_view name, engine::Exec exec)
        : function_(engine::find_function(name)), original_(function_.exec()) {
        function_.set_exec(exec);
    }
    PlantedExec(const PlantedExec&) = delete;
    PlantedExec& operator=(const PlantedExec&) = delete;
    ~PlantedExec() { function_.set_exec(original_); }

private:
    engine::Function function_;
    engine::Exec original_;
};

// Wine steps over a frame that has no unwind data, unless the frame holds something like a return address.
TEST(Thunks, AStaleReturnAddressInTheFrameMisleadsNoUnwinder) {
    static std::vector<void*> trace;
    void* const stale = stack_trace().front();
    const auto walk_through = [&](std::uint32_t frame_size, bool with_unwind_data) {
        jit::Emitter a(jit::host_abi, false);
        a.reserve(frame_size);
        a.enter({jit::x86::rbx, jit::x86::r12});
        a.load(jit::x86::rax, jit::Symbol(stale, "stale"));
        for (std::uint32_t offset = 0; offset < frame_size; offset += 8) {
            a.mov(jit::at(jit::x86::rsp, offset), jit::x86::rax);
        }
        a.call_function(jit::Symbol(+[] { trace = stack_trace(); }, "walk"), {});
        a.leave_and_return();
        jit::Assembly assembly = a.finish();
        assembly.frame = with_unwind_data ? assembly.frame : jit::StackFrame{};
        jit::Code(std::move(assembly)).entry<void (*)()>()();
        return std::ranges::count(trace, __builtin_return_address(0)) == 1 &&
               std::count(trace.begin() + 1, trace.end(), stale) == 0;
    };
    EXPECT_TRUE(walk_through(64, true));
    EXPECT_TRUE(walk_through(9000, true));
    EXPECT_FALSE(walk_through(64, false));
}

TEST(Thunks, ACrashReporterCanWalkThroughThem) {
    static std::vector<void*> trace;
    const PlantedExec planted("SandboxObject.Touch", [](void*, void*, void*) { trace = stack_trace(); });
    for (const BackEnd& back_end : back_ends) {
        Mod mod(back_end);
        trace.clear();
        mod.run(R"(local probe = new_probe()
            ue.hook_post("SandboxObject.Touch", function() end) -- which keeps the thunk's frame
            ue.watch("BP_Probe_C.NextValue", function() test.via(0x1C, probe, "Touch")(probe) end)
            probe:AddCounted())");
        EXPECT_NE(std::ranges::find(trace, __builtin_return_address(0)), trace.end()) << back_end.name;
    }
}

TEST(Thunks, TheGamesExceptionsPassThroughAHook) {
    const PlantedExec planted("SandboxObject.Touch",
                              [](void*, void*, void*) { throw Error("from the game"); });
    for (const BackEnd& back_end : back_ends) {
        Mod mod(back_end);
        // Only with the second is the thunk's frame still there.
        for (const char* kind : {"watch", "hook_post"}) {
            mod.run(fmt::format("ue.{}('SandboxObject.Touch', type)", kind));
            expect_error("from the game", [] { call("SandboxObject.Touch", nullptr); });
        }
    }
    for (int frame = 0; frame < 64; ++frame) {
        sandbox::tick();
    }
    Mod().run(R"(local garbage = ue.new_object("SandboxObject")
        library:CollectGarbageNow()
        assert(not garbage:is_valid(), "the calls that were abandoned still hold the collector off"))");
}

TEST(Thunks, ACollectionThatAHookHeldOffIsRepeatedInTheNextFrame) {
    Mod mod;
    mod.run(R"(garbage = ue.new_object("SandboxObject")
        ue.watch("SandboxLibrary.EchoInt", function() library:CollectGarbageNow() end)
        library:EchoInt(1)
        assert(garbage:is_valid()))");
    sandbox::tick();
    mod.run("assert(not garbage:is_valid())");
}

TEST(Thunks, Win64CodeLeavesItsExtraPreservedRegistersAlone) {
    Mod mod(back_ends[1]);
    mod.run(
        R"(for _, name in ipairs({ "SandboxLibrary.Mix", "SandboxLibrary.SwapPlain", "BP_Probe_C.Greet" }) do
        ue.hook(name, type, { class = "Actor", every = 2 })
        local explained = ue.explain(name)
        local code = (explained.asm .. explained.hook.asm):gsub(";[^\n]*", "")
        assert(code:find("mov rbx, rcx") and code:find("mov r12, rdx"), code)
        for _, register in ipairs({ "[re][sd]i%W", "r1[45]", "xmm[1-9]" }) do
            assert(not code:find(register), code)
        end
    end)");
}

TEST(Thunks, WindowsUnwindData) {
    const auto bytes_for = [](std::initializer_list<jit::Gp> saved, std::uint32_t size) {
        jit::Emitter a(jit::Abi::win64, false);
        a.reserve(size);
        a.enter(saved);
        a.leave_and_return();
        std::string text;
        for (const std::byte byte : jit::windows_unwind_data(a.finish().frame)) {
            text += fmt::format("{:02x} ", static_cast<unsigned>(byte));
        }
        return text;
    };
    EXPECT_EQ(bytes_for({jit::x86::rbx}, 16), "01 05 02 00 05 72 01 30 ");
    EXPECT_EQ(bytes_for({jit::x86::rbx, jit::x86::r12}, 8192), "01 0a 04 00 0a 01 07 04 03 c0 01 30 ");
}

// Replaces instructions in all code made while it lives.
class Sabotage {
public:
    Sabotage(std::string_view right, std::string_view wrong) {
        replacement = {right, wrong};
        jit::set_code_filter([](std::vector<std::byte>& code) {
            const std::string_view bytes(reinterpret_cast<char*>(code.data()), code.size());
            for (auto at = bytes.find(replacement[0]); at != std::string_view::npos;
                 at = bytes.find(replacement[0], at)) {
                std::memcpy(&code[at], replacement[1].data(), replacement[1].size());
            }
        });
    }
    Sabotage(const Sabotage&) = delete;
    Sabotage& operator=(const Sabotage&) = delete;
    ~Sabotage() { jit::set_code_filter(nullptr); }

private:
    static inline std::array<std::string_view, 2> replacement;
};

constexpr std::string_view no_operation{"\x0F\x1F\x40\x00", 4};
constexpr std::string_view double_to_float = "\xF2\x0F\x5A\xC0";
constexpr std::string_view float_to_double = "\xF3\x0F\x5A\xC0";

TEST(WrongThunks, VerifyReportsThem) {
    const auto verify = [](std::string_view left_out, std::string_view expected_reports) {
        const Sabotage sabotage(left_out, no_operation);
        Mod mod(back_ends[4]);
        mod.run(fmt::format(R"(local object, reports = new_probe(), {{}}
            for step, action in ipairs({{
                function() same(library:EchoFloat(0.5), 0.5) end,
                function() object.FloatValue = 0.5 end,
                function() same(object.FloatValue, 0.5) end,
                function() ue.mode("SandboxLibrary.CopyFloat", "verify") ue.watch("SandboxLibrary.CopyFloat", type) end,
                function() library:CopyFloat(0.5) end,
            }}) do
                for _ = 1, step == 4 and 1 or 2 do action() end
                for _, line in ipairs({{ host.log() }}) do reports[line:match("verify: .- differ on (.-) of ")] = true end
            end
            same(reports, {}))",
                            expected_reports));
    };
    verify(double_to_float, R"({ Value = true, In = true, ["'FloatValue'"] = true })");
    verify(float_to_double, R"({ ReturnValue = true, In = true, Out = true, ["'FloatValue'"] = true })");
}

TEST(WrongThunks, CheckReportsThem) {
    const auto check = [](std::string_view expected) {
        Mod mod;
        mod.run(fmt::format(R"(local func = ue.find("/Script/Sandbox.SandboxLibrary:SwapFloat")
            local report = require("tools.check.runner").run({{ func }})
            ue.find("/Script/Sandbox.Default__SandboxOracle"):Restore(func)
            local failed = {{}}
            for index, problem in ipairs(report.problems) do failed[index] = problem:match("%((.-)%):") end
            same({{ report.mismatches, failed }}, {}))",
                            expected));
    };
    check("{ 0, {} }");
    for (const std::string_view left_out : {double_to_float, float_to_double}) {
        const Sabotage sabotage(left_out, no_operation);
        check("{ 2, { 'call, jit', 'hooks, jit' } }");
    }
}

TEST(CodeMemory, IsNeverWritableAndExecutable) {
    Mod mod;
    mod.run("ue.watch('SandboxLibrary.EchoInt', type) library:EchoInt(1)");
    EXPECT_TRUE(
        is_read_only_code(reinterpret_cast<void*>(engine::find_function("SandboxLibrary.EchoInt").exec())));
    EXPECT_EQ(writable_code(), std::vector<std::string>());
}

TEST(CodeMemory, IsFreedWithItsFunction) {
    Mod mod;
    const auto load_and_unload = [&] {
        mod.run(R"(local object = library:NewObject(library:LoadTempClass(0))
            ue.hook("BP_Temp_C.Compute", function(_, args) args.A = 2 end)
            ue.watch("SandboxObject.Add", type, { object = object }) -- can never fire again either
            compute = object.Compute
            same(compute(object, 1, 2), 4)
            library:Release(object) library:UnloadTempClass() library:CollectGarbageNow())");
        const std::size_t loaded = jit::code_bytes_in_use();
        for (int frame = 0; frame < 130; ++frame) {
            sandbox::tick();
        }
        mod.run("raises('no longer loaded', compute) same(ue.stats().hooks, {})");
        return std::array{loaded, jit::code_bytes_in_use()};
    };
    const auto first = load_and_unload();
    EXPECT_LT(first[1], first[0]);
    EXPECT_EQ(load_and_unload()[1], first[1]);
}

TEST(AddressTable, AgreesWithAMap) {
    std::mt19937_64 random(7);
    jit::AddressTable table;
    std::map<std::uint64_t, const void*> expected;
    for (std::uint64_t step = 1; step <= 20000; ++step) {
        const std::uint64_t key = (random() % 5000 + 1) << (step % 3 * 16);
        ASSERT_EQ(table.find(key), expected[key]);
        table.insert(key, expected[key] = reinterpret_cast<const void*>(step));
    }
    EXPECT_EQ(table.count, expected.size());
}

} // namespace
} // namespace uthunk::test
