// Loading dumps, the command line, and the entry point that picks the world for a run of the tests.
#include "process.hpp"
#include "view.hpp"

#include <array>
#include <chrono>
#include <gtest/gtest.h>
#include <unistd.h>
#include <zlib.h>

namespace view {
namespace {

std::string executable;

const int level_offset = is_deviant ? 76 : 44;
const std::string level_text = "\"offset\": " + std::to_string(level_offset);

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to); // Throws if `from` is absent.
}

// Of the profile's engine generation, but not of its exact version.
std::string toy_dump() {
    std::string text = read_file(TOY_DUMP);
    if (is_deviant) { // Past its longer object header.
        text = replaced(text, R"("offset": 44)", level_text);
    }
    return layout().is_ue5 ? text : replaced(text, R"("major": 5, "minor": 2)", R"("major": 4, "minor": 25)");
}

std::string gzipped(const std::string& text) {
    const TemporaryFile file("");
#ifdef _WIN32
    gzFile stream = gzopen_w(native_path(file.path).c_str(), "wb");
#else
    gzFile stream = gzopen(file.path.c_str(), "wb");
#endif
    gzwrite(stream, text.data(), static_cast<unsigned>(text.size()));
    gzclose(stream);
    return read_file(file.path);
}

std::string run(const std::vector<std::string>& arguments) {
    return Process(executable, arguments).outcome();
}

void expect_refusal(const std::string& outcome, const std::string& message) {
    EXPECT_TRUE(outcome.starts_with("2: ") && outcome.find(message) != std::string::npos)
        << "wanted: " << message << "\ngot: " << outcome;
}

void expect_rejected(const std::string& dump, const std::string& message) {
    const TemporaryFile file(dump);
    expect_refusal(run({"--dump", file.path}), file.path + ": " + message);
}

void expect_edit_rejected(const std::string& from, const std::string& to, const std::string& message) {
    expect_rejected(replaced(toy_dump(), from, to), message);
}

TEST(Command, RunsSilently) {
    EXPECT_EQ(run({}), "0: ");
    EXPECT_EQ(run({"--actors", "0", "--ticks=0"}), "0: ");
    EXPECT_EQ(run({"--actors", "70000", "--ticks", "1"}), "0: "); // A second chunk of the object array.
}

TEST(Command, RefusesWrongArguments) {
    expect_refusal(run({"--actors", "-1"}), "--actors takes a whole number");
    expect_refusal(run({"--ticks", "3x"}), "--ticks takes a whole number");
    expect_refusal(run({"--dump", ""}), "--dump needs a file name");
    expect_refusal(run({"--frames"}), "--help lists the options");
    expect_refusal(run({"game.jmap"}), "unexpected argument");
    expect_refusal(run({"--wait-fd", "999"}), "--wait-fd 999");
}

TEST(Command, WaitsForOneByteOrTheEndOfTheFile) {
    Pipe pipe;
    const Process woken(executable, {"--wait-fd", pipe.inherited_end()});
    pipe.write("ab");
    EXPECT_EQ(woken.outcome(), "0: ");
    EXPECT_EQ(pipe.read(), 'b');
    const Process abandoned(executable, {"--wait-fd", pipe.inherited_end()});
    pipe.close_writer();
    EXPECT_EQ(abandoned.outcome(), "0: ");
}

TEST(Command, TakesItsTimeWhenAskedTo) {
    const auto start = std::chrono::steady_clock::now();
    EXPECT_EQ(run({"--load-ms", "300", "--frame-ms", "50", "--ticks", "5", "--objects", "100"}), "0: ");
    EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(550));
}

