#include "base/profile.hpp"

#include <algorithm>
#include <utility>

namespace uthunk::base {

void Profile::set_running(bool is_on) {
    static Profile& instance = *new Profile;
    if (is_on && running_ == nullptr) {
        instance.frame_start_ = instance.now();
    }
    running_ = is_on ? &instance : nullptr;
}

Profile::Row& Profile::row(const std::string& owner, const std::string& what) {
    Row*& known = rows_by_name_[{owner, what}];
    if (known == nullptr) {
        known = &rows.emplace_back(Row{.number = rows.size(), .owner = owner, .what = what, .path = ""});
    }
    return *known;
}

void Profile::begin_sample() {
    open_.push_back({now(), {}});
}

Profile::Duration Profile::end_sample(Row& row) {
    const Open sample = open_.back();
    const Duration length = now() - sample.start;
    open_.pop_back();
    if (!open_.empty()) {
        open_.back().inside += length;
    }
    const Duration own = length - sample.inside;
    ++row.calls;
    row.total += own;
    row.worst_frame = std::max(row.worst_frame, row.this_frame += own);
    record({&row, sample.start, length});
    return own;
}

void Profile::end_frame() {
    const Duration start = std::exchange(frame_start_, now());
    record({nullptr, start, frame_start_ - start});
    ++frames;
    if (recent_frames.size() == max_recent_frames) {
        recent_frames.pop_front();
    }
    Frame& frame = recent_frames.emplace_back(Frame{frame_start_ - start, {}, {}});
    for (Row& row : rows) {
        if (const Duration spent = std::exchange(row.this_frame, {}); spent != Duration{}) {
            frame.in_rows += spent;
            frame.costly.emplace_back(&row, spent);
        }
    }
    if (frame.costly.size() > max_costly_rows) {
        std::ranges::nth_element(frame.costly, frame.costly.begin() + max_costly_rows, std::greater(),
                                 &std::pair<const Row*, Duration>::second);
        frame.costly.resize(max_costly_rows);
        frame.costly.shrink_to_fit();
    }
}

void Profile::record(const Event& event) {
    if (keeps_events && ++event_count <= max_events) {
        events.push_back(event);
    }
}

Sample::Sample(ProfileRow* row) : row_(row), profile_(row != nullptr ? Profile::running() : nullptr) {
    if (profile_ != nullptr) {
        profile_->begin_sample();
    }
}

Sample::Sample(const std::string& owner, std::string_view what)
    : Sample(Profile::running() != nullptr ? &Profile::running()->row(owner, std::string(what)) : nullptr) {}

Sample::~Sample() {
    if (profile_ != nullptr) {
        profile_->end_sample(*row_);
    }
}

} // namespace uthunk::base
