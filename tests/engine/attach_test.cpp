// The C++ API as an embedder uses it.

#include "engine/lookup.hpp"
#include "hook/hooks.hpp"
#include "mods/host/start.hpp"
#include "plan/describe.hpp"
#include "support/game.hpp"
#include "uthunk/uthunk.hpp"

#include <sandbox/game.hpp>

#include <atomic>
#include <thread>

namespace uthunk::test {
namespace {

int add(int a, int b) {
    std::array<int, 3> params{a, b, 0};
    call("SandboxObject.Add", params.data());
    return params[2];
}

TEST(CppHooks, SeeChangeAndBlock) {
    for (const BackEnd& back_end : back_ends) {
        const Mod mod(back_end);
        std::vector<int> seen;
        const Hook watcher = watch("SandboxObject.Add", [&](const Call& call) {
            seen.push_back(call.self().is_a("SandboxObject") ? call.get<int>(call.index_of("b")) : -1);
        });
        Hook before = hook("SandboxObject.Add", [](Call& call) {
            if (call.get<int>(0) < 0) {
                call.block();
                call.set_result(50);
            }
            call.set(0, 10);
        });
        const Hook after =
            hook_post("SandboxObject.Add", [](Call& call) { call.set_result(2 * call.result<int>()); });
        const std::array hooked{add(1, 2), add(-1, 3)};
        before = {};
        EXPECT_EQ((std::array{hooked[0], hooked[1], add(1, 4)}), (std::array{24, 100, 10}));
        EXPECT_EQ(seen, (std::vector{2, 3, 4}));
    }
    EXPECT_EQ(add(1, 2), 3);
}

TEST(CppHooks, ConvertEachKindOnEveryRoute) {
    struct Quad {
        std::array<std::uint8_t, 4> bytes;
    };
    for (const BackEnd& back_end : back_ends) {
        Mod mod(back_end);
        const Hook mix = hook("SandboxLibrary.Mix", [](Call& call) {
            call.set(0, static_cast<std::int8_t>(call.get<std::int8_t>(0) - 1));
            call.set(1, call.get<double>(1) * 2);
            call.set(2, !call.get<bool>(2));
            call.set(3, call.get<std::string>(3) + "é");
            call.set(4, call.get<std::string>(4) + "_2");
            call.set(5, call.get<Object>(5).is_null() ? Object::find("/Script/Engine.Default__Actor")
                                                      : Object());
            expect_error("is not a Actor", [&] { call.set(5, call.self()); });
            expect_error("is int8 (1 bytes), not a signed integer (4 bytes)", [&] { call.set(0, 1); });
            expect_error("not a struct (4 bytes)", [&] { call.set(6, Quad{}); });
            expect_error("none at index 10", [&] { call.set(10, 1); });
        });
        mod.run(R"(test.each_route(library, "Mix", function(mix)
            same(mix(library, 1, 2, false, "d", "Fifth"), "0|4|true|dé|Fifth_2|Default__Actor|0,0,0|0|0|")
        end))");
    }
}

TEST(CppHooks, FilterAndShareTheOrderWithMods) {
    Mod first(back_ends[0], "first");
    Mod second(back_ends[0], "second");
    first.run(
        R"(ue.hook("SandboxObject.Add", function(_, args) args.A = args.A * 10 + 1 error("late") end))");
    const Hook between = hook("SandboxObject.Add", [](Call& call) { call.set(0, call.get<int>(0) * 10 + 2); },
                              {.object = Object::find("/Script/Sandbox.Default__SandboxObject"), .every = 2});
    const Hook never =
        hook("SandboxObject.Add", [](Call& call) { call.block(); }, {.class_name = "BP_Probe_C"});
    second.run(R"(local id = ue.hook("SandboxObject.Add", function(_, args) args.A = args.A * 10 + 3 end)
                  for other = id - 3, id - 1 do ue.unhook(other) end)");
    EXPECT_EQ((std::array{add(0, 0), add(0, 0)}), (std::array{13, 123}));
    const auto log = take_log();
    ASSERT_EQ(log.size(), 2U);
    EXPECT_NE(log[0].find("SandboxObject:Add (first): "), std::string::npos) << log[0];
}

TEST(CppHooks, FailuresAreReported) {
    Hook once;
    once = hook("SandboxObject.Add", [&once](Call&) {
        once = {};
        throw std::runtime_error("thrown");
    });
    EXPECT_EQ(add(1, 2) + add(1, 2), 6);
    EXPECT_EQ(take_log(),
              std::vector<std::string>{"ERROR in hook /Script/Sandbox.SandboxObject:Add (C++): thrown"});
    expect_error("not found", [] { hook("SandboxObject.Nope", [](Call&) {}).keep(); });
    expect_error("callback is empty", [] { hook("SandboxObject.Add", nullptr).keep(); });
    expect_error("the object is null", [] { return Object::find("/Nope").name(); });
    std::thread([] {
        expect_error("game thread", [] { hook("SandboxObject.Add", [](Call&) {}).keep(); });
    }).join();
}

TEST(Threads, AnotherThreadCallsWhileHooksComeAndGo) {
    Mod mod;
    mod.run("ue.watch('KismetMathLibrary.Subtract_IntInt', type)");
    const engine::Function function = engine::find_function("KismetMathLibrary.Subtract_IntInt");
    std::atomic<int> right = 0;
    std::atomic<bool> stop = false;
    std::thread worker([&, object = function.owner().default_object().address()] {
        for (std::array params{5, 2, 0}; !stop; params[2] = 0) {
            sandbox::process_event(object, function.address(), params.data());
            right += params[2] == 3 ? 1 : INT16_MIN;
        }
    });
    const auto has_met_a_hook = [&] {
        return hooks::calls_on_other_threads(*plan::function_of(function)) != 0;
    };
    for (int round = 0; round < 200 || (right >= 0 && (right < 1000 || !has_met_a_hook())); ++round) {
        mod.run(R"(for id in pairs(ue.stats().hooks) do ue.unhook(id) end
            ue.hook("KismetMathLibrary.Subtract_IntInt", function() return true, 0 end)
            ue.mode(ue.mode() == "jit" and "generic" or "jit"))");
        std::array params{5, 2, 1};
        call("KismetMathLibrary.Subtract_IntInt", params.data());
        EXPECT_EQ(params[2], 0);
    }
    stop = true;
    worker.join();
    EXPECT_GE(right, 1000);
    EXPECT_EQ(take_log().size(), 1U);
}

#ifndef _WIN32
// Exits with 0 if 200 frames with no mods leave every function, and the list of listeners, as they were.
[[noreturn]] void run_idle(const std::filesystem::path& root) {
    const auto function_bytes = [] {
        std::vector<std::byte> bytes;
        for (std::int32_t index = 0; index < engine::object_count(); ++index) {
            if (const engine::Object object = engine::live_object_at(index);
                object && object.is(engine::Cast::function)) {
                bytes.insert(bytes.end(), object.address(), object.address() + object.type().size());
            }
        }
        return bytes;
    };
    const auto before = function_bytes();
    mods::start_root(root, {}, {});
    for (int frame = 0; frame < 200; ++frame) {
        sandbox::tick();
    }
    const auto listeners =
        engine::load<engine::TArray>(engine::current().object_array, engine::layout().create_listeners);
    const bool started = std::filesystem::remove_all(root) != 0;
    std::_Exit(started && take_log().empty() && listeners.count == 0 && function_bytes() == before ? 0 : 1);
}

TEST(Idle, PatchesNothingButTheTick) {
    GTEST_FLAG_SET(death_test_style, "threadsafe"); // a fresh process, which no other test has touched
    EXPECT_EXIT(run_idle(testing::TempDir() + "uthunk-idle-" + sandbox::profile()),
                testing::ExitedWithCode(0), "");
}
#endif

TEST(Unhooking, RestoresTheFunctionExactly) {
    for (const char* name : {"KismetMathLibrary.Add_IntInt", "BP_Drone_C.TakeHit", "BP_Probe_C.EmptyEvent",
                             "BP_Probe_C.GraphShortcut"}) {
        const engine::Function function = engine::find_function(name);
        const auto bytes = [&] {
            return std::vector(function.address(), function.address() + function.type().size());
        };
        const auto before = bytes();
        {
            Mod mod;
            const Hook from_cpp = hook_post(name, [](Call&) {});
            mod.run(fmt::format("ue.watch('{}', print)", name));
            EXPECT_NE(bytes(), before) << name;
        }
        EXPECT_EQ(bytes(), before) << name;
    }
}

} // namespace
} // namespace uthunk::test
