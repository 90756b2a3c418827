#include "mods/host/time_limit.hpp"

#include "lua/calls/listeners.hpp"
#include "mods/host/time_sheet.hpp"
#include "mods/services/script_mods.hpp"
#include "os/interrupt.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <list>
#include <mutex>
#include <thread>

namespace uthunk::mods {
namespace {

// Time is counted in samples, so that time for which the whole process stood still is nobody's.
constexpr int samples_per_second = 10;
constexpr std::chrono::milliseconds sample_interval{1000 / samples_per_second};
constexpr double shortest_frame_seconds = 1;
constexpr double offender_seconds = 0.1;

struct Watched {
    Watched(lua_State* main, const Allowances& allowances) : main_thread(main), sheet(allowances) {}

    [[nodiscard]] bool is_running() const { return jit::lua_internals::is_running(main_thread); }
    [[nodiscard]] bool is_timed() const { return !is_untimed && !is_suspended; }

    lua_State* main_thread;
    TimeSheet sheet;
    std::atomic<std::int64_t> due_samples = 0;
    std::atomic<bool> is_untimed = false;
    std::atomic<bool> is_suspended = false;
    // The watchdog's counts, as the sheet has last seen them.
    std::uint64_t frames = 0;
    std::int64_t idle_samples = 0;
};

struct Watchdog {
    Allowances allowances;
    std::atomic<std::uint64_t> frames = 0;
    std::atomic<std::int64_t> idle_samples = 0; // the frame was overdue, and no mod was running
    std::atomic<int> loading_scripts = 0;
    // The watching thread holds it while it reads the list, and the game thread to change it.
    std::mutex mutex;
    std::list<Watched> all;
};

Watchdog& watchdog() {
    static auto& instance = *new Watchdog;
    return instance;
}

Watched* watched_of(lua_State* L) {
    return static_cast<Watched*>(uthunk_alarm_of(L)->context);
}

void catch_up(Watched& watched) {
    if (const std::uint64_t frames = watchdog().frames; std::exchange(watched.frames, frames) != frames) {
        watched.sheet.start_frame();
    }
    const std::int64_t idle = watchdog().idle_samples;
    watched.sheet.credit(idle - std::exchange(watched.idle_samples, idle));
}

const char* on_alarm(void* context, lua_State* L, uthunk_moment moment) {
    Watched& watched = *static_cast<Watched*>(context);
    if (!watched.is_timed()) {
        return nullptr;
    }
    catch_up(watched);
    const bool was_enforcing = watched.sheet.is_enforcing();
    if (watched.due_samples > 0) {
        // Samples that have piled up outside Lua's library were spent in one call to the engine or the
        // system.
        const std::int64_t due = watched.due_samples.exchange(0);
        watched.sheet.charge(L, moment == uthunk_at_return && is_library_call(L->ci) ? due : 1);
    }
    if (!watched.sheet.is_enforcing()) {
        L->hookmask = L->hookmask & ~uthunk_alarm_bit;
        return nullptr;
    }
    if (!was_enforcing) {
        uthunk_set_alarm(L);
    }
    return watched.sheet.verdict(L, moment);
}

void on_closed(void* context) {
    const std::lock_guard lock(watchdog().mutex);
    watchdog().all.remove_if([&](const Watched& it) { return &it == context; });
}

void sample_what_runs() {
    for (Watched& watched : watchdog().all) {
        if (watched.is_running() && watched.is_timed()) {
            ++watched.due_samples;
            uthunk_set_alarm(watched.main_thread);
        }
    }
}

class ScriptClock {
public:
    void check(bool frame_is_overdue) {
        const std::uint64_t call = frame_is_overdue ? running_script_call() : 0;
        samples_ = call != 0 && call == call_ ? samples_ + 1 : 0;
        call_ = call;
        const Allowances& allowances = watchdog().allowances;
        if (samples_ >= (watchdog().loading_scripts > 0 ? allowances.loading : allowances.callback).samples) {
            stop_script_call(call);
        }
    }

private:
    std::uint64_t call_ = 0;
    std::int64_t samples_ = 0;
};

void watch(const os::InterruptibleThread& game_thread) {
    using Clock = std::chrono::steady_clock;
    ScriptClock script_clock;
    Clock::time_point next = Clock::now();
    for (std::uint64_t seen = 0;;) {
        next = std::max(next + sample_interval, Clock::now() + sample_interval / 2);
        std::this_thread::sleep_until(next);
        const std::uint64_t frames = watchdog().frames;
        const bool is_overdue = std::exchange(seen, frames) == frames;
        script_clock.check(is_overdue);
        const std::lock_guard lock(watchdog().mutex);
        // Only a guess from this thread, but it spares a game that is loading any interruption.
        if (is_overdue && std::ranges::any_of(watchdog().all, &Watched::is_running)) {
            game_thread.interrupt(sample_what_runs);
        } else if (is_overdue) {
            ++watchdog().idle_samples;
        }
    }
}

Allowance allow(double seconds, std::string_view purpose) {
    constexpr double most_samples = 1e15;
    return {static_cast<std::int64_t>(std::clamp(std::ceil(seconds * samples_per_second), 1.0, most_samples)),
            fmt::format("{} of {} seconds{}, and is stopped for good", lua::time_limit_message, seconds,
                        purpose)};
}

} // namespace

void start_time_limit(double seconds, double seconds_to_load) {
    if (seconds > 0) {
        watchdog().allowances = {
            .callback = allow(seconds, ""),
            .loading =
                allow(seconds_to_load > 0 ? std::max(seconds, seconds_to_load) : HUGE_VAL, " for loading"),
            .frame =
                allow(std::max(2 * seconds, shortest_frame_seconds), " for all that a mod runs in one frame"),
            .offender = allow(offender_seconds, " for a function that has been stopped twice")};
        learn_library_functions();
        std::thread(watch, os::InterruptibleThread()).detach();
    }
}

void note_frame() {
    watchdog().frames.fetch_add(1, std::memory_order_relaxed);
}

void limit_time(const lua::State& state) {
    const std::lock_guard lock(watchdog().mutex);
    uthunk_alarm& alarm = *uthunk_alarm_of(state.main_thread());
    alarm.context = &watchdog().all.emplace_back(state.main_thread(), watchdog().allowances);
    alarm.ring = on_alarm;
    alarm.closed = on_closed;
}

void restart_time_limit(lua_State* L) {
    if (Watched* watched = watched_of(L)) {
        watched->sheet.start_afresh();
    }
}

void suspend_time_limit(lua_State* L, bool is_suspended) {
    watched_of(L)->is_suspended = is_suspended;
    watched_of(L)->due_samples = 0;
    restart_time_limit(L);
}

LoadingLua::LoadingLua(const lua::State& state) : thread_(state.main_thread()) {
    restart_time_limit(thread_);
    watched_of(thread_)->sheet.is_loading = true;
}

LoadingLua::~LoadingLua() {
    watched_of(thread_)->sheet.is_loading = false;
}

UntimedLua::UntimedLua(lua_State* L) : thread_(L) {
    watched_of(thread_)->is_untimed = true;
}

UntimedLua::~UntimedLua() {
    watched_of(thread_)->is_untimed = false;
}

LoadingScripts::LoadingScripts(bool is_loading) : count_(is_loading ? 1 : 0) {
    watchdog().loading_scripts += count_;
}

LoadingScripts::~LoadingScripts() {
    watchdog().loading_scripts -= count_;
}

} // namespace uthunk::mods
