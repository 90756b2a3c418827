#include "base/log.hpp"
#include "cli/files.hpp"
#include "cli/game_folder.hpp"
#include "cli/live/commands.hpp"
#include "cli/mod_folder.hpp"
#include "cli/mod_tests.hpp"
#include "cli/new_mod.hpp"
#include "cli/sandbox_run.hpp"
#include "loader/protocol.hpp"
#include "tools/diff/diff.hpp"
#include "uthunk/version.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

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

void add_game_options(CLI::App& command, SandboxRun& run) {
    command.add_flag_callback(
        "--server", [&run] { run.game_options.emplace_back("--server"); },
        "Be a dedicated server, with no viewport and no player");
    const auto pass_on = [&](const char* option, const char* type, const std::string& help) {
        command
            .add_option_function<std::string>(
                option,
                [&run, option](const std::string& value) {
                    run.game_options.push_back(fmt::format("{}={}", option, value));
                },
                help)
            ->type_name(type);
    };
    pass_on("--project", "DIR",
            "The folder whose Content/Paks is mounted: that of the mods' game, or the current one");
    for (const char* option : {"--controller", "--pawn", "--game-mode", "--viewport"}) {
        pass_on(option, "CLASS", fmt::format("The game's own {} class", option + 2));
    }
}

// The commands that look into a running game.
class LiveCommands {
public:
    explicit LiveCommands(CLI::App& app)
        : attach_(app.add_subcommand("attach", "Type Lua into a running game")),
          inspect_(app.add_subcommand("inspect", "Open a web page on a running game")),
          debug_(app.add_subcommand("debug", "Be an editor's debug adapter, on standard input and output")) {
        for (CLI::App* command : {attach_, inspect_, debug_}) {
            command->add_option("--root", place_, "The game's folder, or its root: the current folder")
                ->type_name("DIR");
        }
        attach_->add_option("--mod", mod_, "Use that mod's state and globals")->type_name("NAME");
        attach_->add_option("-e", code_, "Run this, and leave")->type_name("CODE")->allow_extra_args(false);
        inspect_->add_option("--port", port_, "The port on 127.0.0.1: any")
            ->type_name("N")
            ->check(CLI::Range(0, 65535));
        inspect_->add_flag("--no-browser", has_no_browser_, "Only print the page's address");
    }

    // Nothing if the command is another.
    [[nodiscard]] std::optional<int> run() const {
        return attach_->parsed()    ? attach(place_, mod_, code_)
               : inspect_->parsed() ? inspect(place_, port_, !has_no_browser_ && errors_go_to_terminal())
               : debug_->parsed()   ? debug(place_)
                                    : std::optional<int>();
    }

private:
    CLI::App* attach_;
    CLI::App* inspect_;
    CLI::App* debug_;
    std::string place_ = ".";
    std::string mod_;
    Words code_;
    int port_ = 0;
    bool has_no_browser_ = false;
};

