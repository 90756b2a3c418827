#include "mods/crash/report.hpp"

#include "angelscript/scripts.hpp"
#include "api/native_mod.hpp"
#include "frames/running.hpp"
#include "frames/script_frames.hpp"
#include "jit/x64/code.hpp"
#include "lua/ue/ue_state.hpp"
#include "mods/host/call_stack.hpp"
#include "uthunk/version.hpp"

#include <algorithm>
#include <map>

namespace uthunk::mods {
namespace {

constexpr int most_lua_frames = 40;
constexpr std::size_t most_shown_frames = 100;

template <std::size_t size>
class FixedText {
public:
    // Control characters in the arguments become '?', so that no name can pass for a line.
    template <class... Arguments>
    void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        char* start = bytes_.data() + used_;
        char* end =
            fmt::format_to_n(start, size - 1 - used_, format, std::forward<Arguments>(arguments)...).out;
        std::replace_if(start, end, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
        used_ += static_cast<std::size_t>(end - start);
    }

    template <class... Arguments>
    void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        add(format, std::forward<Arguments>(arguments)...);
        bytes_.at(used_) = '\n';
        used_ = std::min(used_ + 1, size - 1);
    }

    void clear() { used_ = 0; }
    [[nodiscard]] std::string_view view() const { return {bytes_.data(), used_}; }

private:
    std::array<char, size> bytes_{};
    std::size_t used_ = 0;
};

// A mod's code that is under way. With neither a state nor compiled code, it is native or a script.
struct Activity {
    std::uintptr_t position; // on the machine's stack, which grows downwards
    std::string_view mod;
    const lua::State* state = nullptr;
    jit::PlaceInCode compiled = {};
    bool is_script = false;
};

struct Findings {
    const os::Fault* fault = nullptr;
    bool is_game_thread = false;
    std::array<os::NativeFrame, 512> frames{};
    std::size_t frame_count = 0;
    std::array<Activity, 32> activities{}; // from the innermost on
    std::size_t activity_count = 0;
    std::string_view function; // the engine's, through which the innermost was entered
    FixedText<1024> summary;
    FixedText<std::size_t{64} << 10> text;

