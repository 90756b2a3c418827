#pragma once

// One mod's scripts, compiled and made into the engine's types. Game thread only, unless it says otherwise.

#include "angelscript/preprocessor/preprocessor.hpp"
#include "base/log.hpp"
#include "engine/reflection.hpp"

#include <filesystem>
#include <memory>
#include <optional>

namespace uthunk::angelscript {

// The most that a compilation may do. The first one of a mod is always full.
enum class Reload : std::uint8_t { soft, full };

enum class CompileResult : std::uint8_t {
    fully_handled,
    partially_handled, // the new code runs, and the types wait for a full reload
    needs_full_reload, // the old code runs
    error,             // the old code runs
};

enum class Stage : std::uint8_t { preprocessing, types, signatures, bytecode, globals, reflection, done };

struct Compilation {
    CompileResult result = CompileResult::error;
    Stage stage = Stage::preprocessing; // the last that was begun
    bool from_cache = false;
    // The errors, or else the changes that need a full reload. Each line starts with its file and line.
    std::string message = {};
    // What `uthunk check` prints: each error as "file:line:column: message", and then "N of M files compile".
    std::vector<std::string> report = {};
};

// A trace or object channel, as a project's settings name it.
struct Channel {
    std::string name;
    bool is_trace = false;
};
using Channels = std::map<std::int64_t, Channel>; // by the N of ECC_GameTraceChannelN

struct Host {
    std::string name; // the mod's
    // For Print, Warning and Error, and the compiler's warnings. Exceptions go to the runtime's log.
    std::function<void(base::Level, std::string_view)> print;
    std::filesystem::path cache = {}; // the file for saved bytecode, or empty. Its folder is made
    Settings settings = {};
    std::vector<std::string> gameplay_tags = {}; // beside the game's own
    Channels channels = {};                      // for a dump, which has no collision settings
};

// Keep it for the life of the process: a compilation after unload() still compares with the last one.
class Scripts {
public:
    explicit Scripts(Host host);
    Scripts(const Scripts&) = delete;
    Scripts& operator=(const Scripts&) = delete;
    ~Scripts();

    // Throws nothing. It may be called while scripts are running, which finish in their old code.
    Compilation compile(const std::vector<SourceFile>& sources, Reload most);
    // Runs the global `void Main()`, if there is one.
    void run_main();
    // Call once in each frame, for subsystems and input.
    void tick(double seconds);
    // For the next compilation.
    void set_project_settings(std::vector<std::string> gameplay_tags, Channels channels);
    // Its types and objects stay. Its functions return zero values, and its overrides run the parent's.
    void unload();

    // The global `void Test_Name(FUnitTest& T)` functions, by "Name".
    [[nodiscard]] std::vector<std::string> tests() const;
    // Returns the failures, each starting with "file:line: ".
    std::vector<std::string> run_test(std::string_view name);

    struct State;

private:
    std::unique_ptr<State> state_;
};

struct DefaultComponent {
    engine::Class component_class;
    std::string component_name;
    std::uint32_t variable_offset = 0;
    bool is_root = false;
    bool editor_only = false; // declared under #if EDITOR or EDITORONLY_DATA
    std::string attach = {};
    std::string attach_socket = {};
};

struct OverrideComponent {
    engine::Class component_class;
    std::string overridden_name;
    std::string variable_name;
    std::uint32_t variable_offset = 0;
};

// What a class, struct or function that a script made has beyond reflection.
struct ScriptData {
    std::string mod;
    std::string file;
    int line = 0;
    std::string name; // as the script has it, such as "ABell" or "Tick"
    Macro macro = {};
    std::vector<DefaultComponent> default_components = {}; // a class's own
    std::vector<OverrideComponent> override_components = {};
};

// Null for anything else, an enum included. It lasts until the next compilation.
const ScriptData* script_data(engine::Object reflected);

// The innermost call into a script, for a crash report.
struct RunningScript {
    std::string_view mod;
    std::uintptr_t stack; // the machine's, where it has begun
};

// The first allocates nothing. The second has that call's functions, from the innermost on.
std::optional<RunningScript> running_script();
std::vector<std::string> running_functions();

// For a watchdog, on any thread. The first is 0 while no script runs, and differs for each call that the
// engine makes. The second stops that call with an exception, if it is still running.
std::uint64_t running_call();
void stop_call(std::uint64_t call);

} // namespace uthunk::angelscript