int run_command(Words words) {
    // uthunk-lua reads its own options.
    if (words.size() > 1 && words[1] == "lua") {
        words.erase(words.begin());
        words[0] = sibling_program("uthunk-lua");
        return become(words, own_environment());
    }
    CLI::App app("Puts Lua mods into Unreal Engine games, and runs them in a stand-in game.", "uthunk");
    app.set_version_flag("--version", version);
    app.require_subcommand(1);
    app.allow_windows_style_options(false); // a path may start with a slash
    SandboxRun run;

    std::string mode = "jit";
    CLI::App& run_mods =
        *app.add_subcommand("run", "Run scripts or mod folders in the sandbox, then some frames");
    add_world_options(run_mods, run);
    CLI::Option* ticks = run_mods.add_option("--ticks", run.ticks, "Frames to run (60)")->type_name("N");
    bool is_live = false;
    run_mods.add_flag("--live", is_live, "Run in real time until Ctrl+C, for attach, inspect and debug")
        ->excludes(ticks);
    run_mods.add_option("--objects", run.objects, "Plain objects to add to the world (0)")->type_name("N");
    bool profiles = false;
    std::string trace = "uthunk-trace.json";
    CLI::Option* profile =
        run_mods.add_flag("--profile", profiles, "Time the hooks, print a table and write a trace");
    run_mods.add_option("--trace", trace, "The trace's file (" + trace + ")")
        ->type_name("FILE")
        ->needs(profile);
    bool names_thunks = false;
    run_mods.add_flag("--symbols", names_thunks, "Give thunks names in perf and gdb");
    run_mods.add_option(
        "PATH", run.paths,
        "Lua and .as files, which run in order as one mod, or folders with a main.lua or a Script folder");

    std::string folder;
    CLI::App& make = *app.add_subcommand("new", "Make a mod with a test and editor settings");
    make.add_option("DIR", folder, "Its folder, which must be new or empty")->required();

    ModTests tests;
    CLI::App& test =
        *app.add_subcommand("test", "Run a mod's tests/*.lua and its AngelScript tests in the sandbox");
    add_world_options(test, run);
    test.add_option("--junit", tests.junit, "Also write a JUnit XML report")->type_name("FILE");
    test.add_option("--filter", tests.filter, "Run only the tests with this in their names")
        ->type_name("TEXT");
    test.add_option("MOD", tests.mod, "The mod's folder")->required();

    CLI::App& repl = *app.add_subcommand("repl", "Type Lua into the sandbox");
    add_world_options(repl, run);
    repl.add_option("PATH", run.paths,
                    "Lua and .as files or mod folders to load first. The last one's globals are yours");

    std::optional<std::string> compile;
    std::optional<double> time_limit;
    std::optional<double> load_limit;
    std::optional<unsigned> memory_limit;
    for (CLI::App* command : {&run_mods, &test, &repl}) {
        add_game_options(*command, run);
        command->add_option("--actors", run.actors, "Drones to spawn (10)")->type_name("N");
        command
            ->add_option("--mode", mode,
                         "jit (the default), generic (no generated code) or verify (both, compared)")
            ->type_name("MODE");
        command->add_option("--compile", compile, "When Lua is compiled: hot (the default), eager or off")
            ->type_name("WHEN")
            ->check(CLI::IsMember({"hot", "eager", "off"}).description(""));
        command->add_option("--time-limit", time_limit, "Stop a hook after this long (5), or with 0 never")
            ->type_name("SECONDS")
            ->check(CLI::NonNegativeNumber);
        command->add_option("--load-limit", load_limit, "The same for a main script or a manifest (20)")
            ->type_name("SECONDS")
            ->check(CLI::NonNegativeNumber);
        command
            ->add_option("--memory-limit", memory_limit, "What each mod may hold (2048), or 0 for no limit")
            ->type_name("MB")
            ->check(CLI::Range(8U, 1U << 30) | CLI::Range(0U, 0U));
    }

    CLI::App& stubs =
        *app.add_subcommand("stubs", "Write types for the Lua Language Server: uthunk's, and a game's");
    add_world_options(stubs, run);
    stubs.add_option("DIR", folder, "The folder for them (types)");

    std::string function;
    CLI::App& explain =
        *app.add_subcommand("explain", "Show a function's plan and machine code, or a preprocessed .as file");
    add_world_options(explain, run);
    explain.add_option("FUNC", function, "A path, a unique Class.Function, or FILE.as")->required();

    bool json = false;
    CLI::App& check = *app.add_subcommand(
        "check",
        "Name what a mod asks for that a game lacks. With no mod, try every function on both back ends");
    add_world_options(check, run);
    CLI::Option* checked_mod = check.add_option("MOD", run.paths, "A mod's folder, or its files");
    check.add_flag("--json", json, "Print the report on every function as JSON")->excludes(checked_mod);

    std::string archive;
    CLI::App& pack = *app.add_subcommand("pack", "Make a zip of a mod, to publish");
    pack.add_option("-o,--output", archive, "The zip: the folder's name, in the current folder")
        ->type_name("FILE");
    pack.add_option("MOD", folder, "The mod's folder")->required();

    std::string old_dump;
    std::string new_dump;
    CLI::App& compare = *app.add_subcommand("diff", "List what changed between two dumps of a game");
    bool with_offsets = false;
    compare.add_flag("--offsets", with_offsets, "Also list the members whose offsets changed");
    compare.add_option("OLD", old_dump, "A .jmap or .jmap.gz from before the update")->required();
    compare.add_option("NEW", new_dump, "One from after it")->required();

    app.add_subcommand("lua", "Run a script in Lua 5.4 with ffi and bit, and no engine");

    LiveCommands live(app);

    Installation installation;
    CLI::App& put_in = *app.add_subcommand("install", "Put the loader beside a game's executable");
    put_in
        .add_option("--proxy", installation.proxy,
                    "The system library to stand in for: the first that is free")
        ->check(CLI::IsMember(Words(proxy_names.begin(), proxy_names.end())));
    put_in.add_option("--from", installation.from, "The folder that holds the loader: this program's")
        ->type_name("DIR");
    CLI::App& take_out = *app.add_subcommand("uninstall", "Take the loader out, and leave mods and saves");
    for (CLI::App* command : {&put_in, &take_out}) {
        command->add_option("DIR", installation.game, "The game's root folder, or its executable")
            ->required();
    }

    Words game_command;
    std::string root;
    CLI::App& start = *app.add_subcommand("launch", "Start a Linux game or server with the loader");
    start.add_option("--root", root, "The folder that holds uthunk.ini and mods: the game's")
        ->type_name("DIR");
    start.add_option("COMMAND", game_command, "After --, the program and its arguments");
    // The game's arguments are not ours to interpret.
    if (const auto dashes = std::ranges::find(words, "--"); dashes != words.end() && words[1] == "launch") {
        game_command.assign(dashes + 1, words.end());
        words.erase(dashes, words.end());
    }

    try {
        app.parse(Words(words.rbegin(), words.rend() - 1));
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : exit_bad_input;
    }
    if (const auto status = live.run()) {
        return *status;
    }
    if (run_mods.parsed() && run.paths.empty() && !is_live) {
        fail("run needs a PATH, or --live");
    }
    if (put_in.parsed() || take_out.parsed()) {
        put_in.parsed() ? install(installation) : uninstall(installation.game);
        return 0;
    }
    if (start.parsed()) {
        if (game_command.empty()) {
            fail("launch needs a command, as in: uthunk launch -- ./Server.sh");
        }
        return launch(game_command, root);
    }
    if (explain.parsed()) {
        run.ticks = 0;
        run.environment.push_back(fmt::format("{}={}", loader::explain_variable, function));
    }
    if (check.parsed() && !run.paths.empty()) {
        run.ticks = 0;
        run.tool = {"fit", run.paths[0]};
    } else if (check.parsed()) {
        run.ticks = 0;
        run.environment.push_back(fmt::format("{}={} {} {}", loader::check_variable, json ? "json" : "",
                                              run.dump.empty() ? "" : "dump",
                                              errors_go_to_terminal() ? "progress" : ""));
    }
    if (compare.parsed()) {
        return diff::print_changes(os::to_path(old_dump), os::to_path(new_dump), with_offsets) ? exit_failed
                                                                                               : 0;
    }
    if (make.parsed()) {
        new_mod(folder);
        return 0;
    }
    if (pack.parsed()) {
        pack_mod(folder, archive);
        return 0;
    }
    if (stubs.parsed()) {
        run.ticks = 0;
        run.tool = {"stubs", folder.empty() ? "types" : folder};
        write_api_types(run.tool[1]);
        run.paths = mod_around(run.tool[1]);
        run.tool.insert(run.tool.end(), run.paths.begin(), run.paths.end());
    }
    if (repl.parsed()) {
        run.ticks = INT32_MAX;
        run.tool = {"repl"};
    }
    const auto pass_on = [&](const char* variable, const auto& value) {
        run.environment.push_back(fmt::format("{}={}", variable, value));
    };
    pass_on(loader::mode_variable, mode);
    compile ? pass_on(loader::compile_variable, *compile) : void();
    time_limit ? pass_on(loader::time_limit_variable, *time_limit) : void();
    load_limit ? pass_on(loader::load_limit_variable, *load_limit) : void();
    memory_limit ? pass_on(loader::memory_limit_variable, *memory_limit) : void();
    profiles ? pass_on(loader::trace_variable, trace) : void();
    names_thunks ? pass_on(loader::symbols_variable, 1) : void();
    return test.parsed() ? run_mod_tests(tests, run) : is_live ? run_live(run) : run_in_sandbox(run);
}

} // namespace
} // namespace uthunk::cli

int main(int count, char** words) {
    try {
        return uthunk::cli::run_command(uthunk::os::program_arguments(count, words));
    } catch (const std::exception& error) {
        uthunk::base::log(uthunk::base::Level::error, error.what());
        return uthunk::cli::exit_bad_input;
    }
}
