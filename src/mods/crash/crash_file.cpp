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
    bool is_fault = false; // and no abort
    std::string_view summary;
    std::uintptr_t instruction = 0;
    Clock::time_point survived_at;
    // Instructions whose faults the game has put right. Some games do that all the time.
    std::array<std::uintptr_t, 256> harmless{};
    std::size_t harmless_count = 0;
};

CrashFile* crash_file = nullptr;
std::atomic<bool> is_reported = false;

void write_crash_file(const os::Fault& fault) {
    CrashFile& file = *crash_file;
    // A game's handler ends with an abort, which must not take the place of the cause.
    if (is_reported && fault.is_abort) {
        return;
    }
    if (std::error_code error; !is_reported && !file.path.empty()) {
        fs::rename(file.path, file.earlier_path, error);
        file.has_moved_earlier = !error;
    }
    const CrashReport report = describe_crash(fault);
    os::write_without_heap(file.path, report.text);
    file.summary = report.summary;
    file.instruction = fault.instruction;
    file.is_fault = !fault.is_abort;
    file.survived_at = os::thread_token() == engine::current().game_thread ? Clock::time_point()
                                                                           : Clock::now() + time_to_die;
    is_reported = true;
}

void before_game(const os::Fault& fault) {
    const auto known = std::span(crash_file->harmless)
                           .first(std::min(crash_file->harmless_count, crash_file->harmless.size()));
    // What has gone to standard error cannot be taken back.
    if (!crash_file->path.empty() && std::ranges::find(known, fault.instruction) == known.end()) {
        write_crash_file(fault);
    }
}

void on_fatal_fault(const os::Fault& fault) {
    if (!is_reported || crash_file->instruction != fault.instruction) {
        write_crash_file(fault);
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
    // Calls through a wild pointer have no instruction of their own, and aborts all have the same.
    if (file.instruction != 0 && file.is_fault) {
        file.harmless.at(file.harmless_count++ % file.harmless.size()) = file.instruction;
    }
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
    if (is_reported.load(std::memory_order_acquire) &&
        (is_ending || Clock::now() >= crash_file->survived_at)) {
        take_back_report();
    }
}

} // namespace uthunk::mods
