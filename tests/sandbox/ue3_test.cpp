// The UE3 profiles, seen as bytes. Every test runs in the built-in world and in a real game's dump.
#include <sandbox/game.hpp>

#include <cstring>
#include <gtest/gtest.h>

namespace {

#ifdef _WIN32
constexpr int extra_slot = 0;
#else
constexpr int extra_slot = 1;
#endif

using Address = char*;
using Native = void (*)(void*, void*, void*);

// As Heroes VII and Rocket League have it.
int by_profile(int packed, int aligned) {
    return std::string_view(sandbox::profile()) == "ue3" ? packed : aligned;
}

template <class T = Address>
T get(const void* base, std::ptrdiff_t offset = 0) {
    T value;
    std::memcpy(static_cast<void*>(&value), static_cast<const char*>(base) + offset, sizeof(T));
    return value;
}

template <class T>
std::string bytes(T value) {
    return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

Address find(const std::string& path) {
    auto* object = static_cast<Address>(sandbox::find_object(path));
    if (object == nullptr) {
        throw std::runtime_error(path + " is missing");
    }
    return object;
}

Address children(Address type) {
    return get(type, by_profile(0x80, 0x88));
}
Address script_header(Address function) {
    return function + by_profile(0x8C, 0x98);
}
std::string script(Address function) {
    return {get(script_header(function)), get<unsigned>(script_header(function), 8)};
}
int offset(Address property) {
    return get<int>(property, by_profile(0x8C, 0x98));
}
int native_index(Address function) {
    return get<std::uint16_t>(function, by_profile(0xD4, 0x138));
}
Address func_slot(Address function) {
    return function + by_profile(0xF0, 0x158);
}

template <class T>
T member(Address object, const std::string& path) {
    return get<T>(object, offset(find(path)));
}

template <class Function>
Function allocator_virtual(int slot) {
    return get<Function>(get(get(sandbox::facts().gmalloc)), std::ptrdiff_t{slot + extra_slot} * 8);
}

void free_block(void* block) {
    allocator_virtual<void (*)(void*, void*)>(by_profile(3, 4))(get(sandbox::facts().gmalloc), block);
}

// In GMalloc, and the callee's to read.
std::string engine_string(std::u16string_view text) {
    const auto count = static_cast<unsigned>(text.size() + 1);
    void* data = allocator_virtual<void* (*)(void*, unsigned, unsigned)>(by_profile(1, 2))(
        get(sandbox::facts().gmalloc), count * 2, 8);
    std::memcpy(data, std::u16string(text).c_str(), std::size_t{count} * 2);
    return bytes(data) + bytes(count) + bytes(count);
}

// Through the object's vtable, with the native index zeroed as tools do it.
struct Call {
    Call(Address self, const std::string& path, const std::vector<std::string>& arguments = {})
        : function(find(path)) {
        Address parameter = children(function);
        for (const std::string& argument : arguments) {
            argument.copy(block + offset(parameter), argument.size());
            parameter = get(parameter, 0x60);
        }
        const std::string index = bytes(static_cast<std::uint16_t>(native_index(function)));
        std::memset(function + by_profile(0xD4, 0x138), 0, 2);
        get<void (*)(void*, void*, void*, void*)>(get(self), std::ptrdiff_t{by_profile(70, 67) + extra_slot} *
                                                                 8)(self, function, block, nullptr);
        index.copy(function + by_profile(0xD4, 0x138), 2);
    }

    template <class T = int>
    [[nodiscard]] T result() const {
        return get<T>(block, get<std::uint16_t>(function, by_profile(0xE4, 0x148)));
    }

    // Frees the result.
    [[nodiscard]] std::string text() const {
        auto* data = result<char16_t*>();
        const std::u16string wide = data != nullptr ? data : u"";
        free_block(data);
        return {wide.begin(), wide.end()};
    }

    Address function;
    alignas(16) char block[256] = {};
};

Call library(const std::string& name, const std::vector<std::string>& arguments = {}) {
    return {find("Sandbox.Default__SandboxLibrary"), "Sandbox.SandboxLibrary." + name, arguments};
}

Call oracle(const std::string& name, const std::vector<std::string>& arguments = {}) {
    return {find("Sandbox.Default__SandboxOracle"), "Sandbox.SandboxOracle." + name, arguments};
}

Address make(const std::string& type) {
    return library("NewObject", {bytes(find(type))}).result<Address>();
}

std::string name_of(const std::string& path) {
    return {find(path) + 0x48, 8};
}

void goto_state(Address object, const std::string& state) {
    const Call call(object, "Core.Object.GotoState", {name_of(state)});
}

void run_frames(int count) {
    for (int i = 0; i < count; ++i) {
        sandbox::tick();
    }
}

TEST(Ue3, ReflectionDescribesItselfTruly) {
    const auto size = [](const char* path) { return get<int>(find(path), by_profile(0x88, 0x90)); };
    EXPECT_EQ(size("Core.Object"), 0x60);
    EXPECT_EQ(size("Core.Field"), by_profile(0x68, 0x70));
    EXPECT_EQ(size("Core.Property"), by_profile(0xA8, 0xC8));
    EXPECT_EQ(size("Core.Function"), by_profile(0xF8, 0x160));
    EXPECT_EQ(size("Core.Class"), by_profile(0x270, 0x3B8));
    EXPECT_EQ(offset(find("Core.Object.Outer")), 0x40);
    EXPECT_EQ(offset(find("Core.Object.Class")), 0x50);
    EXPECT_EQ(get(find("Engine.Actor"), by_profile(0x78, 0x80)), find("Core.Object"));
    EXPECT_EQ(get(find("Engine.Actor"), by_profile(0x1D4, 0x260)), find("Engine.Default__Actor"));
    EXPECT_EQ(script(find("Engine.Actor.Touch")), "\x04\x0B\x53");
    EXPECT_EQ(get<unsigned>(find("Engine.Actor.SetTimer"), by_profile(0xD0, 0x130)), 0x24401U);
    EXPECT_EQ(get(find("Engine.Actor.Touch.OtherComp"), 0x50), find("Core.ComponentProperty"));
    EXPECT_EQ(get<unsigned>(find("Sandbox.SandboxObject.bHighBit"), by_profile(0xA8, 0xC8)), 0x80000000U);
    EXPECT_EQ(offset(find("Sandbox.SandboxObject.UnalignedValue")) % 8, by_profile(4, 0));
    Address location = find("Engine.Actor.SetLocation");
    EXPECT_EQ(script(location), '\x29' + bytes(children(location)) + "\x0B\x53");
    EXPECT_EQ(get(sandbox::facts().gnatives, std::ptrdiff_t{267} * 8), get(func_slot(location)));
    Address entry = get(get(sandbox::facts().name_pool), 16);
    EXPECT_EQ(get<int>(entry, 8), by_profile(4, 5));
    EXPECT_STREQ(entry + by_profile(0x14, 0x18), by_profile(0, 1) == 0 ? "IntProperty" : "I");
}

TEST(Ue3, ScriptFunctionsRun) {
    Address probe = make("Sandbox.BP_Probe");
    const auto run = [&](const std::string& name, const std::vector<std::string>& arguments = {}) {
        return Call(probe, "Sandbox.BP_Probe." + name, arguments);
    };
    const std::int64_t blocks = sandbox::live_allocations();
    EXPECT_EQ(run("Factorial", {bytes(5)}).result(), 120);
    EXPECT_EQ(run("LoopCounted", {bytes(4)}).result(), 10);
    EXPECT_EQ(run("BothCounted", {bytes(0)}).result(), 0);
    EXPECT_EQ(run("BothCounted", {bytes(1)}).result(), 1);
    const Call division = run("DivideCounted");
    EXPECT_EQ(division.result(), 100 / 6);
    EXPECT_EQ(get<int>(division.block), 100 % 6);
    EXPECT_EQ(run("Attack", {bytes(21)}).result(), 42);
    EXPECT_EQ(run("Reenter").result(), 1);
    EXPECT_EQ(run("ScriptSumFixed", {bytes(1) + bytes(2) + bytes(3) + bytes(4)}).result(), 10);
    EXPECT_EQ(run("CallWithOmitted").text(), "1|5||d 1|7| 1|7|c");
    EXPECT_EQ(run("ScriptOptional", {bytes(1)}).text(), "1|0||");
    EXPECT_EQ(Call(probe, "Sandbox.SandboxObject.NativeOptional", {bytes(1)}).text(), "1|0|");
    EXPECT_EQ(sandbox::live_allocations(), blocks);
    auto* made = run("Construct", {bytes(find("Core.Object")), engine_string(u"Made_3")}).result<Address>();
    EXPECT_EQ(made, find("Transient.Made_3"));
    EXPECT_EQ(get<int>(made, 0x4C), 4);
    goto_state(probe, "Sandbox.BP_Probe.Frantic");
    EXPECT_EQ(run("AskMood").result(), 2);
    EXPECT_EQ(run("Mood").result(), 1);
}

// Opcodes that no built-in function has, stepped in a frame made by hand.
TEST(Ue3, OtherOpcodesRun) {
    using namespace std::string_literals;
    Address probe = make("Sandbox.BP_Probe");
    const auto evaluate = [&](std::string code) {
        std::string frame = std::string(static_cast<std::size_t>(by_profile(0x14, 0x18)), '\0') +
                            bytes(find("Sandbox.BP_Probe.Mood")) + bytes(probe) + bytes(code.data() + 1) +
                            std::string(24, '\0');
        alignas(16) int result[16] = {-1};
        get<Native>(sandbox::facts().gnatives, std::ptrdiff_t{code[0]} * 8)(probe, frame.data(), result);
        EXPECT_EQ(get(frame.data(), by_profile(0x24, 0x28)), code.data() + code.size());
        return result[0];
    };
    const auto field = [](const std::string& name) {
        return '\x01' + bytes(find("Sandbox.SandboxObject." + name));
    };
    const std::string array = field("ArrayValue");
    EXPECT_EQ(evaluate('\x55' + array + "\x03\x00\x2C\x09\x16"s), 0);
    EXPECT_EQ(evaluate('\x54' + array + "\x2C\x02\x16"), 1);
    EXPECT_EQ(evaluate('\x36' + array), 3);
    EXPECT_EQ(evaluate("\x10\x25" + array), 9);
    const std::string count = '\x35' + bytes(find("Sandbox.SandboxObject.SandboxPlain.Count")) +
                              bytes(find("Sandbox.SandboxObject.SandboxPlain"));
    evaluate('\x0F' + count + "\x00\x01"s + field("PlainValue") + "\x2C\x05");
    EXPECT_EQ(evaluate(count + "\x01\x00"s + field("PlainValue")), 5);
    evaluate("\x14\x2D" + field("bHighBit") + '\x27');
    EXPECT_EQ(member<unsigned>(probe, "Sandbox.SandboxObject.bHighBit"), 0x80000000U);
    EXPECT_EQ(evaluate("\x45\x28\x01\x00\x26\x02\x00\x2C\x07"s), 7);
    EXPECT_EQ(evaluate("\x19\x2A\x09\x00"s + bytes(Address{}) + '\x04' + field("Tag")), 0);
    EXPECT_EQ(evaluate("\x12\x20" + bytes(find("Sandbox.BP_Probe")) + "\x09\x00"s + bytes(Address{}) +
                       '\x04' + field("Tag")),
              7);
    EXPECT_EQ(evaluate('\x1C' + bytes(find("Sandbox.SandboxObject.TagOf")) + '\x52' +
                       bytes(find("Sandbox.SandboxInterface")) + "\x17\x16"),
              7);
    EXPECT_EQ(evaluate("\x38\x47\x2E" + bytes(find("Engine.Actor")) + '\x17'), 0);
    evaluate('\x44' + field("DelegateValue") + '\x43' + name_of("Sandbox.SandboxObject.AddToTotal") +
             bytes(Address{}));
    const Call fire(probe, "Sandbox.BP_Probe.ScriptFireDelegate", {bytes(3)});
    EXPECT_EQ(evaluate(field("PingTotal")), 3);
}

TEST(Ue3, ProcessEventRefusesSilently) {
    int sum[] = {2, 3, 0};
    sandbox::process_event(find("Core.Default__Object"), find("Core.Object.Add_IntInt"), sum);
    EXPECT_EQ(sum[2], 0);
    Address sentry = make("Sandbox.Sentry");
    const auto touches = [&] {
        const Call call(sentry, "Sandbox.Sentry.Touch");
        return member<int>(sentry, "Sandbox.Sentry.Touches");
    };
    EXPECT_EQ(touches(), 1);
    library("SetBegunPlay", {bytes(0)});
    EXPECT_EQ(touches(), 1);
    library("SetBegunPlay", {bytes(1)});
    goto_state(sentry, "Sandbox.Sentry.Deaf");
    EXPECT_EQ(touches(), 1);
    goto_state(sentry, "Sandbox.Sentry.Patrol");
    EXPECT_EQ(touches(), 2);
    library("Release", {bytes(sentry)});
    EXPECT_EQ(touches(), 2);
}

TEST(Ue3, FramesTickRenderAndRunLatentCode) {
    static int renders;
    Address viewport =
        member<Address>(static_cast<Address>(sandbox::facts().engine), "Engine.Engine.GameViewport");
    Address hooked = find(by_profile(0, 1) == 0 ? "Engine.GameViewportClient.PostRender"
                                                : "Sandbox.SandboxViewportClient.PostRender");
    EXPECT_EQ(get(hooked, 0x40), get(viewport, 0x50));
    const Native count = [](void* self, void* frame, void* result) {
        ++renders;
        reinterpret_cast<Native>(sandbox::facts().process_internal)(self, frame, result);
    };
    Address bypassed = find("Engine.GameViewportClient.DrawTransition");
    bytes(count).copy(func_slot(hooked), 8);
    bytes(count).copy(func_slot(bypassed), 8);
    Address drone = make("Sandbox.Drone");
    Address sentry = make("Sandbox.Sentry");
    goto_state(sentry, "Sandbox.Sentry.Patrol");
    const Call timer(sentry, "Engine.Actor.SetTimer",
                     {bytes(0.25F), bytes(1), name_of("Engine.Actor.Timer")});
    run_frames(40);
    library("Rebind", {bytes(hooked)});
    library("Rebind", {bytes(bypassed)});
    EXPECT_EQ(renders, 40);
    EXPECT_EQ(member<int>(drone, "Sandbox.Drone.Ticks"), 40);
    EXPECT_EQ(member<float>(drone, "Sandbox.Drone.Health"), 90);
    EXPECT_EQ(member<int>(sentry, "Sandbox.Sentry.Steps"), 2);
    EXPECT_EQ(member<int>(sentry, "Sandbox.Sentry.TimerCalls"), 2);
    EXPECT_EQ(Call(sentry, "Sandbox.Sentry.CountActors", {bytes(find("Sandbox.Drone"))}).result(), 11);
}

TEST(Ue3, TheMapChanges) {
    Address player =
        get(member<Address>(static_cast<Address>(sandbox::facts().engine), "Engine.Engine.GamePlayers"));
    const auto controller = [&] { return member<Address>(player, "Engine.Player.Actor"); };
    EXPECT_EQ(Call(controller(), "Engine.Controller.GetHumanReadableName").text(), "Player");
    EXPECT_EQ(
        Call(controller(), "Engine.PlayerController.ConsoleCommand", {engine_string(u"open Cave")}).text(),
        "");
    run_frames(3);
    Address info = member<Address>(controller(), "Engine.Actor.WorldInfo");
    EXPECT_EQ(info, find("Cave.TheWorld.PersistentLevel.WorldInfo_0"));
    EXPECT_FLOAT_EQ(member<float>(info, "Engine.WorldInfo.TimeSeconds"), 2.0F / 60);
    EXPECT_EQ(
        get(Call(controller(), "Engine.Actor.Spawn", {bytes(find("Engine.Pawn"))}).result<Address>(), 0x40),
        get(info, 0x40));
}

TEST(Ue3, SlotsAndAddressesAreReused) {
    library("CollectGarbageNow");
    Address first = make("Sandbox.SandboxObject");
    const int slot = get<int>(first, 0x38);
    library("Release", {bytes(first)});
    library("CollectGarbageNow");
    EXPECT_EQ(get(get(sandbox::facts().object_array), std::ptrdiff_t{slot} * 8), nullptr);
    ASSERT_EQ(make("Sandbox.SandboxObject"), first);
    EXPECT_EQ(get<int>(first, 0x38), slot);

    library("LoadTempClass", {bytes(0)});
    EXPECT_EQ(Call(find("SandboxTemp.Default__BP_Temp"), "SandboxTemp.BP_Temp.Compute", {bytes(2), bytes(3)})
                  .result(),
              5);
    Address compute = find("SandboxTemp.BP_Temp.Compute");
    library("UnloadTempClass");
    library("CollectGarbageNow");
    EXPECT_EQ(sandbox::find_object("SandboxTemp"), nullptr);
    library("LoadTempClass", {bytes(1)});
    EXPECT_EQ(find("SandboxTemp.BP_Temp.Compute"), compute);
}

TEST(Ue3, CallersUseTheIndexWhereThereIsOne) {
    const auto made = [](const char* path, int opcode) {
        return library("MakeCaller", {bytes(find(path)), bytes(opcode)}).result() != 0;
    };
    EXPECT_FALSE(made("Sandbox.SandboxObject.Divide", 0x1C));
    EXPECT_FALSE(made("Sandbox.SandboxObject.Add", 0x70));
    ASSERT_TRUE(made("Sandbox.SandboxObject.Divide", 0x70));
    const Call call(make("Sandbox.SandboxObject"), "Sandbox.SandboxObject.Divide_Via70",
                    {bytes(17), bytes(5)});
    EXPECT_EQ(call.result(), 3);
    EXPECT_EQ(get<int>(call.block, 8), 2);
    EXPECT_EQ(script(call.function).substr(0, 3), "\x04\x6F\x3C");
}

// Returns how many routes lead to it.
int check_every_route(Address function, int seed) {
    if (oracle("Observe", {bytes(function)}).result<Address>() == nullptr) {
        return 0;
    }
    const std::string path = Call(function, "Core.Object.PathName", {bytes(function)}).text();
    const std::int64_t blocks = sandbox::live_allocations();
    int routes = 0;
    for (const int opcode : {0, 0x1B, 0x1C, 0x37, 0x70}) {
        const int calls = oracle("ObservedCalls").result();
        oracle("SetOutputSeed", {bytes(++seed)});
        if (oracle("Invoke", {bytes(function), bytes(Address{}), bytes(seed), bytes(opcode)}).result() != 0) {
            ++routes;
            EXPECT_EQ(oracle("ObservedCalls").result(), calls + 1) << path << " by " << opcode;
            EXPECT_EQ(oracle("SeenInputs").text(), oracle("Invent", {bytes(function), bytes(seed)}).text())
                << path;
            EXPECT_EQ(oracle("ReceivedOutputs").text(), oracle("GivenOutputs").text()) << path;
        }
    }
    EXPECT_EQ(sandbox::live_allocations(), blocks) << path;
    oracle("Restore", {bytes(function)});
    return routes;
}

TEST(Ue3, TheOracleReachesEveryFunction) {
    for (int seed = 0; seed < 200; ++seed) {
        oracle("MakeRandomFunction", {bytes(seed)});
    }
    const void* objects = sandbox::facts().object_array;
    int reached = 0;
    for (int i = 0; i < get<int>(objects, 8); ++i) {
        Address object = get(get(objects), std::ptrdiff_t{i} * 8);
        if (object == nullptr || get(object, 0x50) != find("Core.Function") ||
            get(func_slot(object)) == nullptr || get(object, 0x40) == find("Sandbox.SandboxOracle") ||
            object == find("Core.Object.PathName")) {
            continue;
        }
        EXPECT_GT(check_every_route(object, i * 8), 0) << i;
        ++reached;
    }
    EXPECT_GT(reached, 450);
    EXPECT_EQ(Call(make("Sandbox.BP_Probe"), "Sandbox.BP_Probe.Factorial", {bytes(4)}).result(), 24);
}

} // namespace
