#pragma once

// Times the mods' hooks, functions and handlers. Game thread only.

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace uthunk::base {

// Times leave out the samples that ran inside.
struct ProfileRow {
    std::size_t number = 0; // its place among the rows
    std::string owner;
    std::string what;
    std::string path;
    std::uint64_t calls = 0;
    std::uint64_t guard_exits = 0;
    std::chrono::nanoseconds total{};
    std::chrono::nanoseconds worst_frame{};
    std::chrono::nanoseconds this_frame{};
};

class Profile {
public:
    using Duration = std::chrono::nanoseconds;

    using Row = ProfileRow;

    // A sample with those inside it, or with no row a frame.
    struct Event {
        const Row* row;
        Duration start;
        Duration length;
    };

    struct Frame {
        Duration length;
        Duration in_rows;                                    // all of them
        std::vector<std::pair<const Row*, Duration>> costly; // the rows that took longest
    };

    static constexpr std::size_t max_events = 500'000;
    static constexpr std::size_t max_recent_frames = 3600;
    static constexpr std::size_t max_costly_rows = 24;

    // Null unless profiling is on.
    static Profile* running() { return running_; }
    // It keeps what it has measured while it is off. Whoever changes this has the thunks made anew.
    static void set_running(bool is_on);

    // Rows never move.
    Row& row(const std::string& owner, const std::string& what);

    // Samples nest. The second returns the sample's own time.
    void begin_sample();
    Duration end_sample(Row& row);
    void end_frame();

    std::deque<Row> rows;
    bool keeps_events = false;
    std::vector<Event> events;     // its reader may take them away
    std::uint64_t event_count = 0; // with those past the limit, which are dropped
    std::uint64_t frames = 0;
    std::deque<Frame> recent_frames;

private:
    struct Open {
        Duration start;
        Duration inside;
    };

    [[nodiscard]] Duration now() const { return std::chrono::steady_clock::now() - origin_; }
    void record(const Event& event);

    static inline Profile* running_ = nullptr;

    std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
    Duration frame_start_{};
    std::vector<Open> open_;
    std::map<std::pair<std::string, std::string>, Row*> rows_by_name_;
};

// Profiles its own lifetime, if it is given a row. No Lua error may pass it.
class Sample {
public:
    explicit Sample(ProfileRow* row);
    // Finds the row, if profiling is on.
    Sample(const std::string& owner, std::string_view what);
    Sample(const Sample&) = delete;
    Sample& operator=(const Sample&) = delete;
    ~Sample();

private:
    ProfileRow* row_;
    Profile* profile_;
};

} // namespace uthunk::base
