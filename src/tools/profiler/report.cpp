#include "tools/profiler/report.hpp"

#include "base/profile.hpp"
#include "lua/calls/functions.hpp"
#include "os/system.hpp"
#include "plan/print.hpp"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <utf8.h>

#include <algorithm>
#include <map>

namespace uthunk::mods {
namespace {

using base::Profile;

constexpr std::string_view trace_end = "\n]}\n";

double microseconds(Profile::Duration time) {
    return std::chrono::duration<double, std::micro>(time).count();
}

// A name may hold anything, and must stay on its line.
std::string printable(std::string text) {
    std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
    return text;
}

std::string quoted(const std::string& text) {
    const std::string valid = utf8::replace_invalid(text);
    rapidjson::StringBuffer buffer;
    rapidjson::Writer(buffer).String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
    return buffer.GetString();
}

std::string mod_table(const Profile& profile, const std::string& owner,
                      std::vector<const Profile::Row*> rows) {
    const auto frames = static_cast<double>(std::max<std::uint64_t>(profile.frames, 1));
    std::ranges::sort(rows, std::greater(), &Profile::Row::total);
    std::string lines;
    Profile::Duration total{};
    for (const Profile::Row* row : rows) {
        total += row->total;
        lines += fmt::format("{:>12} {:>11.1f} {:>11.1f}  {:<7} {:>11}  {}\n", row->calls,
                             microseconds(row->total) / frames, microseconds(row->worst_frame), row->path,
                             row->guard_exits, printable(row->what));
    }
    return fmt::format("\n{}: {:.1f} us per frame\n{:>12} {:>11} {:>11}  {:<7} {:>11}\n{}", printable(owner),
                       microseconds(total) / frames, "calls", "us/frame", "worst frame", "path",
                       "guard exits", lines);
}

std::string slow_calls(const lua::State& state) {
    std::vector<lua::CallStats> calls = lua::call_stats(state, {});
    std::erase_if(calls,
                  [](const lua::CallStats& it) { return it.guard_exits == 0 && it.path == plan::Path::jit; });
    std::ranges::sort(calls, std::greater(), &lua::CallStats::calls);
    std::string text =
        calls.empty() ? ""
                      : fmt::format("\n{}: calls that the generic path had a part in\n{:>12}  {:<7} {:>11}\n",
                                    printable(state.name), "calls", "path", "guard exits");
    for (const lua::CallStats& call : calls) {
        text += fmt::format("{:>12}  {:<7} {:>11}  {}\n", call.calls, plan::path_name(call.path),
                            call.guard_exits, printable(call.function));
    }
    return text;
}

} // namespace

std::string profile_table(std::span<const lua::State* const> states) {
    const Profile& profile = *Profile::running();
    std::map<std::string, std::vector<const Profile::Row*>> by_owner;
    for (const Profile::Row& row : profile.rows) {
        by_owner[row.owner].push_back(&row);
    }
    std::string text = fmt::format("Profile of {} frames\n", profile.frames);
    for (const auto& [owner, rows] : by_owner) {
        text += mod_table(profile, owner, rows);
    }
    for (const lua::State* state : states) {
        text += slow_calls(*state);
    }
    if (profile.event_count > Profile::max_events) {
        text += fmt::format("\nThe trace has the first {} events of {}.\n", Profile::max_events,
                            profile.event_count);
    }
    return text;
}

TraceFile::TraceFile(const std::filesystem::path& file) : stream_(file, std::ios::binary) {
    stream_
        << R"({"traceEvents": [{"ph": "M", "pid": 1, "tid": 1, "name": "thread_name", "args": {"name": "game"}})"
        << trace_end;
    if (!stream_.flush()) {
        fail("could not write the trace {}", os::to_utf8(file));
    }
}

void TraceFile::write() {
    std::map<const Profile::Row*, std::string> labels{{nullptr, R"("name": "frame", "cat": "engine")"}};
    stream_.seekp(-static_cast<std::streamoff>(trace_end.size()), std::ios::cur);
    for (const Profile::Event& event : std::exchange(Profile::running()->events, {})) {
        std::string& label = labels[event.row];
        if (label.empty()) {
            label =
                fmt::format(R"("name": {}, "cat": {})", quoted(event.row->what), quoted(event.row->owner));
        }
        stream_ << fmt::format(
            ",\n{{\"ph\": \"X\", \"pid\": 1, \"tid\": 1, \"ts\": {:.3f}, \"dur\": {:.3f}, {}}}",
            microseconds(event.start), microseconds(event.length), label);
    }
    stream_ << trace_end << std::flush;
}

} // namespace uthunk::mods
