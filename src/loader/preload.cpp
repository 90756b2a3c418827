// The entry point of libuthunk.so. It is loaded before the game's main(), so a thread waits for the engine.

#include "api/attach.hpp"
#include "check/check.hpp"
#include "engine/discovery/discovery.hpp"
#include "engine/lookup.hpp"
#include "loader/protocol.hpp"
#include "lua/functions.hpp"
#include "mods/host.hpp"
#include "plan/describe.hpp"
#include "plan/mode.hpp"
#include "plan/print.hpp"
#include "uthunk/uthunk.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace uthunk::loader {
namespace {

using namespace std::chrono_literals;

struct Settings {
    std::vector<std::filesystem::path> paths;
    std::optional<std::string> mode;
    std::optional<std::string> explain;
    std::optional<std::string> check;
    int timeout_seconds = 300;
    int status_descriptor = -1;
};

// Never destroyed: the waiting thread and the hooks may outlive static destructors.
Settings& settings() {
    static auto& instance = *new Settings;
    return instance;
}

std::optional<std::string> take_variable(const std::string& name) {
    const char* found = std::getenv(name.c_str());
    std::optional<std::string> value = found != nullptr ? std::optional<std::string>(found) : std::nullopt;
    unsetenv(name.c_str());
    return value;
}

void take_number(const char* name, int& number) {
    if (const auto text = take_variable(name)) {
        const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), number);
        if (error != std::errc() || *end != 0 || number < 0) {
            fail("{} must be a whole number, and is '{}'", name, *text);
        }
    }
}

void report(Status status) {
    if (settings().status_descriptor >= 0) {
        [[maybe_unused]] const auto written = write(settings().status_descriptor, &status, 1);
    }
}

void log_and_report(os::Level level, std::string_view text) {
    static std::atomic<bool> reported = false;
    os::log_to_stderr(level, text);
    if (level == os::Level::error && !reported.exchange(true)) {
        report(Status::failed);
    }
}

void give_up(std::string_view reason) {
    os::log(os::Level::error, fmt::format("{}. The game runs untouched.", reason));
}

void print_explanation(const std::string& name) {
    const engine::Function function = engine::find_function(name);
    const auto state = mods::new_plain_state("explain");
    const plan::Explanation call = lua::explain_call(state->main_thread(), function);
    fmt::print("{}path: {} ({})\n{}{}", plan::to_string(*plan::function_of(function)),
               plan::path_name(call.path), call.reason, call.listing.empty() ? "" : "\n", call.listing);
}

void start_mods(const char* failure) {
    if (failure != nullptr) {
        give_up(failure);
        return;
    }
    try {
        if (const auto& mode = settings().mode) {
            set_mode(plan::parse_mode(*mode));
        }
        if (const auto& function = settings().explain) {
            print_explanation(*function);
        }
        if (const auto& options = settings().check) {
            check::run(*options);
        }
        mods::start_paths(settings().paths);
    } catch (const std::exception& error) {
        os::log(os::Level::error, error.what());
        report(Status::bad_input);
    }
}

void wait_for_engine() {
    const auto start = std::chrono::steady_clock::now();
    for (;;) {
        const auto found = engine::discover();
        if (const auto* binding = std::get_if<engine::Binding>(&found)) {
            api::attach_on_next_tick(*binding, start_mods);
            return;
        }
        const auto& failure = std::get<engine::DiscoveryFailure>(found);
        const auto waited = std::chrono::steady_clock::now() - start;
        if (!failure.may_be_early || waited >= std::chrono::seconds(settings().timeout_seconds)) {
            throw Error(failure.message());
        }
        // Quick to notice a quick start, and no burden on a slow one.
        std::this_thread::sleep_for(std::clamp<std::chrono::nanoseconds>(waited / 8, 2ms, 500ms));
    }
}

void search() {
    try {
        wait_for_engine();
    } catch (const std::exception& error) {
        give_up(error.what());
    }
    report(Status::searched);
}

[[gnu::constructor]] void start() {
    os::set_log_sink(log_and_report);
    try {
        Settings& wanted = settings();
        take_number(status_variable, wanted.status_descriptor);
        fcntl(wanted.status_descriptor, F_SETFD, FD_CLOEXEC);
        take_number(timeout_variable, wanted.timeout_seconds);
        wanted.mode = take_variable(mode_variable);
        wanted.explain = take_variable(explain_variable);
        wanted.check = take_variable(check_variable);
        while (const auto path = take_variable(fmt::format("{}{}", run_prefix, wanted.paths.size() + 1))) {
            wanted.paths.emplace_back(*path);
        }
        if (!wanted.paths.empty() || wanted.explain || wanted.check) {
            std::thread(search).detach();
        }
    } catch (const std::exception& error) {
        give_up(error.what());
        report(Status::searched);
    }
}

} // namespace
} // namespace uthunk::loader
