// The oracle, and the test content that it is the handiest way to fill.
#include "view.hpp"

#include <atomic>
#include <gtest/gtest.h>
#include <pthread.h>

namespace view {
namespace {

constexpr const char* oracle = "/Script/Sandbox.SandboxOracle";
constexpr int call_math = 0x68;
constexpr int routes[] = {0, 0x1B, 0x1C, 0x45, 0x46, call_math};

// The oracle's own frames are spelt out, which keeps a pass over a whole dump quick.
template <class Parms>
Parms ask(void* question, Parms parms) {
    static void* const self = defaults(oracle);
    sandbox::process_event(self, question, &parms);
    return parms;
}

void* question(const char* name) {
    return object(std::string(oracle) + ':' + name);
}

// A unit that is not ASCII becomes its number in angle brackets.
std::string take(const Array& string) {
    std::string text;
    for (std::ptrdiff_t i = 0; i + 1 < string.count; ++i) {
        const auto unit = load<char16_t>(string.data, i * 2);
        if (unit < 0x80) {
            text.push_back(static_cast<char>(unit));
        } else {
            text += "<" + std::to_string(unit) + ">";
        }
    }
    release(string.data);
    return text;
}

std::string record(const char* name) {
    return take(ask(question(name), Array{}));
}

std::string invent(void* target, std::int64_t seed) {
    struct Parms {
        void* target;
        std::int64_t seed;
        Array result;
    };
    return take(ask(question("Invent"), Parms{target, seed, {}}).result);
}

bool invoke(void* target, void* self, std::int64_t seed, int opcode) {
    struct Parms {
        void* target;
        void* self;
        std::int64_t seed;
        int opcode;
        bool result;
    };
    return ask(question("Invoke"), Parms{target, self, seed, opcode, false}).result;
}

std::int64_t observed_calls() {
    return ask(question("ObservedCalls"), std::int64_t{});
}

class Observed {
public:
    explicit Observed(void* function)
        : target(function), self(Call(oracle, "Observe").with("Target", target).result<void*>()) {}
    Observed(const char* class_path, const char* name) : Observed(function(defaults(class_path), name)) {}
    Observed(const Observed&) = delete;
    Observed& operator=(const Observed&) = delete;
    ~Observed() { ask(restore_, target); }

