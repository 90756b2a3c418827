// What only C++ can see of a compilation. The rest is tested as a user would, by run.sh.

#include "angelscript/scripts.hpp"
#include "engine/lookup.hpp"
#include "uthunk/uthunk.hpp"

#include <gtest/gtest.h>
#include <sandbox/game.hpp>

#include <unistd.h>

#include <fstream>

namespace uthunk::angelscript {
namespace {

class Compiling : public testing::Test {
protected:
    static void SetUpTestSuite() {
        sandbox::start({});
        attach();
    }

    // They are never destroyed, as in a game.
    static Scripts& new_scripts(const std::filesystem::path& cache = {}, const Settings& settings = {}) {
        static auto& all = *new std::vector<std::unique_ptr<Scripts>>;
        const auto print = [](base::Level, std::string_view text) { printed += text; };
        return *all.emplace_back(std::make_unique<Scripts>(
            Host{testing::UnitTest::GetInstance()->current_test_info()->name(), print, cache, settings}));
    }

    static std::string output_of_main(Scripts& scripts) {
        printed.clear();
        scripts.run_main();
        return printed;
    }

    static Compilation compile(Scripts& scripts, const std::string& text) {
        return scripts.compile({{"a.as", text}}, Reload::full);
    }

    static inline std::string printed;
};

TEST_F(Compiling, AFailureNamesItsStageAndLeavesTheOldCode) {
    Scripts& scripts = new_scripts();
    EXPECT_EQ(compile(scripts, R"(void Main() { Print("old"); })").stage, Stage::done);
    for (const auto& [fault, stage] : {
             std::pair{"class {", Stage::preprocessing},
             {"struct FLoop { FLoop Inner; }", Stage::types},
             {"class UOdd { UPROPERTY() int A; UPROPERTY() int a; }", Stage::signatures},
             {"void F() { Missing(); }", Stage::bytecode},
             {"int Zero() { return 0; } int Failing = 1 / Zero();", Stage::globals},
         }) {
        const Compilation outcome =
            compile(scripts, std::string("class UStaged {} void Main() { Print(\"new\"); }\n") + fault);
        EXPECT_EQ(outcome.result, CompileResult::error) << fault;
        EXPECT_EQ(outcome.stage, stage) << outcome.message;
        EXPECT_TRUE(outcome.message.starts_with("a.as:2:")) << outcome.message;
        EXPECT_FALSE(engine::find_object("/Script/Angelscript.Staged"));
        EXPECT_EQ(output_of_main(scripts), "old");
    }
}

TEST_F(Compiling, WhatListenersChangeIsCompiled) {
    Settings settings;
    settings.flags["EDITOR"] = true;
    settings.on_process_chunks.emplace_back([](const std::string&, std::vector<Chunk>& chunks) {
        for (Chunk& chunk : chunks) {
            if (chunk.type == "AHeard") {
                chunk.text.insert(chunk.text.size() - 1, "default Count = 2;");
            }
        }
    });
    settings.on_post_process_code.emplace_back(
        [](const std::string&, std::string& code) { code += "int Late() { return 3; }"; });
    Scripts& scripts = new_scripts({}, settings);
    EXPECT_EQ(compile(scripts,
                      "class AHeard : AActor { int Count = 1; }\n#if EDITOR\n"
                      "void Main() { Print(f\"{SpawnActor(AHeard, FVector(), FRotator()).Count}{Late()}\"); }"
                      "\n#endif")
                  .message,
              "");
    EXPECT_EQ(output_of_main(scripts), "23");
}

TEST_F(Compiling, SavedBytecodeIsUsedOnlyWhileItFits) {
    const auto folder = std::filesystem::path(testing::TempDir()) / fmt::format("uthunk-cache-{}", getpid());
    const auto file = folder / "mod.bytecode";
    const auto start = [&](const std::string& word) {
        Scripts& scripts = new_scripts(file);
        const Compilation outcome = compile(scripts, "void Main() { Print(n\"" + word + "\".ToString()); }");
        EXPECT_EQ(output_of_main(scripts), word) << outcome.message;
        scripts.unload();
        return outcome.from_cache;
    };
    EXPECT_FALSE(start("one"));
    EXPECT_TRUE(start("one"));
    start("two");
    EXPECT_TRUE(start("two"));
    for (auto place = static_cast<std::streamoff>(std::filesystem::file_size(file)) - 1; place >= 0;
         place -= 37) {
        std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
        const int byte = stream.seekg(place).peek();
        stream.seekp(place).put(static_cast<char>(~byte)).flush();
        EXPECT_FALSE(start("two")) << "with byte " << place << " damaged";
    }
    std::filesystem::remove_all(folder);
}

TEST_F(Compiling, ScriptDataTellsEditorOnlyComponents) {
    Settings settings;
    settings.flags["EDITORONLY_DATA"] = true;
    EXPECT_EQ(
        compile(
            new_scripts({}, settings),
            "class AProp : AActor { UPROPERTY(DefaultComponent) USceneComponent Base;\n#if EDITORONLY_DATA\n"
            "UPROPERTY(DefaultComponent) USceneComponent Arrow;\n#endif\n}")
            .message,
        "");
    const ScriptData* data = script_data(engine::find_class("Prop"));
    ASSERT_NE(data, nullptr);
    ASSERT_EQ(data->default_components.size(), 2U);
    EXPECT_FALSE(data->default_components[0].editor_only);
    EXPECT_TRUE(data->default_components[1].editor_only);
    EXPECT_EQ(script_data(engine::find_class("Actor")), nullptr);
}

TEST_F(Compiling, AParentThatAnotherModHasReplacedNeedsAFullReload) {
    Scripts& base = new_scripts();
    Scripts& derived = new_scripts();
    const std::vector<SourceFile> child{{"b.as", "class UHeir : UEstate { int Own = 7; }"}};
    ASSERT_EQ(compile(base, "class UEstate {}").message, "");
    ASSERT_EQ(derived.compile(child, Reload::full).message, "");
    EXPECT_EQ(derived.compile(child, Reload::soft).result, CompileResult::fully_handled);

    ASSERT_EQ(compile(base, "class UEstate { FVector Land; }").message, "");
    const Compilation refused = derived.compile(child, Reload::soft);
    EXPECT_EQ(refused.result, CompileResult::needs_full_reload);
    EXPECT_TRUE(refused.message.ends_with("has been replaced")) << refused.message;
    EXPECT_EQ(derived.compile(child, Reload::full).result, CompileResult::fully_handled);
    EXPECT_EQ(engine::find_class("Heir").super(), engine::find_class("Estate"));
}

} // namespace
} // namespace uthunk::angelscript
