// The bodies of the engine's functions, and the test content.
#include "view.hpp"

#include <chrono>
#include <ctime>
#include <gtest/gtest.h>

namespace view {
namespace {

constexpr const char* texts = "/Script/Engine.KismetTextLibrary";
constexpr const char* system_library = "/Script/Engine.KismetSystemLibrary";

class Content : public testing::Test {
protected:
    // For tests that make no object and no function.
    void expect_no_leak() const { EXPECT_EQ(sandbox::live_allocations(), before_); }

private:
    std::int64_t before_ = sandbox::live_allocations();
};

double read_real(const void* base, std::ptrdiff_t index = 0) {
    return layout().is_ue5 ? load<double>(base, index * 8) : load<float>(base, index * 4);
}

void write_reals(void* base, std::initializer_list<float> values) {
    for (const float value : values) {
        layout().is_ue5 ? store<double>(base, 0, value) : store(base, 0, value);
        base = at(base, layout().is_ue5 ? 8 : 4);
    }
}

// This also runs against the real games' dumps, so it holds the built-in content to what they say.
TEST_F(Content, EngineTypesHaveTheirRealFlagsAndSizes) {
    const auto flags = [](const char* type, const char* name) {
        return load<std::uint32_t>(function(defaults(type), name), function_flags);
    };
    const std::uint32_t exported = since(5, 4) ? 0x2 : 0;
    EXPECT_EQ(flags(math, "Add_IntInt"), 0x14022401 | exported);
    EXPECT_EQ(flags(math, "BreakVector"), 0x14C22401 | exported);
    EXPECT_EQ(flags(texts, "Conv_TextToString"), 0x14422401 | exported);
    EXPECT_EQ(flags("/Script/Engine.Actor", "K2_GetActorLocation"), 0x54820401U);
    EXPECT_EQ(flags("/Script/Engine.Actor", "K2_SetActorLocation"), 0x04C20401 | exported);
    EXPECT_EQ(flags("/Script/Engine.Actor", "ReceiveTick"), 0x08020800 | exported);
    EXPECT_EQ(load<int>(object("/Script/Engine.Actor"), properties_size), layout().is_ue5 ? 680 : 552);
    EXPECT_EQ(load<int>(object("/Script/CoreUObject.Transform"), properties_size), layout().is_ue5 ? 96 : 48);
    EXPECT_EQ(load<std::uint64_t>(property(object("/Script/CoreUObject.Guid"), "A"), layout().property_flags),
              0x0018001041000201U);
}

TEST_F(Content, IntegerMathWraps) {
    EXPECT_EQ(Call(math, "Multiply_IntInt").with("A", -6).with("B", 7).result(), -42);
    EXPECT_EQ(Call(math, "Add_IntInt").with("A", INT32_MAX).with("B", 1).result(), INT32_MIN);
}

TEST_F(Content, VectorsAddAndBreak) {
    Call add(math, "Add_VectorVector");
    write_reals(add.address("A"), {1, 2, 3});
    write_reals(add.address("B"), {10, 20, 30});
    EXPECT_EQ(read_real(add.run().address(), 2), 33);
    Call split(math, "BreakVector");
    write_reals(split.address("InVec"), {1, 2, 3});
    split.run();
    EXPECT_EQ(read_real(split.address("X")), 1);
    EXPECT_EQ(read_real(split.address("Z")), 3);
}

TEST_F(Content, NowIsTheLocalTime) {
    const auto local_hour = [] {
        const std::time_t time = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
        return std::localtime(&time)->tm_hour;
    };
    const int before = local_hour();
    const int hour = Call(math, "GetHour").with("A", Call(math, "Now").result<std::int64_t>()).result();
    EXPECT_TRUE(hour == before || hour == local_hour()) << hour;
}

TEST_F(Content, StringsJoinAndMeasure) {
    EXPECT_EQ(Call(strings, "Concat_StrStr").text("A", "ab").text("B", "cd").run().text(), "abcd");
    EXPECT_EQ(Call(strings, "Concat_StrStr").run().text(), "");
    EXPECT_EQ(Call(strings, "Len").text("S", "four").result(), 4);
    EXPECT_EQ(Call(strings, "Conv_NameToString").with("InName", name("Some_3")).run().text(), "Some_3");
    expect_no_leak();
}

TEST_F(Content, SplitFollowsCaseAndDirection) {
    const auto split = [](bool ignore_case, bool from_end, const char* separator) {
        Call call(strings, "Split");
        call.text("SourceString", "aXbxc").text("InStr", separator);
        const bool found = call.with("SearchCase", ignore_case).with("SearchDir", from_end).result<bool>();
        return found ? call.text("LeftS") + '/' + call.text("RightS") : "no match";
    };
    EXPECT_EQ(split(false, false, "x"), "aXb/c");
    EXPECT_EQ(split(true, false, "x"), "a/bxc");
    EXPECT_EQ(split(true, true, "X"), "aXb/c");
    EXPECT_EQ(split(true, false, "q"), "no match");
    expect_no_leak();
}

TEST_F(Content, ParseIntoArrayCullsOnRequest) {
    const auto parse = [](bool cull) {
        Call call(strings, "ParseIntoArray");
        call.text("SourceString", "a, , b, ").text("Delimiter", ", ").with("CullEmptyStrings", cull);
        const auto pieces = call.result<Array>();
        std::string joined;
        for (std::ptrdiff_t i = 0; i < pieces.count; ++i) {
            joined += '[' + read_string(at(pieces.data, i * 16)) + ']';
        }
        return joined;
    };
    EXPECT_EQ(parse(false), "[a][][b][]");
    EXPECT_EQ(parse(true), "[a][b]");
    expect_no_leak();
}

TEST_F(Content, TextsCarryAString) {
    {
        Call make(texts, "Conv_StringToText");
        Call echo(library, "EchoText");
        Call read(texts, "Conv_TextToString");
        void* type = property(object(sandbox_object), "TextValue");
        make.text("InString", "words").run();
        call_virtual(type, layout().copy_values_slot, echo.address("Value"), make.address(), 1);
        call_virtual(type, layout().copy_values_slot, read.address("InText"), echo.run().address(), 1);
        EXPECT_EQ(read.run().text(), "words");
        EXPECT_EQ(read_string(at(load(make.address()), since(5, 4) ? 0x20 : 0x28)), "words");
    }
    expect_no_leak();
}

TEST_F(Content, EngineVersionNamesTheBranch) {
    EXPECT_EQ(Call(system_library, "GetEngineVersion").run().text(), layout().version);
}

TEST_F(Content, ASoftReferenceHoldsThePath) {
    void* level = object("/Game/Sandbox/Map.Map:PersistentLevel");
    {
        Call call(system_library, "Conv_ObjectToSoftObjectReference");
        void* soft = call.with("Object", level).run().address();
        EXPECT_EQ(load<int>(soft), load<int>(level, object_index));
        void* text = at(soft, load<int>(property(object(sandbox_object), "SoftValue"), element_size) - 16);
        EXPECT_EQ(text_of(load<Name>(text, -layout().name_size)),
                  layout().is_ue5 ? "Map" : "/Game/Sandbox/Map.Map");
        EXPECT_EQ(since(5, 6) ? load<const char*>(text) : read_string(text), "PersistentLevel");
    }
    expect_no_leak();
}

TEST_F(Content, ActorsHaveALocationAndTags) {
    void* drone = object("/Game/Sandbox/Map.Map:PersistentLevel.BP_Drone_C_0");
    const std::string from_bytecode = make_caller(function(drone, "K2_SetActorLocation"), 0x1C);
    float height = 0;
    for (const std::string& setter : {std::string("K2_SetActorLocation"), from_bytecode}) {
        Call move(drone, setter);
        write_reals(move.address("NewLocation"), {1, 2, ++height});
        EXPECT_TRUE(move.result<bool>());
        EXPECT_EQ(read_real(Call(drone, "K2_GetActorLocation").run().address(), 2), height);
    }
    void* tags = allocate(sizeof(Name));
    store(tags, 0, name("Flying"));
    store(member(drone, "Tags"), 0, Array{tags, 1, 1});
    EXPECT_TRUE(Call(drone, "ActorHasTag").with("Tag", name("flying")).result<bool>());
    EXPECT_FALSE(Call(drone, "ActorHasTag").with("Tag", name("Walking")).result<bool>());
}

TEST_F(Content, SpawnObjectMakesAnObjectThatNothingKeeps) {
    const auto spawn = [](const char* type) {
        Call call("/Script/Engine.GameplayStatics", "SpawnObject");
        return call.with("ObjectClass", object(type)).with("Outer", defaults(math)).result<void*>();
    };
    void* made = spawn(sandbox_object);
    EXPECT_EQ(load(made, object_outer), defaults(math));
    EXPECT_EQ(Call(made, "Add").with("A", 1).with("B", 2).result(), 3);
    void* slot = item(load<int>(made, object_index));
    collect();
    EXPECT_EQ(object_in(slot), nullptr);
    EXPECT_EQ(spawn("/Script/Sandbox.SandboxInterface"), nullptr);
}

// Values of one kind, as bytes that differ with `seed`.
class Sample {
public:
    explicit Sample(const std::string& kind)
        : kind_(kind), size_(load<unsigned>(property(object(sandbox_object), kind + "Value"), element_size)) {
        size_ -= kind == "Plain" ? 7U : 0U; // C++ assignment need not copy the padding after its last byte.
    }