    void* target;
    void* self;

private:
    void* restore_ = question("Restore");
};

void check_every_route(const Observed& observed, std::int64_t seed) {
    constexpr std::uint32_t static_native = 0x2000 | native_flag;
    const bool is_math =
        (load<std::uint32_t>(observed.target, function_flags) & static_native) == static_native;
    const std::int64_t blocks = sandbox::live_allocations();
    for (const int opcode : routes) {
        const std::int64_t calls = observed_calls();
        ask(question("SetOutputSeed"), ++seed);
        const bool called = invoke(observed.target, observed.self, seed, opcode);
        ASSERT_EQ(called, opcode != call_math || is_math) << opcode;
        ASSERT_EQ(observed_calls(), calls + (called ? 1 : 0)) << opcode;
        if (called) {
            ASSERT_EQ(record("SeenInputs"), invent(observed.target, seed)) << opcode;
            ASSERT_EQ(record("ReceivedOutputs"), record("GivenOutputs")) << opcode;
        }
    }
    ASSERT_EQ(sandbox::live_allocations(), blocks);
}

TEST(Oracle, SeesWhatItSendsForEveryFunctionByEveryRoute) {
    void* function_class = object("/Script/CoreUObject.Function");
    int checked = 0;
    for (int i = 0, count = object_count(); i < count; ++i) {
        void* target = object_in(item(i));
        if (target == nullptr || load(target, object_class) != function_class) {
            continue;
        }
        const Observed observed(target);
        const std::string owner = name_of(load(target, object_outer));
        ASSERT_EQ(observed.self == nullptr, owner == "SandboxOracle" || owner.starts_with('/')) << owner;
        if (observed.self != nullptr) {
            ASSERT_NO_FATAL_FAILURE(check_every_route(observed, std::int64_t{i} * 8))
                << owner << ':' << name_of(target);
            ++checked;
        }
    }
    EXPECT_GT(checked, 300);
}

TEST(Oracle, RandomFunctionsPassTooAndCoverEveryKind) {
    std::string all;
    int natives = 0;
    for (std::int64_t seed = 0; seed < 400; ++seed) {
        const Observed observed(Call(oracle, "MakeRandomFunction").with("Seed", seed).result<void*>());
        ASSERT_NO_FATAL_FAILURE(check_every_route(observed, seed * 8)) << seed;
        natives += (load<std::uint32_t>(observed.target, function_flags) & native_flag) != 0 ? 1 : 0;
        all += invent(observed.target, seed);
    }
    collect();
    EXPECT_TRUE(natives > 100 && natives < 300) << natives;
    for (const char* part : {"object(\"/", "soft(\"/", "none", "struct{[\"", "array{array{", "fixed{", "set{",
                             "map{{", "multicast{delegate(\"/", "unbound", "0x8000000000000000", "\\034",
                             "\"\"", "<20013>", "OracleAlpha_"}) {
        EXPECT_NE(all.find(part), std::string::npos) << part;
    }
    EXPECT_EQ(all.find("opaque") != std::string::npos, since(4, 23));
    EXPECT_EQ(all.find("fieldpath(\"/") != std::string::npos, since(4, 25));
    EXPECT_EQ(all.find("optional(") != std::string::npos, since(5, 4));
}

TEST(Oracle, DescribesValuesThatItDidNotMake) {
    const Observed mix(library, "Mix");
    Call call(mix.self, mix.target);
    call.with<std::int8_t>("A", -3)
        .with("B", 1.5)
        .with("C", true)
        .text("D", "a\"\n\xE9")
        .with("E", name("Ab_3"));
    call.with("F", object("/Script/Engine.Default__Actor"))
        .with<std::int64_t>("H", INT64_MIN)
        .with("I", -0.25F)
        .run();
    EXPECT_EQ(record("SeenInputs"),
              R"({-3,0x1.8p+0,true,"a\034\010<233>","Ab_3",object("/Script/Engine.Default__Actor"),)"
              R"(struct{["X"]=0x0p+0,["Y"]=0x0p+0,["Z"]=0x0p+0},0x8000000000000000,-0x1p-2,""})");

    const Observed outputs(library, "Probe");
    Call with_outputs(outputs.self, outputs.target);
    with_outputs.with("A", 5).with("Mode", 7).run();
    EXPECT_EQ(record("SeenInputs"), "{5,false,7}");
    EXPECT_EQ(record("GivenOutputs"), '{' + std::to_string(load<int>(with_outputs.address("A"))) +
                                          (load<bool>(with_outputs.address("B")) ? ",true}" : ",false}"));
}

TEST(Oracle, RefusesWhatCannotBeCalledAndRestoresBodies) {
    void* add = function(defaults(sandbox_object), "Add");
    EXPECT_EQ(Observed(nullptr).self, nullptr);
    EXPECT_EQ(Observed(object("/Script/Sandbox.SandboxPing__DelegateSignature")).self, nullptr);
    EXPECT_FALSE(invoke(add, defaults(library), 1, 0));
    EXPECT_FALSE(invoke(add, nullptr, 1, 0x0B));
    {
        const Observed once(add);
        const Observed twice(add);
        const Observed script(probe, "Factorial");
    }
    EXPECT_EQ(Call(sandbox_object, "Add").with("A", 1).with("B", 2).result(), 3);
    EXPECT_EQ(Call(probe, "Factorial").with("N", 4).result(), 24);
}

// Gives the observed Copy<K> an input that it invented itself and that `damage` has then broken.
void pass_damaged(const std::string& kind, bool (*damage)(void* value)) {
    const Observed echo(library, ("Echo" + kind).c_str());
    const Observed copy(library, ("Copy" + kind).c_str());
    for (std::int64_t seed = 0; seed < 100; ++seed) {
        ask(question("SetOutputSeed"), seed);
        Call source(echo.self, echo.target);
        if (damage(source.run().address())) {
            Call sink(copy.self, copy.target);
            std::memcpy(sink.address("In"), source.address(),
                        load<unsigned>(property(copy.target, "In"), element_size));
            sink.run();
        }
    }
}

template <int Offset, int Value>
bool overwrite(void* value) {
    store(value, Offset, Value);
    return true;
}

TEST(OracleDeathTest, MalformedValuesAbort) {
    EXPECT_DEATH(pass_damaged("String",
                              [](void* value) {
                                  const int count = load<Array>(value).count;
                                  store(value, 8, count > 1 ? count - 1 : count);
                                  return count > 1;
                              }),
                 "CopyString, at In: the string has no terminator");
    EXPECT_DEATH(pass_damaged("Array",
                              [](void* value) {
                                  store(value, 0, Array{value, 1, 1});
                                  return true;
                              }),
                 "not a live block of GMalloc");
    EXPECT_DEATH(pass_damaged("Text", overwrite<0, 0>), "text was never constructed");
    EXPECT_DEATH(pass_damaged("Key", is_deviant ? overwrite<16, 0> : overwrite<8, 0>),
                 "struct was never constructed");
    EXPECT_DEATH(pass_damaged("Object", overwrite<0, 8>), "object pointer is stale");
    EXPECT_DEATH(pass_damaged("Interface",
                              [](void* value) {
                                  store(value, 8, load(value));
                                  return load(value) != nullptr;
                              }),
                 "not the object's sub-object");
    EXPECT_DEATH(pass_damaged("Set", overwrite<0x28, 99>), "bit array does not match");
    EXPECT_DEATH(pass_damaged("Set", overwrite<0x30, 99>), "free list");
    EXPECT_DEATH(pass_damaged("Set",
                              [](void* value) {
                                  const bool one_element =
                                      load<int>(value, 8) == 1 && load<int>(value, 0x34) == 0;
                                  return one_element && overwrite<0x38, -1>(value);
                              }),
                 "cannot be found through its hash bucket");
}

void check_value_function(void* target) {
    const bool is_copy = name_of(target).find("Copy") != std::string::npos;
    const bool is_swap = name_of(target).find("Swap") != std::string::npos;
    for (std::int64_t seed = 0; seed < 12; ++seed) {
        const std::int64_t blocks = sandbox::live_allocations();
        ASSERT_TRUE(invoke(target, nullptr, seed, seed % 2 == 0 ? 0 : 0x1C));
        ASSERT_EQ(sandbox::live_allocations(), blocks);
        const std::string in = invent(target, seed);
        const std::string out = record("ReceivedOutputs");
        if (is_copy) {
            ASSERT_TRUE(in.starts_with(out.substr(0, out.size() - 1) + ',')) << in << out;
        } else if (is_swap) { // The one list is a rotation of the other.
            const std::string items = in.substr(1, in.size() - 2) + ',';
            ASSERT_EQ(in.size(), out.size());
            ASSERT_NE((items + items).find(out.substr(1, out.size() - 2), 1), std::string::npos) << in << out;
        } else {
            ASSERT_EQ(out, in);
        }
    }
}

TEST(Oracle, EveryKindIsEchoedCopiedAndSwapped) {
    invent(function(defaults(library), "EchoInt"), 0);
    int checked = 0;
    for (const char* type : {library, probe}) {
        for (void* child = load(object(type), children); child != nullptr; child = load(child, next_child)) {
            const std::string text = name_of(child);
            const std::string verb = text.substr(text.starts_with("Script") ? 6 : 0, 4);
            if ((verb == "Echo" || verb == "Copy" || verb == "Swap") && text != "EchoCounted" &&
                text.find("_Via") == std::string::npos) {
                ASSERT_NO_FATAL_FAILURE(check_value_function(child)) << text;
                ++checked;
            }
        }
    }
    EXPECT_EQ(checked, (since(5, 5) ? 48 : since(4, 25) ? 44 : 43) * 6 + (is_deviant ? 4 : 3));
}

// Swaps a member of `self` with what the observed Echo<K> returns, and gives the description of that.
std::string fill_member(void* self, const std::string& kind, std::int64_t seed) {
    const Observed echo(library, ("Echo" + kind).c_str());
    ask(question("SetOutputSeed"), seed);
    Call call(echo.self, echo.target);
    auto* made = static_cast<char*>(call.run().address());
    auto* held = static_cast<char*>(member(self, kind + "Value"));
    for (int i = 0; i < load<int>(property(echo.target, "Value"), element_size); ++i) {
        std::swap(made[i], held[i]);
    }
    return record("GivenOutputs");
}

TEST(ContentKinds, MapsAndSetsAreSearchedByHash) {
    void* self = new_object(sandbox_object);
    int hits = 0;
    for (std::int64_t seed = 0; seed < 100; ++seed) {
        const std::string map = fill_member(self, "Map", seed);
        const std::size_t pair = map.find("\"OracleAlpha\",");
        EXPECT_EQ(Call(self, "FindInMap").with("Key", name("OracleAlpha")).result(),
                  pair != std::string::npos ? std::stoi(map.substr(pair + 14)) : -1);
        const std::string set = fill_member(self, "Set", seed);
        const bool has_minimum = set.find("-2147483648") != std::string::npos;
        EXPECT_EQ(Call(self, "SetContains").with("Value", INT32_MIN).result<bool>(), has_minimum);
        hits += pair != std::string::npos && has_minimum ? 1 : 0;
    }
    EXPECT_GT(hits, 0);
}

TEST(ContentKinds, DelegatesFire) {
    struct SmallDelegate {
        std::uint64_t weak;
        std::uint64_t function;
    };
    struct LargeDelegate {
        std::uint32_t words[5];
    };
    void* self = new_object(sandbox_object);
    Call soft("/Script/Engine.KismetSystemLibrary", "Conv_ObjectToSoftObjectReference");
    Call(self, "FireDelegate").with("Value", 1000).run();
    void* delegate = member(self, "DelegateValue");
    store(delegate, 0, soft.with("Object", self).result<std::uint64_t>());
    store(delegate, 8, name("AddToTotal"));
    Call(self, "FireDelegate").with("Value", 1).run();
    if (since(4, 23)) {
        for (const char* event : {"OnPing", "OnSparsePing"}) {
            const auto add = [&](auto by_value) {
                call_virtual(property(object(sandbox_object), event), layout().add_delegate_slot, by_value,
                             self, member(self, event));
            };
            is_deviant ? add(load<LargeDelegate>(delegate)) : add(load<SmallDelegate>(delegate));
        }
    } else {
        store(member(self, "OnPing"), 0, Array{std::memcpy(allocate(16), delegate, 16), 1, 1});
    }
    Call(self, "FirePing").with("Value", 10).run();
    EXPECT_EQ(load<int>(member(self, "PingTotal")), since(4, 23) ? 21 : 11);
}

TEST(ContentKinds, GrowArrayMovesTheElements) {
    void* self = new_object(sandbox_object);
    Call(self, "GrowArray").with("Count", 1).run();
    void* before = load(member(self, "VectorArrayValue"));
    Call(self, "GrowArray").with("Count", 2).run();
    EXPECT_NE(load(member(self, "VectorArrayValue")), before);
    EXPECT_EQ(load<Array>(member(self, "VectorArrayValue")).count, 3);
}

TEST(ContentKinds, StructsHaveCodeOfTheirOwn) {
    const std::int64_t blocks = sandbox::live_allocations();
    {
        Call make(library, "MakeKey");
        Call read(library, "HiddenOfKey");
        call_virtual(property(function(defaults(library), "HiddenOfKey"), "Key"), layout().copy_values_slot,
                     read.address("Key"), make.with<std::int64_t>("Hidden", 99).run().address(), 1);
        const int details = is_deviant ? 16 : 8;
        EXPECT_NE(load(read.address("Key"), details), load(make.address(), details));
        EXPECT_EQ(read.result<std::int64_t>(), 99);
        Call call(library, "VirtualValue");
        store(call.address("Value"), 8, 12);
        EXPECT_EQ(call.result(), 12);
    }
    EXPECT_EQ(sandbox::live_allocations(), blocks);
}

TEST(ContentKinds, OddSignaturesDoWhatTheySay) {
    Call outputs(library, "Probe");
    EXPECT_EQ(load<int>(outputs.with("Mode", 7).run().address("A")), 14);
    EXPECT_TRUE(load<bool>(outputs.address("B")));
    Call trim(library, "Trim");
    trim.with("List", Array{allocate(12), 3, 3}).with("Max", 2).run();
    EXPECT_EQ(load<Array>(trim.address("List")).count, 2);
    EXPECT_EQ(Call(library, "Place").with("N", 5).run().text(), "0,0,0|None|5");
    EXPECT_EQ(
        Call(library, "Sum21").with<std::int8_t>("A", -1).text("L", "ab").with("U", 10).result<double>(), 15);
    EXPECT_EQ(Call(library, "SpawnDrones").with("Count", 3).result<Array>().count, 3);

    Call format(library, "FormatText");
    format.text("Pattern", "a{0}b{0}").text("Argument", "X").run();
    Call label(library, "SetLabel");
    call_virtual(property(function(defaults(library), "SetLabel"), "Label"), layout().copy_values_slot,
                 label.address("Label"), format.address(), 1);
    const Observed event(probe, "EmptyEvent");
    EXPECT_EQ(label.with("Depth", 3).run().text(), "aXbX");
    EXPECT_EQ(record("SeenInputs"), "{3}");
}

// The argument is an array of strings, which the declared signature does not allow.
TEST(ContentKinds, ArrayLengthIsAWildcard) {
    void* self = new_object(sandbox_object);
    store(member(self, "StringArrayValue"), 0, Array{std::memset(allocate(32), 0, 32), 2, 2});
    unsigned char code[10] = {0x01};
    store(code, 1, property(object(sandbox_object), "StringArrayValue"));
    code[9] = 0x16;
    alignas(16) char frame[0x100] = {};
    store(frame, 0x18, self);
    store<void*>(frame, frame_code, code);
    int length = 0;
    load<Exec>(object("/Script/Engine.KismetArrayLibrary:Array_Length"), func)(self, frame, &length);
    EXPECT_EQ(length, 2);
    EXPECT_EQ(load(frame, frame_code), code + 10);
}

TEST(ContentKinds, ADroneSubclassOverridesTakeHitAndUnloads) {
    constexpr const char* path = "/Game/Sandbox/BP_Drone2.BP_Drone2_C";
    void* type = Call(library, "LoadDroneSubclass").with("Number", 2).result<void*>();
    ASSERT_EQ(type, object(path));
    void* drone = new_object(path);
    EXPECT_EQ(load(function(drone, "TakeHit"), super_struct),
              object("/Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit"));
    EXPECT_EQ(Call(drone, "TakeHit").with("Amount", 10.0F).result<float>(), 80);
    sandbox::tick();
    EXPECT_EQ(load<float>(member(drone, "Health")), 79.5F);
    Call(library, "Release").with("Object", drone).run();
    Call(library, "UnloadDroneSubclass").with("Number", 2).run();
    collect();
    EXPECT_EQ(sandbox::find_object(path), nullptr);
}

// Registers itself in one of the object array's lists, as a tool does.
struct Listener {
    using Notify = void (*)(Listener*, void* object, int index);

