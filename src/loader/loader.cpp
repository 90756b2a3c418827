// The library is loaded before the game's main(), so a thread waits for the engine.

#include "loader/loader.hpp"

#include "angelscript/explain.hpp"
#include "api/attach.hpp"
#include "base/letter_case.hpp"
#include "base/text_file.hpp"
#include "dialects/h7/dialect.hpp"
#include "dialects/ue4ss/dialect.hpp"
#include "engine/discovery/discovery.hpp"
#include "engine/lookup.hpp"
#include "loader/discovery_file.hpp"
#include "loader/ini.hpp"
#include "loader/protocol.hpp"
#include "loader/ue4ss_files.hpp"
#include "lua/calls/functions.hpp"
#include "lua/ue/ue_state.hpp"
#include "mods/host/printing.hpp"
#include "mods/host/start.hpp"
#include "mods/services/script_files.hpp"
#include "os/system.hpp"
#include "plan/describe.hpp"
#include "plan/mode.hpp"
#include "plan/print.hpp"
#include "tools/check/check.hpp"
#include "tools/commands/commands.hpp"
#include "uthunk/uthunk.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <mutex>
#include <thread>

namespace uthunk::loader {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

constexpr int default_timeout_seconds = 300;
constexpr std::string_view correct_it =
    "correct what the second line of this file names, or send the file with a bug report";

struct Settings {
    std::vector<fs::path> paths;
    std::vector<std::string> tool;
    mods::Instruments instruments;
    std::vector<fs::path> control_folders;
    bool waits_for_debugger = false;
    std::optional<std::string> mode;
    std::optional<std::string> compile;
    std::optional<std::string> explain;
    std::optional<std::string> check;
    std::optional<int> timeout_seconds;
    std::optional<int> status_pipe;
    fs::path root;   // empty where the variables say what to run
    Attempt attempt; // the last one at discovery
    // Held from the hooking of the tick until the report says so, since the game thread then takes over
    // `attempt`.
    std::mutex handing_over;
};

// Never destroyed: the waiting thread and the hooks may outlive static destructors.
Settings& settings() {
    static auto& instance = *new Settings;
    return instance;
}

std::optional<std::string> take_variable(const std::string& name) {
    auto value = os::read_variable(name);
    if (value) {
        os::remove_variable(name);
    }
    return value;
}

std::vector<std::string> take_list(const char* prefix) {
    std::vector<std::string> values;
    while (const auto value = take_variable(fmt::format("{}{}", prefix, values.size() + 1))) {
        values.push_back(*value);
    }
    return values;
}

std::optional<int> take_number(const char* name) {
    const auto text = take_variable(name);
    if (!text) {
        return std::nullopt;
    }
    int number = 0;
    const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), number);
    if (error != std::errc() || *end != 0 || number < 0) {
        fail("{} must be a whole number, and is '{}'", name, *text);
    }
    return number;
}

void report(Status status) {
    if (const auto pipe = settings().status_pipe) {
        os::write_byte(*pipe, static_cast<char>(status));
    }
}

void log_and_report(base::Level level, std::string_view text) {
    static std::atomic<bool> reported = false;
    base::log_to_stderr(level, text);
    if (level == base::Level::error && !reported.exchange(true)) {
        report(Status::failed);
    }
}

void write_report(const Outcome& outcome) {
    if (!settings().root.empty()) {
        write_discovery_file(settings().root, settings().attempt, outcome);
    }
}

void give_up(std::string_view reason, std::string_view next) {
    const std::string outcome = fmt::format("{}. The game runs untouched.", reason);
    base::log(base::Level::error, outcome);
    write_report({outcome, std::string(next)});
}

void report_attached() {
    Attempt& attempt = settings().attempt;
    attempt.report.update(engine::current());
    write_report({"Attached.", advice_for(engine::current(), attempt.given), &engine::current()});
    for (const auto& sentences : {attempt.unusable, attempt.report.refusals(attempt.given)}) {
        for (const std::string& sentence : sentences) {
            base::log(base::Level::warning, sentence);
        }
    }
}