TEST(Command, ImageHasAGamesStringsAndNoSymbols) {
    const std::string image = read_file(executable);
    const std::string_view branch = std::strchr(layout().version, '+') + 1;
    const auto has_utf16 = [&](std::u16string_view text) {
        return image.find(reinterpret_cast<const char*>(text.data()), 0, (text.size() + 1) * 2) !=
               std::string::npos;
    };
    EXPECT_TRUE(has_utf16(u"causeevent="));
    EXPECT_TRUE(has_utf16(std::u16string(branch.begin(), branch.end())));
    for (const char* symbol : {".symtab", "GUObjectArray", "GNatives", "ProcessInternal"}) {
        EXPECT_EQ(image.find(symbol), std::string::npos) << symbol;
    }
    for (const char* import : {"dwmapi.dll", "VERSION.dll", "DINPUT8.dll"}) {
        EXPECT_EQ(image.find(import) != std::string::npos, is_windows) << import;
    }
}

TEST(Command, AcceptsADumpHoweverItWasSaved) {
    const std::string plain = toy_dump();
    for (const std::string& form :
         {plain, gzipped(plain), "\xEF\xBB\xBF" + plain, replaced(plain, "\n", "\r\n")}) {
        const TemporaryFile file(form);
        EXPECT_EQ(run({"--dump", file.path}), "0: ");
        EXPECT_EQ(run({"--engine-version-of", file.path}), layout().is_ue5 ? "0: 5.2\n" : "0: 4.25\n");
    }
}