    [[nodiscard]] std::string value(char seed) const {
        return kind_ == "Bool" ? std::string(1, static_cast<char>(seed & 1)) : std::string(size_, seed);
    }
    void write(void* address, char seed) const {
        if (kind_ == "String") {
            write_string(address, value(seed));
        } else {
            value(seed).copy(static_cast<char*>(address), size_);
        }
    }
    [[nodiscard]] std::string read(void* address) const {
        return kind_ == "String" ? read_string(address) : std::string(static_cast<char*>(address), size_);
    }

private:
    std::string kind_;
    std::size_t size_;
};

void check_value_functions(const char* type, const std::string& prefix, const std::string& kind, int opcode) {
    SCOPED_TRACE(prefix + kind + " by opcode " + std::to_string(opcode));
    const auto route = [&](const char* verb) {
        const std::string name = prefix + verb + kind;
        return opcode == 0 ? name : make_caller(function(defaults(type), name), opcode);
    };
    const std::string names[] = {route("Echo"), route("Copy"), route("Swap")};
    const Sample sample(kind);
    const std::int64_t before = sandbox::live_allocations();
    {
        Call echo(type, names[0]);
        sample.write(echo.address("Value"), 'a');
        EXPECT_EQ(sample.read(echo.run().address()), sample.value('a'));
        Call copy(type, names[1]);
        sample.write(copy.address("In"), 'a');
        sample.write(copy.address("Out"), 'b');
        EXPECT_EQ(sample.read(copy.run().address("Out")), sample.value('a'));
        Call swap(type, names[2]);
        sample.write(swap.address("A"), 'a');
        sample.write(swap.address("B"), 'b');
        swap.run();
        EXPECT_EQ(sample.read(swap.address("A")), sample.value('b'));
        EXPECT_EQ(sample.read(swap.address("B")), sample.value('a'));
    }
    EXPECT_EQ(sandbox::live_allocations(), before);
}

TEST_F(Content, EveryKindSurvivesEveryRoute) {
    for (const char* kind : {"Int8",  "Int16",  "Int",  "Int64",    "Byte",   "UInt16", "UInt32", "UInt64",
                             "Float", "Double", "Bool", "ByteEnum", "Enum8",  "Enum32", "Enum64", "Object",
                             "Actor", "Class",  "Name", "String",   "Vector", "Plain"}) {
        for (const int opcode : {0, 0x1B, 0x1C, 0x45, 0x46}) {
            check_value_functions(library, "", kind, opcode);
            check_value_functions(probe, "Script", kind, opcode);
        }
        check_value_functions(library, "", kind, 0x68);
    }
}

TEST_F(Content, OwningValuesAreCopiedDeeply) {
    {
        Call echo(library, "EchoOwning");
        void* ids = allocate(4);
        store(ids, 0, 77);
        echo.text("Value", "title");
        store(echo.address("Value"), 16, Array{ids, 1, 1});
        EXPECT_EQ(echo.run().text(), "title");
        EXPECT_NE(load(echo.address(), 16), ids);
        EXPECT_EQ(load<int>(load(echo.address(), 16)), 77);
        Call array(library, "EchoArray");
        call_virtual(property(object(sandbox_object), "ArrayValue"), layout().copy_values_slot,
                     array.address("Value"), at(echo.address(), 16), 1);
        EXPECT_EQ(load<int>(array.result<Array>().data), 77);
    }
    expect_no_leak();
}

TEST_F(Content, MixJoinsItsArguments) {
    Call mix(library, "Mix");
    mix.with<std::int8_t>("A", -1).with("B", 2.5).with("C", true).text("D", "d").with("E", name("Mixed"));
    mix.with("F", object("/Game/Sandbox/Map.Map:PersistentLevel.BP_Drone_C_0"));
    write_reals(mix.address("G"), {1, 2, 3});
    mix.with<std::int64_t>("H", INT64_MAX).with("I", 0.5F).text("J", "j");
    EXPECT_EQ(mix.run().text(), "-1|2.5|true|d|Mixed|BP_Drone_C_0|1,2,3|9223372036854775807|0.5|j");
}

TEST_F(Content, PlainHasBytesThatReflectionOmits) {
    Call make(library, "MakePlain");
    EXPECT_EQ(load<std::int64_t>(make.with<std::int64_t>("Hidden", -5).run().address(), 24), -5);
    Call read(library, "HiddenOf");
    store<std::int64_t>(read.address("Plain"), 24, 6);
    EXPECT_EQ(read.result<std::int64_t>(), 6);
    for (void* field : own_properties(object("/Script/Sandbox.SandboxPlain"))) {
        const int offset = load<int>(field, layout().property_offset);
        EXPECT_TRUE(offset >= 32 || offset + load<int>(field, element_size) <= 24) << offset;
    }
}

TEST(ContentDeathTest, EchoQuatInsistsOnAlignment) {
    Call echo(library, "EchoQuat");
    write_reals(echo.address("Value"), {1, 2, 3, 4});
    EXPECT_EQ(read_real(echo.run().address(), 3), 4);
    alignas(16) char parms[80] = {};
    EXPECT_DEATH(
        sandbox::process_event(defaults(library), function(defaults(library), "EchoQuat"), parms + 8),
        "not aligned");
}

TEST_F(Content, ObjectsHaveAStaticArrayAndManyMembers) {
    EXPECT_EQ(load<int>(property(object(sandbox_object), "FixedValue"), layout().array_dim), 4);
    void* wide = defaults("/Script/Sandbox.SandboxWide");
    EXPECT_EQ(member(wide, "Member299"), at(member(wide, "Member0"), std::ptrdiff_t{299} * 4));
}

TEST_F(Content, ArgumentsWithSideEffectsRunOnce) {
    void* self = new_object(probe);
    EXPECT_EQ(Call(self, "AddCounted").result(), 1 + 2);
    EXPECT_EQ(Call(self, "EchoCounted").result(), 3);
    EXPECT_EQ(load<int>(member(self, "Counter")), 3);
}

TEST_F(Content, ScriptsRecurseLoopAndFreeTheirLocals) {
    EXPECT_EQ(Call(probe, "Factorial").with("N", 10).result(), 3628800);
    EXPECT_EQ(Call(probe, "AddLiteralAndLocal").with("Value", 2).result(), 42);
    EXPECT_EQ(Call(probe, "Greet").text("Name", "you").run().text(), "Hello, you!");
    const Spy spy(function(defaults(math), "Add_IntInt"));
    EXPECT_EQ(Call(probe, "AddLoop").with("Count", 25).result(), 25);
    EXPECT_EQ(spy.calls, 25);
    expect_no_leak();
}

TEST_F(Content, AWorkerThreadCallsByName) {
    void* self = new_object(sandbox_object);
    const auto call = [&](const char* target) {
        return Call(library, "CallOnWorkerThread")
            .with("Target", self)
            .with("Function", name(target))
            .result<bool>();
    };
    EXPECT_TRUE(call("Touch"));
    EXPECT_FALSE(call("NoSuchFunction"));
    EXPECT_EQ(load<int>(member(self, "Touches")), 1);
}

void* current_world() {
    return load(member(load(member(sandbox::facts().engine, "GameViewport")), "World"));
}

void start_delay(void* target, float seconds, int linkage, int uuid) {
    Call call(system_library, "Delay");
    void* latent = call.with("WorldContextObject", target).with("Duration", seconds).address("LatentInfo");
    store(latent, 0, linkage);
    store(latent, 4, uuid);
    store(latent, 8, name("AddToTotal"));
    store(latent, is_deviant ? 24 : 16, target);
    call.run();
}

TEST_F(Content, ADelayResumesItsTargetOnceWithTheLinkage) {
    void* self = new_object(sandbox_object);
    start_delay(self, 0.04F, 5, 1);
    start_delay(self, 0, 100, 1); // Its UUID is pending.
    start_delay(self, 0, 20, 2);
    start_delay(self, 0, -1, 3);
    for (const int total : {0, 20, 20, 25, 25}) {
        EXPECT_EQ(load<int>(member(self, "PingTotal")), total);
        sandbox::tick();
    }
}

void* load_temp_class(int variant) {
    return Call(library, "LoadTempClass").with("Variant", variant).result<void*>();
}

TEST_F(Content, ATempClassComesBackAtTheSameAddressWithAnotherSignature) {
    constexpr const char* path = "/Game/Sandbox/BP_Temp.BP_Temp_C";
    collect();
    void* first = load_temp_class(0);
    void* compute = function(defaults(path), "Compute");
    collect();
    EXPECT_EQ(Call(path, "Compute").with("A", 1).with("B", 2).result(), 3);
    Call(library, "UnloadTempClass").run();
    collect();
    EXPECT_EQ(sandbox::find_object(path), nullptr);
    const std::int64_t unloaded = sandbox::live_allocations();

    EXPECT_EQ(load_temp_class(1), first);
    EXPECT_EQ(function(defaults(path), "Compute"), compute);
    EXPECT_EQ(Call(path, "Compute").text("A", "1").text("B", "2").run().text(), "12");

    void* replacement = load_temp_class(0);
    EXPECT_NE(replacement, first);
    EXPECT_EQ(object(path), replacement);
    EXPECT_EQ(load_temp_class(2), nullptr);
    Call(library, "UnloadTempClass").run();
    collect();
    EXPECT_EQ(sandbox::live_allocations(), unloaded);
}

TEST(World, HasTheExtraObjectsThatItWasStartedWith) {
    collect();
    ASSERT_GT(object_count(), 70'000);
    EXPECT_EQ(load(object_in(item(69'999)), object_class), object("/Script/CoreUObject.Object"));
}

// In a process of its own, because other tests name the first map.
TEST(World, OpenLevelChangesTheWorldAtTheEndOfTheFrame) {
    void* self = new_object(sandbox_object);
    for (int visit = 0; visit < 2; ++visit) {
        void* before = current_world();
        start_delay(self, 0.02F, 5, 1);
        Call(library, "OpenLevel").with("Name", name("Arena")).run();
        EXPECT_EQ(current_world(), before);
        sandbox::tick();
        EXPECT_NE(current_world(), before);
        EXPECT_EQ(current_world(), object("/Game/Sandbox/Arena.Arena"));
        void* drone = Call(library, "SpawnDrone").result<void*>();
        EXPECT_EQ(load(drone, object_outer), load(member(current_world(), "PersistentLevel")));
        sandbox::tick();
        collect();
    }
    EXPECT_EQ(load<int>(member(self, "PingTotal")), 0);
}

} // namespace
} // namespace view