void print_explanation(const std::string& name) {
    if (base::lower_case(name).ends_with(".as")) {
#ifdef UTHUNK_ANGELSCRIPT
        std::vector<angelscript::SourceFile> sources{{name, base::read_text(os::to_path(name))}};
        for (const fs::path& other : mods::neighbours_of(os::to_path(name))) {
            sources.push_back({other.string(), base::read_text(other)});
        }
        fmt::print("{}", angelscript::explain(sources));
        return;
#else
        fail("{}: this uthunk was built without UTHUNK_ANGELSCRIPT", name);
#endif
    }
    const engine::Function function = engine::find_function(name);
    const lua::UeState state("explain", mods::print_for_state<false>);
    const plan::Explanation call = lua::explain_call(state.main_thread(), function);
    fmt::print("{}path: {} ({})\n{}{}", plan::to_string(*plan::function_of(function)),
               plan::path_name(call.path), call.reason, call.listing.empty() ? "" : "\n", call.listing);
}

void start_mods(const char* failure) {
    const std::lock_guard lock(settings().handing_over);
    if (failure != nullptr) {
        const engine::Overrides& given = settings().attempt.given;
        give_up(failure, given.members.empty() && given.version == nullptr
                             ? "send this file with a bug report"
                             : "take the version, offsets and slots out of uthunk.ini");
        return;
    }
    try {
        if (const auto& mode = settings().mode) {
            set_mode(plan::parse_mode(*mode));
        }
        if (const auto& policy = settings().compile) {
            jit::compiler::set_policy(jit::compiler::parse_policy(*policy));
        }
        mods::Options options{settings().instruments,
                              {},
                              settings().control_folders,
                              settings().waits_for_debugger,
                              {&h7::dialect, &ue4ss::dialect}};
        options.on_chosen_status = [] { report(Status::chosen); };
        if (const auto& tool = settings().tool; !tool.empty()) {
            options.tool = {tool[0], tools::script_of(tool[0]), {tool.begin() + 1, tool.end()}};
        }
        if (!settings().root.empty()) {
            report_attached();
            mods::start_root(settings().root, os::program_file().parent_path(), options);
            return;
        }
        if (const auto& function = settings().explain) {
            print_explanation(*function);
        }
        if (const auto& words = settings().check) {
            check::run(*words);
        }
        mods::start_paths(settings().paths, options);
    } catch (const std::exception& error) {
        base::log(base::Level::error, error.what());
        report(Status::bad_input);
    }
}

// Nothing is said or written until the process has shown itself to be Unreal.
bool stays_silent() {
    return !settings().root.empty() && !settings().attempt.report.has_found_tables() &&
           !engine::mentions_engine();
}

void apply_debug_section(const Ini& ini, Settings& wanted) {
    mods::Instruments& instruments = wanted.instruments;
    if (ini.profiles) {
        instruments.trace = wanted.root / "logs" / "trace.json";
        instruments.profile_table = wanted.root / "logs" / "profile.txt";
    }
    if (ini.has_control && !wanted.root.empty()) {
        wanted.control_folders.push_back(wanted.root);
    }
    instruments.names_thunks = instruments.names_thunks || ini.names_thunks;
    jit::compiler::set_policy(ini.compile.value_or(jit::compiler::Policy::hot));
    instruments.time_limit = ini.time_limit.value_or(instruments.time_limit);
    instruments.load_limit = ini.load_limit.value_or(instruments.load_limit);
    instruments.memory_limit = ini.memory_limit.value_or(instruments.memory_limit);
}