TEST(Command, NamesWhatIsWrongWithAFile) {
    const std::string plain = toy_dump();
    const std::string packed = gzipped(plain);
    expect_refusal(run({"--dump", "no-such.jmap"}), "no-such.jmap: cannot open the file");
    expect_refusal(run({"--engine-version-of", "no-such.jmap"}), "no-such.jmap: cannot open the file");
    expect_refusal(run({"--dump", "."}), is_windows ? ".: cannot open the file" : ".: cannot read the file");
    expect_rejected("", "the file is empty");
    expect_rejected(plain.substr(0, plain.size() / 2), "the JSON is truncated");
    expect_rejected(plain.substr(0, plain.find("Lamp")) + "\xF0", "invalid JSON at byte");
    expect_rejected(packed.substr(0, packed.size() / 2), "the gzip data is truncated");
    expect_rejected(std::string("\xFF\xFE{\0}\0", 6), "the file is UTF-16");
    expect_rejected("[]", "the top level: it must be a JSON object");
    expect_rejected(std::string(100'000, '['), "the JSON is truncated");
}

TEST(Command, RefusesAnotherEngineGeneration) {
    const std::string ours = layout().is_ue5 ? R"("major": 5)" : R"("major": 4)";
    expect_edit_rejected(ours, layout().is_ue5 ? R"("major": 4)" : R"("major": 5)",
                         "metadata.engine_version: a dump of engine");
    expect_edit_rejected(ours, R"("major": 2)", "metadata.engine_version: 2.");
}

TEST(Command, WarnsOfAnOddEntryAndGoesOn) {
    const std::string lamp = "/Script/Toy.Lamp: ";
    const std::string super = R"("super_struct": "/Script/CoreUObject.Object")";
    const std::string outer = R"("outer": "/Script/Toy")";
    const std::array<std::string, 3> edits[] = {
        {super, R"("super_struct": "/Script/Toy.Gone")",
         lamp + "its super_struct /Script/Toy.Gone is not in the dump"},
        {super, R"("super_struct": "/Script/Toy.Lamp")",
         lamp + "its super_struct /Script/Toy.Lamp leads in a circle"},
        {outer, R"("outer": "/Script/Other")",
         "its path does not lie inside its outer /Script/Other, so it is left out"},
        {level_text, R"("offset": 80)", lamp + "property Level: it ends at byte 84"},
        {level_text, R"("offset": 52)", lamp + "property Level: it overlaps Maker, so it is left out"},
        {level_text, R"("offset": "44")", lamp + "property Level: \"offset\" must be"},
        {R"("size": 4)", R"("size": 2)",
         lamp + "property Level: its size is 2 but its type takes 4 bytes, so it is plain"},
        {R"("type": "StudioProperty")", R"("type": "StructProperty", "struct": "/Script/Toy.Gone")",
         lamp + "property Glow: its struct /Script/Toy.Gone is not in the dump"},
        {R"("flags": "CPF_Parm")", R"("flags": "")",
         "/Script/Toy.Lamp:Dim: property Why: it is a local among the"},
        {"/Script/Toy.Shade", "/Script/Toy.LAMP", "/Script/Toy.LAMP: the path occurs twice"}};
    for (const auto& [from, to, warning] : edits) {
        const TemporaryFile file(replaced(toy_dump(), from, to));
        const std::string outcome = run({"--dump", file.path});
        EXPECT_TRUE(outcome.starts_with("0: warning: ") && outcome.find(warning) != std::string::npos)
            << "wanted: " << warning << "\ngot: " << outcome;
    }
}

TEST(Command, RefusesValuesThatTheProfileCannotHold) {
    const auto outcome = [](const std::string& size_and_type) {
        const TemporaryFile file(
            replaced(toy_dump(), R"("size": 12, "type": "StudioProperty")", size_and_type));
        return run({"--dump", file.path});
    };
    expect_refusal(outcome(is_deviant ? R"("size": 8, "type": "NameProperty")"
                                      : R"("size": 12, "type": "NameProperty")"),
                   "case-preserving names");
    if (!since(4, 23)) {
        expect_refusal(outcome(R"("size": 1, "type": "MulticastSparseDelegateProperty")"),
                       "engine 4.22 has no MulticastSparseDelegateProperty");
    }
    if (layout().is_ue5 ? !since(5, 2) : !since(4, 25)) { // The toy is of a later version.
        expect_refusal(outcome(R"("size": 16, "type": "TextProperty")"), "does not fit into 16 bytes");
    }
}

TEST(Command, TakesAKindThatAStudioBackportedForPlainBytes) {
    const TemporaryFile file(replaced(replaced(toy_dump(), R"("size": 12, "type": "StudioProperty")",
                                               R"("size": 16, "type": "AnsiStrProperty")"),
                                      layout().is_ue5 ? R"("minor": 2)" : R"("minor": 25)", R"("minor": 0)"));
    const std::string outcome = run({"--dump", file.path});
    EXPECT_TRUE(outcome.starts_with("0: ")) << outcome;
    EXPECT_EQ(outcome.find("has no AnsiStrProperty, so it is plain bytes") != std::string::npos, !since(5, 5))
        << outcome;
}

TEST(Command, KeepsAConversionThatADumpChanges) {
    const TemporaryFile file(replaced(toy_dump(), R"("objects": {)", R"("objects": {
        "/Script/Engine.KismetTextLibrary:Conv_StringToText": {
            "type": "Function", "outer": "/Script/Engine.KismetTextLibrary",
            "class": "/Script/CoreUObject.Function", "super_struct": null, "properties_size": 0,
            "min_alignment": 1, "function_flags": "FUNC_Native | FUNC_Static", "properties": []},)"));
    EXPECT_EQ(run({"--dump", file.path}),
              "0: warning: /Script/Engine.KismetTextLibrary:Conv_StringToText has an unusual signature in "
              "this dump, so the stock one is used\n");
}

TEST(ToyDump, KeepsItsOffsetsAndItsUnknownPropertyType) {
    void* lamp = new_object("/Script/Toy.Lamp");
    EXPECT_EQ(member(lamp, "Level"), at(lamp, level_offset));
    void* glow = property(load(lamp, object_class), "Glow");
    EXPECT_EQ(text_of(load<Name>(load(glow, layout().field_class), since(4, 25) ? 0 : object_name)),
              since(4, 25) ? "StudioProperty" : "Property");
    EXPECT_EQ(load<int>(glow, element_size), 12);
}

TEST(ToyDump, ANativeWithoutABodyReturnsZeroValues) {
    const std::string from_bytecode = make_caller(object("/Script/Toy.Lamp:Dim"), 0x1C);
    const std::int64_t before = sandbox::live_allocations();
    for (const std::string& route : {std::string("Dim"), from_bytecode}) {
        Call dim("/Script/Toy.Lamp", route);
        EXPECT_EQ(dim.text("Why", "night").text("Note", "stale").with("ReturnValue", 5).result(), 0);
        EXPECT_EQ(dim.text("Why"), "night");
        EXPECT_EQ(dim.text("Note"), "");
    }
    EXPECT_EQ(sandbox::live_allocations(), before);
}

TEST(ToyDump, GetsTenDronesThatTheLoadingFrameHasNotTicked) {
    const std::string drones = "/Game/Sandbox/Map.Map:PersistentLevel.BP_Drone_C_";
    EXPECT_EQ(load<int>(member(object(drones + "9"), "Ticks")), 0);
    EXPECT_EQ(sandbox::find_object(drones + "10"), nullptr);
}

TEST(Corpus, KeepsTheDumpsOrderOfFunctionsThatAreBuiltInToo) {
    EXPECT_EQ(name_of(load(object("/Script/Engine.PlayerController"), children)), "WasInputKeyJustReleased");
    EXPECT_EQ(name_of(load(object("/Script/Engine.Controller"), children)), "UnPossess");
}

TEST(Corpus, EveryFunctionRunsByBothRoutesWithoutALeak) {
    void* function_class = object("/Script/CoreUObject.Function");
    void* class_class = object("/Script/CoreUObject.Class");
    int tried = 0;
    for (int i = 0, count = object_count(); i < count; ++i) {
        void* target = object_in(item(i));
        void* owner = target != nullptr ? load(target, object_outer) : nullptr;
        if (owner == nullptr || load(target, object_class) != function_class ||
            load(owner, object_class) != class_class || name_of(owner).starts_with("Sandbox")) {
            continue;
        }
        void* self = load(owner, layout().default_object);
        void* caller = function(self, make_caller(target, 0x1C));
        const std::int64_t before = sandbox::live_allocations();
        Call(self, target).run();
        Call(self, caller).run();
        ASSERT_EQ(sandbox::live_allocations(), before) << name_of(owner) << ':' << name_of(target);
        ++tried;
    }
    EXPECT_GT(tried, 5000);
}

// A rejected dump must leave the process able to start with a good one.
bool start_with_toy_dump() {
    try {
        sandbox::start({.dump = TemporaryFile(replaced(toy_dump(), "objects", "things")).path});
        return false;
    } catch (const std::runtime_error&) {
        sandbox::start({.dump = TemporaryFile(toy_dump()).path});
        return true;
    }
}

int run_suites(const char* filter) {
    if (GTEST_FLAG_GET(filter) == "*") {
        GTEST_FLAG_SET(filter, filter);
    }
    return RUN_ALL_TESTS();
}

int run_on_corpus(const char* dump) {
    constexpr int skipped = 77;
    if (access(dump, R_OK) != 0) {
        const char* required = std::getenv("UTHUNK_REQUIRE_CORPUS");
        const bool fail = required != nullptr && std::string_view(required) == "1";
        std::printf("%s: there is no %s. Set UTHUNK_CORPUS_DIR in CMake.\n", fail ? "Failed" : "Skipped",
                    dump);
        return fail ? 1 : skipped;
    }
    sandbox::start({.dump = dump});
    return run_suites("Engine*:Content*:Oracle*:Corpus.*");
}

} // namespace
} // namespace view

int main(int count, char** words) {
    testing::InitGoogleTest(&count, words);
    const std::string_view world = count > 1 ? words[1] : "";
    if (world == "built-in") {
        sandbox::start({});
        return view::run_suites("Engine*:Content*:Oracle*:Dumper.*");
    }
    if (world == "levels") {
        sandbox::start({.dump = {}, .objects = 70'000});
        return view::run_suites("World.*");
    }
    if (world == "toy-dump") {
        return view::start_with_toy_dump() ? view::run_suites("ToyDump.*") : 1;
    }
    if (world == "corpus" && count == 3) {
        return view::run_on_corpus(words[2]);
    }
    if (world == "command" && count == 3) {
        view::executable = words[2];
        return view::run_suites("Command.*");
    }
    std::fprintf(stderr, "Usage: %s built-in | levels | toy-dump | corpus DUMP | command EXECUTABLE\n",
                 words[0]);
    return 2;
}
