#include "cli/sandbox_run.hpp"

#include "cli/files.hpp"
#include "loader/protocol.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <climits>
#include <csignal>

namespace uthunk::cli {
namespace {

constexpr std::chrono::seconds time_to_load{30};

std::string hand_down(os::Handle handle) {
    os::set_inherited(handle, true);
    return std::to_string(handle);
}

// Until the writer closes, or `last` arrives.
std::string read_until(os::Handle pipe, char last) {
    std::string bytes;
    for (std::optional<char> byte; !bytes.ends_with(last) && (byte = read_byte(pipe));) {
        bytes += *byte;
    }
    return bytes;
}

std::string sandbox_program(const std::string& profile) {
    return sibling_program("uthunk-sandbox-" + profile);
}

// Mods that lie in a game's folders, or beside a Content, are run with its paks.
std::optional<std::string> project_around(const SandboxRun& run) {
    const auto is_given = [](const std::string& option) { return option.starts_with("--project"); };
    if (run.paths.empty() || std::ranges::any_of(run.game_options, is_given)) {
        return std::nullopt;
    }
    std::error_code ignored;
    std::filesystem::path given = std::filesystem::canonical(os::to_path(run.paths.front()), ignored);
    for (std::filesystem::path folder = given; folder.has_relative_path(); folder = folder.parent_path()) {
        if (lower_name(folder) == "binaries") {
            return os::to_utf8(folder.parent_path());
        }
    }
    given = lower_name(given) == "mods" ? given.parent_path() : given;
    for (const auto& entry : std::filesystem::directory_iterator(given, ignored)) {
        if (lower_name(entry) == "content") {
            return os::to_utf8(given);
        }
    }
    return std::nullopt;
}

// "5.6" as 5006, so that the versions of one generation are nearest to each other.
int version_number(const std::string& text) {
    int major = 0;
    int minor = 0;
    const char* end = text.data() + text.size();
    if (const char* dot = std::from_chars(text.data(), end, major).ptr; dot != end) {
        std::from_chars(dot + 1, end, minor);
    }
    return 1000 * major + minor;
}

// Among those of stock engines that are optimised throughout. Of two that are as near, the newer. 4.23
// and 5.3 brought kinds of property that an older profile cannot hold.
std::string nearest_profile(int version) {
    const Words known{UTHUNK_OPTIMISED_PROFILES};
    return *std::ranges::min_element(known, {}, [&](const std::string& name) {
        const int own = version_number(name.substr(2));
        const bool is_too_old = (own < 4023 && version >= 4023) || (own < 5003 && version >= 5003);
        return std::pair{name.starts_with("ue") && !is_too_old ? std::abs(own - version) : INT_MAX, -own};
    });
}

std::string newest_profile() {
    return nearest_profile(INT_MAX / 2);
}

// Empty if the dump is unreadable, which the sandbox has then reported.
std::string ask_sandbox(const std::string& option, const std::string& dump) {
    const Pipe answer = make_pipe();
    const os::Handle child =
        spawn({sandbox_program(newest_profile()), option, dump}, own_environment(), answer.write_end);
    close_handle(answer.write_end);
    const std::string line = read_until(answer.read_end, '\n');
    close_handle(answer.read_end);
    return exit_status_of(child, "the sandbox") == 0 ? line.substr(0, line.find('\n')) : "";
}

// UE3 has one version, and its games differ in how they pack their types.
std::string profile_for(const std::string& dump) {
    const std::string version = ask_sandbox("--engine-version-of", dump);
    if (version.empty()) {
        return "";
    }
    return version.starts_with("3.") ? ask_sandbox("--profile-of", dump)
                                     : nearest_profile(version_number(version));
}

Words game_environment(const SandboxRun& run, os::Handle status) {
    Words environment = run.environment;
    for (const auto& [prefix, words] :
         {std::pair{loader::run_prefix, run.paths}, {loader::tool_prefix, run.tool}}) {
        for (std::size_t index = 0; index < words.size(); ++index) {
            environment.push_back(fmt::format("{}{}={}", prefix, index + 1, words[index]));
        }
    }
    for (const std::string& variable : own_environment()) {
        if (!variable.starts_with("UTHUNK_") || variable.starts_with(loader::timeout_variable)) {
            environment.push_back(variable);
        }
    }
    preload(environment, beside_this_program(own_library));
    environment.push_back(fmt::format("{}={}", loader::status_variable, hand_down(status)));
    return environment;
}

} // namespace

Words profiles() {
    return {UTHUNK_PROFILES};
}

int run_in_sandbox(const SandboxRun& run) {
    const std::string profile = !run.profile.empty() ? run.profile
                                : run.dump.empty()   ? newest_profile()
                                                     : profile_for(run.dump);
    if (profile.empty()) {
        return exit_bad_input;
    }
    // A real game loads for longer than discovery takes. The sandbox does not, so it waits until `go` closes.
    const Pipe go = make_pipe();
    const Pipe status = make_pipe();
    Words arguments{sandbox_program(profile),  "--actors",  std::to_string(run.actors), "--ticks",
                    std::to_string(run.ticks), "--wait-fd", hand_down(go.read_end)};
    arguments.insert(arguments.end(), run.game_options.begin(), run.game_options.end());
    if (const auto project = project_around(run)) {
        arguments.push_back("--project=" + *project);
    }
    if (run.objects != 0) {
        arguments.insert(arguments.end(), {"--objects", std::to_string(run.objects)});
    }
    if (!run.dump.empty()) {
        arguments.insert(arguments.end(), {"--dump", run.dump});
    }
    if (run.until) {
        arguments.insert(arguments.end(), {"--until-fd", hand_down(*run.until)});
    }
    const os::Handle game = spawn(arguments, game_environment(run, status.write_end), run.output);
    close_handle(go.read_end);
    close_handle(status.write_end);
    std::string reports;
    if (wait_for_byte(status.read_end, time_to_load)) {
        reports = read_until(status.read_end, static_cast<char>(loader::Status::searched));
    }
    close_handle(go.write_end);
    const int game_status = exit_status_of(game, "the sandbox");
    reports += read_until(status.read_end, '\0');

    const auto reported = [&](loader::Status kind) {
        return reports.find(static_cast<char>(kind)) != std::string::npos;
    };
    if (game_status != 0 || reported(loader::Status::chosen)) {
        return game_status;
    }
    if (!reported(loader::Status::loaded)) {
        fail("{} was not loaded into the sandbox{}", own_library,
             os::is_windows ? ": it needs dwmapi.dll beside it, and under Wine WINEDLLOVERRIDES=dwmapi=n,b"
                            : "");
    }
    return reported(loader::Status::bad_input)                                       ? exit_bad_input
           : reported(loader::Status::failed) || !reported(loader::Status::searched) ? exit_failed
                                                                                     : 0;
}

int run_live(SandboxRun run) {
    // The game ends in order when this closes, as it also does if this process is killed.
    static const Pipe lifeline = make_pipe();
    static std::atomic<bool> is_cut = false;
    for (const int number : {SIGINT, SIGTERM}) {
        std::signal(number, [](int caught) {
            std::signal(caught, SIG_DFL);
            is_cut.exchange(true) ? void() : close_handle(lifeline.write_end);
        });
    }
    run.until = lifeline.read_end;
    run.environment.push_back(fmt::format("{}=.", loader::control_variable));
    fmt::print(stderr,
               "The sandbox runs until Ctrl+C. In this folder, use uthunk attach, inspect or debug.\n");
    return run_in_sandbox(run);
}

} // namespace uthunk::cli
