#include "mods/crash/crash_file.hpp"

#include "engine/engine.hpp"
#include "mods/crash/report.hpp"
#include "mods/host/journal.hpp"
#include "os/thread.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <span>
#include <utility>

namespace uthunk::mods {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

// The game thread may run more frames while the game's handler reports the crash of another.
constexpr std::chrono::seconds time_to_die{30};

struct CrashFile {
    fs::path path;
    fs::path earlier_path;
    bool has_moved_earlier = false;
    bool is_logged = false;
    bool is_on_game_thread = false;
    std::string_view summary;
    os::NativeFrame place;
    std::uintptr_t route = 0;
    Clock::time_point survived_at;
    // The routes to faults that the game has put right. Some games do that all the time.
    std::array<std::uintptr_t, 256> harmless{};
    std::size_t harmless_count = 0;
};

using Frames = std::span<const os::NativeFrame>;

CrashFile* crash_file = nullptr;
std::atomic<bool> is_reported = false;

bool is_game_thread() {
    return os::thread_token() == engine::current().game_thread;
}

// The instruction alone would make one harmless fault in memcpy stand for all.
std::uintptr_t route_to(Frames frames) {
    constexpr std::size_t telling_frames = 8;
    std::uintptr_t route = 0;
    for (const os::NativeFrame& frame : frames.first(std::min(frames.size(), telling_frames))) {
        route = route * 31 + frame.instruction;
    }
    return route;
}

// What goes wrong while the game deals with a crash must not take the place of the cause.
bool follows_from_reported(const os::Fault& fault, Frames frames) {
    const CrashFile& file = *crash_file;
    const auto is_reported_place = [&](const os::NativeFrame& frame) {
        // A caller's frame may be given one byte early.
        return frame.stack == file.place.stack && file.place.instruction - frame.instruction <= 1;
    };
    return is_reported &&
           (fault.is_abort || file.is_logged || (file.is_on_game_thread && !is_game_thread()) ||
            std::ranges::any_of(frames, is_reported_place));
}

void write_crash_file(Frames frames) {
    CrashFile& file = *crash_file;
    if (std::error_code error; !is_reported && !file.path.empty()) {
        fs::rename(file.path, file.earlier_path, error);
        file.has_moved_earlier = !error;
    }
    const CrashReport report = describe_examined_fault();
    os::write_without_heap(file.path, report.text);
    file.summary = report.summary;
    file.place = frames.front();
    file.route = route_to(frames);
    file.is_on_game_thread = is_game_thread();
    file.survived_at = file.is_on_game_thread ? Clock::time_point() : Clock::now() + time_to_die;
    is_reported = true;
}

void before_game(const os::Fault& fault) {
    // What has gone to standard error cannot be taken back.
    if (crash_file->path.empty()) {
        return;
    }
    const Frames frames = examine_fault(fault);
    if (!follows_from_reported(fault, frames) &&
        std::ranges::find(crash_file->harmless, route_to(frames)) == crash_file->harmless.end()) {
        write_crash_file(frames);
    }
}

void on_fatal_fault(const os::Fault& fault) {
    // A fault that is certain to be fatal counts for more than one that another thread may have got over.
    crash_file->is_on_game_thread = false;
    if (const Frames frames = examine_fault(fault); !follows_from_reported(fault, frames)) {
        write_crash_file(frames);
    }
    if (!std::exchange(crash_file->is_logged, true) && !crash_file->path.empty()) {
        os::survive(
            [] { write_journal("ERROR " + std::string(crash_file->summary) + " See logs/crash.txt"); });
    }
}

void take_back_report() {
    CrashFile& file = *crash_file;
    if (!is_reported.exchange(false)) {
        return;
    }
    std::error_code ignored;
    file.has_moved_earlier ? fs::rename(file.earlier_path, file.path, ignored)
                           : void(fs::remove(file.path, ignored));
    file.is_logged = false;
    file.harmless.at(file.harmless_count++ % file.harmless.size()) = file.route;
}

} // namespace

void start_crash_reports(const fs::path& logs) {
    crash_file = new CrashFile;
    if (!logs.empty()) {
        std::error_code ignored;
        fs::create_directories(logs, ignored);
        crash_file->path = logs / "crash.txt";
        crash_file->earlier_path = logs / "crash.prev.txt";
    }
    os::watch_faults({before_game, on_fatal_fault, take_back_report});
}

void note_survival(bool is_ending) {
    if (is_reported.load(std::memory_order_acquire) && !crash_file->is_logged &&
        (is_ending || Clock::now() >= crash_file->survived_at)) {
        take_back_report();
    }
}

} // namespace uthunk::mods