    explicit Listener(int list_offset) : list(at(sandbox::facts().object_array, list_offset)) {
        store(list, 0, Array{allocate(8), 1, 1});
        store<void*>(load(list), 0, this);
    }
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener() {
        release(load(list));
        store(list, 0, Array{});
    }

    static void notify(Listener* self, void* object, int index) {
        if (object_in(item(index)) == object) {
            ++(pthread_equal(pthread_self(), self->game_thread) != 0 ? self->here : self->elsewhere);
        }
    }

    static constexpr Notify slots[] = {nullptr, is_windows ? notify : nullptr, notify};
    const Notify* vptr = slots;
    void* list;
    pthread_t game_thread = pthread_self();
    std::atomic<int> here = 0;
    std::atomic<int> elsewhere = 0;
};

TEST(ContentKinds, ListenersHearOfObjectsFromEitherThread) {
    constexpr int count = 20'000;
    void* type = object("/Script/CoreUObject.Object");
    collect();
    const Listener created(layout().create_listeners);
    const Listener deleted(layout().create_listeners + 0x10);
    Call(library, "MakeObjectsOnWorkerThread").with("Class", type).with("Count", count).run();
    Call(library, "MakeObjects").with("Class", type).with("Count", count).run();
    collect();
    Call(library, "JoinWorker").run();
    EXPECT_EQ(created.here, count);
    EXPECT_EQ(created.elsewhere, count);
    EXPECT_EQ(deleted.here, 0);
    Call(library, "ReleaseObjects").run();
    collect();
    EXPECT_EQ(deleted.here, 2 * count);
}

} // namespace
} // namespace view
