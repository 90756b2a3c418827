#include "cli/sandbox_run.hpp"
#include "loader/protocol.hpp"
#include "os/log.hpp"
#include "uthunk/version.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <unistd.h>

namespace uthunk::cli {
namespace {

void add_world_options(CLI::App& command, SandboxRun& run) {
    std::string names;
    for (const std::string& profile : profiles()) {
        names += (names.empty() ? "" : ", ") + profile;
    }
    command
        .add_option("--engine", run.profile,
                    "Engine profile: " + names + ". The default is the dump's, or the newest")
        ->type_name("PROFILE");
    command.add_option("--dump", run.dump, "A game's reflection dump, .jmap or .jmap.gz")->type_name("FILE");
    command.callback([&run, names] {
        if (const auto known = profiles();
            !run.profile.empty() && std::ranges::find(known, run.profile) == known.end()) {
            fail("unknown engine profile '{}' (use {})", run.profile, names);
        }
    });
}

int run_command(int count, char** words) {
    CLI::App app("Runs Lua mods for Unreal Engine games in a stand-in game.", "uthunk");
    app.set_version_flag("--version", version);
    app.require_subcommand(1);
    SandboxRun run;

    std::vector<std::string> paths;
    std::string mode = "jit";
    CLI::App& run_mods =
        *app.add_subcommand("run", "Run scripts or mod folders in the sandbox, then some frames");
    add_world_options(run_mods, run);
    run_mods.add_option("--actors", run.actors, "Drones to spawn (10)")->type_name("N");
    run_mods.add_option("--ticks", run.ticks, "Frames to run (60)")->type_name("N");
    run_mods
        .add_option("--mode", mode, "jit (the default), generic (the interpreter) or verify (both, compared)")
        ->type_name("MODE");
    run_mods
        .add_option("PATH", paths, "Lua files, which run in order as one mod, or folders with a main.lua")
        ->required();

    std::string function;
    CLI::App& explain =
        *app.add_subcommand("explain", "Show a function's plan and its annotated machine code");
    add_world_options(explain, run);
    explain.add_option("FUNC", function, "A path, or a unique Class.Function")->required();

    bool json = false;
    CLI::App& check =
        *app.add_subcommand("check", "Call and hook every function on both back ends, and compare");
    add_world_options(check, run);
    check.add_flag("--json", json, "Print the report as JSON");

    try {
        app.parse(count, words);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : exit_bad_input;
    }
    if (explain.parsed()) {
        run.ticks = 0;
        run.environment.push_back(fmt::format("{}={}", loader::explain_variable, function));
    }
    if (check.parsed()) {
        run.ticks = 0;
        run.environment.push_back(fmt::format("{}={} {} {}", loader::check_variable, json ? "json" : "",
                                              run.dump.empty() ? "" : "dump",
                                              isatty(STDERR_FILENO) != 0 ? "progress" : ""));
    }
    run.environment.push_back(fmt::format("{}={}", loader::mode_variable, mode));
    std::size_t number = 0;
    for (const std::string& path : paths) {
        run.environment.push_back(fmt::format("{}{}={}", loader::run_prefix, ++number, path));
    }
    return run_in_sandbox(run);
}

} // namespace
} // namespace uthunk::cli

int main(int count, char** words) {
    try {
        return uthunk::cli::run_command(count, words);
    } catch (const std::exception& error) {
        uthunk::os::log(uthunk::os::Level::error, error.what());
        return uthunk::cli::exit_bad_input;
    }
}