void wait_for_engine() {
    Settings& wanted = settings();
    const Ini ini = wanted.root.empty() ? Ini{} : read_ini(wanted.root / ini_name);
    apply_debug_section(ini, wanted);
    engine::Overrides& given = wanted.attempt.given = ini.overrides;
    if (!wanted.root.empty()) {
        const fs::path beside = os::program_file().parent_path();
        wanted.attempt.unusable = read_ue4ss_files(std::array{wanted.root, beside / "ue4ss", beside}, given);
    }
    const std::chrono::seconds timeout(
        wanted.timeout_seconds.value_or(ini.timeout_seconds.value_or(default_timeout_seconds)));
    const auto start = std::chrono::steady_clock::now();
    for (std::string waiting_for;;) {
        const auto attempt = std::chrono::steady_clock::now();
        const auto found = engine::discover(given, engine::discovery::game_modules(), &wanted.attempt.report);
        if (const auto* binding = std::get_if<engine::Binding>(&found)) {
            const std::lock_guard lock(wanted.handing_over);
            api::attach_on_next_tick(*binding, start_mods);
            write_report({"Found the engine, and waiting for its next tick.",
                          "if the game is running and this file stays as it is, the slot of tick is wrong",
                          binding});
            return;
        }
        const auto& failure = std::get<engine::DiscoveryFailure>(found);
        const auto now = std::chrono::steady_clock::now();
        if (!failure.may_be_early || now - start >= timeout) {
            if (!stays_silent()) {
                give_up(failure.message() + (ini.skipped_line.empty() ? "" : ". " + ini.skipped_line),
                        advice_after(failure, given));
            }
            return;
        }
        // For a game that is closed before the time is up.
        if (std::exchange(waiting_for, failure.step) != failure.step && !wanted.root.empty() &&
            !stays_silent()) {
            write_report(
                {fmt::format("Still trying. So far, {}.", failure.message()), advice_after(failure, given)});
        }
        // Quick to notice a quick start, and no burden on a slow one.
        std::this_thread::sleep_for(std::clamp<std::chrono::nanoseconds>(
            (now - start) / 8, 2ms, std::max<std::chrono::nanoseconds>(500ms, 4 * (now - attempt))));
    }
}

void search() {
    try {
        wait_for_engine();
    } catch (const std::exception& error) {
        if (!stays_silent()) {
            give_up(error.what(), correct_it);
        }
    }
    report(Status::searched);
}

void read_variables(Settings& wanted) {
    wanted.status_pipe = take_number(status_variable);
    if (wanted.status_pipe) {
        os::set_inherited(*wanted.status_pipe, false);
    }
    report(Status::loaded);
    wanted.mode = take_variable(mode_variable);
    wanted.compile = take_variable(compile_variable);
    wanted.explain = take_variable(explain_variable);
    wanted.check = take_variable(check_variable);
    std::ranges::transform(take_list(run_prefix), std::back_inserter(wanted.paths), os::to_path);
    wanted.tool = take_list(tool_prefix);
    if (const auto folder = take_variable(control_variable)) {
        wanted.control_folders.push_back(fs::absolute(os::to_path(*folder)));
    }
    wanted.waits_for_debugger = take_variable(debugger_variable).has_value();
    if (wanted.paths.empty() && wanted.tool.empty() && !wanted.explain && !wanted.check &&
        wanted.control_folders.empty()) {
        const auto given = os::read_variable(root_variable);
        wanted.root = given && !given->empty() ? fs::absolute(os::to_path(*given))
                                               : os::own_module_file().replace_filename(root_name);
    }
    wanted.timeout_seconds = take_number(timeout_variable);
    if (const auto seconds = take_variable(time_limit_variable)) {
        wanted.instruments.time_limit = parse_seconds(time_limit_variable, *seconds);
    }
    if (const auto seconds = take_variable(load_limit_variable)) {
        wanted.instruments.load_limit = parse_seconds(load_limit_variable, *seconds);
    }
    if (const auto megabytes = take_variable(memory_limit_variable)) {
        wanted.instruments.memory_limit = parse_megabytes(memory_limit_variable, *megabytes);
    }
    wanted.instruments.trace = os::to_path(take_variable(trace_variable).value_or(""));
    wanted.instruments.names_thunks = take_variable(symbols_variable).has_value();
}

} // namespace

void start() noexcept {
    [[maybe_unused]] const char* volatile kept = ownership_mark;
    base::set_log_sink(log_and_report);
    try {
        // LD_PRELOAD also reaches every script and tool on the way to the game, which get no thread and pass
        // the variables on. A Windows game may still be packed, so it is given time.
        if (!os::is_windows && !os::read_variable(fmt::format("{}1", run_prefix)) &&
            !engine::mentions_engine()) {
            return;
        }
        read_variables(settings());
        std::thread(search).detach();
    } catch (const std::exception& error) {
        give_up(error.what(), correct_it);
        report(Status::searched);
    }
}

} // namespace uthunk::loader
