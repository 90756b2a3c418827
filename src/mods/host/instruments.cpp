#include "mods/host/instruments.hpp"

#include "base/profile.hpp"
#include "engine/engine.hpp"
#include "lua/ue/upkeep.hpp"
#include "mods/host/memory_cap.hpp"
#include "mods/host/time_limit.hpp"
#include "os/code_names.hpp"
#include "os/thread.hpp"
#include "tools/profiler/report.hpp"

#include <cstdio>
#include <cstdlib>

namespace uthunk::mods {
namespace {

using Clock = std::chrono::steady_clock;
using base::Profile;

// A game seldom ends in a way that leaves time for it.
constexpr std::chrono::seconds report_interval{5};

struct Reporter {
    TraceFile trace;
    std::filesystem::path table;
    ListStates list_states;
    Clock::time_point due = Clock::now() + report_interval;
};

Reporter* reporter = nullptr;

void write_files() {
    reporter->trace.write();
    if (!reporter->table.empty()) {
        std::ofstream(reporter->table) << profile_table(reporter->list_states());
    }
    reporter->due = Clock::now() + report_interval;
}

void report_at_exit() {
    if (os::thread_token() == engine::current().game_thread) {
        write_files();
        if (reporter->table.empty()) {
            fmt::print("\n{}", profile_table(reporter->list_states()));
            std::fflush(stdout);
        }
    }
}

} // namespace

void start_instruments(const Instruments& wanted, ListStates list_states) {
    if (wanted.names_thunks) {
        os::start_naming_code();
    }
    if (!wanted.trace.empty()) {
        reporter = new Reporter{TraceFile(wanted.trace), wanted.profile_table, list_states};
        lua::set_profiling(true);
        Profile::running()->keeps_events = true;
        std::atexit(report_at_exit);
    }
    start_time_limit(wanted.time_limit, wanted.load_limit);
    set_memory_cap(wanted.memory_limit);
}

void end_instrumented_frame() {
    if (Profile* profile = Profile::running()) {
        profile->end_frame();
    }
    if (reporter != nullptr && Clock::now() >= reporter->due) {
        write_files();
    }
}

void profile_for_client(bool is_on) {
    if (reporter == nullptr && is_on != (Profile::running() != nullptr)) {
        lua::set_profiling(is_on);
    }
}

} // namespace uthunk::mods