    [[nodiscard]] std::span<const os::NativeFrame> machine() const { return {frames.data(), frame_count}; }
    std::span<Activity> active() { return {activities.data(), activity_count}; }
};

// Not on the stack, of which there may be little.
constinit Findings findings;

std::map<std::string, std::string>& mods_by_folder() {
    static auto& names = *new std::map<std::string, std::string>;
    return names;
}

// `source` is a chunk's name.
void name_by_source(Activity& activity, std::string_view source) {
    for (const auto& [folder, name] : mods_by_folder()) {
        if (source.starts_with('@') && source.substr(1).starts_with(folder)) {
            activity.mod = name;
        }
    }
}

void add_activity(const Activity& activity) {
    if (findings.activity_count < findings.activities.size()) {
        findings.activities.at(findings.activity_count++) = activity;
    }
}

// Calls `visit` with the source, the line and the function's name or null, from the innermost frame on.
template <class Visit>
void for_each_lua_frame(const Activity& activity, Visit visit) {
    if (const jit::CodeLabel* label = activity.compiled.label) {
        const auto after = std::ranges::upper_bound(label->lines, activity.compiled.offset, {},
                                                    &jit::CodeLabel::Line::offset);
        const jit::CodeLabel::Line& line = after != label->lines.begin() ? after[-1] : *after;
        for (int index = line.function, number = line.number; index >= 0;) {
            const jit::CodeLabel::Function& function = label->functions[static_cast<std::size_t>(index)];
            visit(function.source, number, nullptr);
            index = function.caller;
            number = function.caller_line;
        }
        return;
    }
    // Only the innermost are kept.
    struct Recent final : FrameVisitor {
        void visit(CallInfo* frame) override { frames.at(count++ % frames.size()) = frame; }

        std::array<CallInfo*, most_lua_frames> frames{};
        std::size_t count = 0;
    } recent;
    visit_frames(activity.state->main_thread(), recent);
    for (std::size_t back = 1; back <= std::min(recent.count, recent.frames.size()); ++back) {
        lua_Debug frame{};
        frame.i_ci = recent.frames.at((recent.count - back) % recent.frames.size());
        lua_getinfo(activity.state->main_thread(), "Sln", &frame);
        visit(std::string_view(frame.source, frame.srclen), frame.currentline, frame.name);
    }
}

void find_running_states() {
    for (const lua::State* state : lua::open_states()) {
        lua_State* L = state->main_thread();
        const uthunk_thread* thread = uthunk_alarm_of(L)->innermost;
        // Each protected call leaves a record on the machine's stack.
        const auto record = [](const lua_State* of) {
            return reinterpret_cast<std::uintptr_t>(of->errorJmp) - 1;
        };
        const std::uintptr_t position = std::min(record(L), record(thread != nullptr ? thread->state : L));
        if (position != UINTPTR_MAX && state->name != manager_name) {
            add_activity({position, state->name, state});
        }
    }
}

void find_activities() {
    for (std::uintptr_t previous = 0; const os::NativeFrame& frame : findings.machine()) {
        const jit::PlaceInCode code = jit::place_in_code(frame.instruction);
        const std::uintptr_t module = code.label == nullptr ? os::place_in_module(frame.instruction).base : 0;
        if (code.label != nullptr && !code.label->lines.empty()) {
            add_activity({frame.stack, code.label->owner, nullptr, code});
        } else if (!api::native_mod_at(module).empty() && std::exchange(previous, module) != module) {
            add_activity({frame.stack, api::native_mod_at(module)});
        }
    }
    if (findings.is_game_thread) {
        find_running_states();
#ifdef UTHUNK_ANGELSCRIPT
        if (const auto script = angelscript::running_script()) {
            add_activity({script->stack, script->mod, nullptr, {}, true});
        }
#endif
    }
    std::ranges::sort(findings.active(), {}, &Activity::position);
    for (Activity& activity : findings.active()) {
        if (activity.state != nullptr || activity.compiled.label != nullptr) {
            const std::string_view shared = activity.mod;
            for_each_lua_frame(activity, [&](std::string_view source, int, const char*) {
                activity.mod.data() == shared.data() ? name_by_source(activity, source) : void();
            });
        }
    }
}

// The nearest call of a hooked or a new function around the innermost activity.
void find_entered_function() {
    if (findings.activity_count == 0 || !findings.is_game_thread) {
        return;
    }
    const std::uintptr_t inner = findings.activities[0].position;
    std::uintptr_t nearest = UINTPTR_MAX;
    const auto offer = [&](std::uintptr_t position, std::string_view path) {
        if (position >= inner && position < nearest) {
            nearest = position;
            findings.function = path;
        }
    };
    for (const frames::RunningCall* call = frames::RunningCall::innermost; call != nullptr;
         call = call->outer) {
        offer(call->position, call->function->path);
    }
    for (const os::NativeFrame& frame : findings.machine()) {
        const jit::CodeLabel* label = jit::place_in_code(frame.instruction).label;
        for (const std::string_view role : {frames::hook_thunk_label, std::string_view("uthunk exec ")}) {
            if (label != nullptr && label->name.starts_with(role)) {
                offer(frame.stack, std::string_view(label->name).substr(role.size()));
            }
        }
    }
}

void write_head() {
    const os::Fault& fault = *findings.fault;
    auto& summary = findings.summary;
    summary.add("The game has crashed with {}", fault.what);
    fault.address ? summary.add(" at {:#x}", *fault.address) : void();
    summary.add("{}. ", findings.is_game_thread ? "" : ", on another thread than the game thread");
    findings.activity_count == 0
        ? summary.add("No mod was running{}.", findings.is_game_thread ? "" : " on that thread")
        : summary.add("The mod {} was running.", findings.activities[0].mod);
    findings.text.line("{}", summary.view());
    findings.text.line("");
    findings.activity_count != 0 ? findings.text.line("Mod: {}", findings.activities[0].mod) : void();
    !findings.function.empty() ? findings.text.line("Hook or function: {}", findings.function) : void();
    findings.text.line("uthunk {}, engine {}.{}", version, engine::layout().major, engine::layout().minor);
}

void write_lua_stacks() {
    for (const Activity& activity : findings.active()) {
        if (activity.state == nullptr && activity.compiled.label == nullptr) {
            continue;
        }
        findings.text.line("");
        findings.text.line("Lua stack of {}{}:", activity.mod, activity.state == nullptr ? ", compiled" : "");
        for_each_lua_frame(activity, [](std::string_view source, int line, const char* name) {
            constexpr std::size_t longest = 400;
            const bool is_named = source.starts_with('@') || source.starts_with('=');
            findings.text.add("    {}", is_named ? source.substr(1, longest) : "[string]");
            line > 0 ? findings.text.add(":{}", line) : void();
            findings.text.line("{}{}", name != nullptr ? ": in " : "", name != nullptr ? name : "");
        });
    }
}

void write_section(std::string_view title, const std::vector<std::string>& lines) {
    if (!lines.empty()) {
        findings.text.line("");
        findings.text.line("{}:", title);
    }
    for (const std::string& line : lines) {
        findings.text.line("    {}", line);
    }
}

void write_script_stacks() {
#ifdef UTHUNK_ANGELSCRIPT
    if (std::ranges::any_of(findings.active(), &Activity::is_script)) {
        write_section("AngelScript stack", angelscript::running_functions());
    }
#endif
    if (findings.is_game_thread) {
        write_section(frames::script_frames_title(), frames::script_frames(findings.machine()));
    }
}

void write_native_frames() {
    findings.text.line("");
    findings.text.line("Native frames:");
    for (const os::NativeFrame& frame :
         findings.machine().first(std::min(findings.frame_count, most_shown_frames))) {
        findings.text.add("    {:#014x}  ", frame.instruction);
        if (const jit::PlaceInCode code = jit::place_in_code(frame.instruction); code.label != nullptr) {
            findings.text.line("{}+{:#x}", code.label->name, code.offset);
        } else if (const os::PlaceInModule place = os::place_in_module(frame.instruction); place.base != 0) {
            findings.text.line("{}+{:#x}{}{}", place.file.data(), frame.instruction - place.base,
                               place.symbol != nullptr ? " " : "",
                               place.symbol != nullptr ? place.symbol : "");
        } else {
            findings.text.line("in no program or library");
        }
    }
}

} // namespace

void name_mod_folder(std::string folder, std::string name) {
    mods_by_folder()[std::move(folder) + '/'] = std::move(name);
}

std::span<const os::NativeFrame> examine_fault(const os::Fault& fault) {
    findings.fault = &fault;
    findings.frame_count = 0;
    os::survive([] { os::walk_stack(findings.frames, findings.frame_count, findings.fault->record); });
    if (findings.frame_count == 0) {
        findings.frames.at(findings.frame_count++) = {fault.instruction, 0, 0};
    }
    return findings.machine();
}

CrashReport describe_examined_fault() {
    findings.is_game_thread = os::thread_token() == engine::current().game_thread;
    findings.activity_count = 0;
    findings.function = {};
    findings.summary.clear();
    findings.text.clear();
    for (void (*part)() : {find_activities, find_entered_function, write_head, write_lua_stacks,
                           write_script_stacks, write_native_frames}) {
        if (!os::survive(part)) {
            findings.text.line("(A part of this report is missing, since what it tells of is damaged.)");
        }
    }
    return {findings.summary.view(), findings.text.view()};
}

} // namespace uthunk::mods
