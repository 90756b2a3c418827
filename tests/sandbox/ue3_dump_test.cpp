// The UE3 executables on small dumps, and the entry point of the UE3 tests.
#include "process.hpp"

#include <sandbox/game.hpp>

#include <gtest/gtest.h>

namespace {

std::string executable;

std::string property(const std::string& name, const std::string& type, int offset, int size) {
    return R"({"name": ")" + name + R"(", "type": ")" + type + R"(", "array_dim": 1, "offset": )" +
           std::to_string(offset) + R"(, "size": )" + std::to_string(size) + '}';
}

// An int at 96, and then the members.
std::string lamp(const std::string& members, int major = 3) {
    return R"({"metadata": {"engine_version": {"major": )" + std::to_string(major) +
           R"(, "minor": 0}}, "objects": {
        "Toy": {"type": "Package", "class": "Core.Package"},
        "Toy.Lamp": {"type": "Class", "class": "Core.Class", "outer": "Toy", "super_struct": "Core.Object",
                     "properties_size": 160, "min_alignment": 4, "properties": [)" +
           property("Level", "IntProperty", 96, 4) + ',' + members + "]}}}";
}

std::string run(const char* option, const std::string& dump) {
    const view::TemporaryFile file(dump);
    return view::Process(executable, {option, file.path}).outcome();
}

TEST(Ue3Command, PicksAProfileAndLoadsEither) {
    const std::string packed = lamp(property("Owner", "ObjectProperty", 100, 8) + ',' +
                                    property("Text", "StringRefProperty", 108, 4));
    const std::string padded =
        lamp(property("Id", "QWordProperty", 104, 8) + ',' + property("OnLit", "DelegateProperty", 112, 24));
    EXPECT_EQ(run("--profile-of", packed), "0: ue3\n");
    EXPECT_EQ(run("--profile-of", padded), "0: ue3-pack8\n");
    EXPECT_EQ(run("--dump", packed), "0: ");
    EXPECT_EQ(run("--dump", padded), "0: ");
}

TEST(Ue3Command, NamesWhatIsWrongWithADump) {
    const auto expect_refusal = [](const std::string& outcome, const char* reason) {
        EXPECT_TRUE(outcome.starts_with("2: ") && outcome.find(reason) != std::string::npos) << outcome;
    };
    const std::string later = lamp(property("Owner", "ObjectProperty", 104, 8), 4);
    expect_refusal(run("--profile-of", later), "not of UE3");
    expect_refusal(run("--dump", later), "needs a ue4 profile");
    const auto expect_warning = [](const std::string& dump, const char* reason) {
        const std::string outcome = run("--dump", dump);
        EXPECT_TRUE(outcome.starts_with("0: warning: ") && outcome.find(reason) != std::string::npos)
            << outcome;
    };
    expect_warning(lamp(property("Owner", "ObjectProperty", 0x40, 8)), "it overlaps");
    expect_warning(lamp(property("OnLit", "DelegateProperty", 104, 8)), "so it is plain bytes");
    std::string loose = lamp(property("Owner", "ObjectProperty", 104, 8));
    loose.insert(loose.size() - 2, R"(, "Toy.Dim": {"type": "Function", "class": "Core.Function",
        "outer": "Toy", "properties_size": 0, "min_alignment": 1})");
    expect_warning(loose, "is no class or state, so it is left out");
}

} // namespace

int main(int count, char** words) {
    testing::InitGoogleTest(&count, words);
    const std::string_view world = count > 1 ? words[1] : "";
    GTEST_FLAG_SET(filter, world == "command" ? "Ue3Command.*" : "Ue3.*");
    if (world == "built-in") {
        sandbox::start({});
    } else if (world == "corpus" && count == 3) {
        if (!std::filesystem::exists(view::native_path(words[2]))) {
            std::fprintf(stderr, "%s is missing\n", words[2]);
            const char* required = std::getenv("UTHUNK_REQUIRE_CORPUS");
            return required != nullptr && std::string_view(required) == "1" ? 1 : 77;
        }
        sandbox::start({.dump = words[2]});
    } else if (world == "command" && count == 3) {
        executable = words[2];
    } else {
        std::fprintf(stderr, "Usage: %s built-in | corpus DUMP | command EXECUTABLE\n", words[0]);
        return 2;
    }
    return RUN_ALL_TESTS();
}
