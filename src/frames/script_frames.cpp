// Nothing lists the engine's frames. A hooked call gives one, which leads to its callers as far as the last
// ProcessEvent. From UE4 on, those beyond are found by their contents: a function has its one return at its
// end, so a frame that is in the middle of its script is running, and not the remains of an earlier call.

#include "frames/script_frames.hpp"

#include "engine/frame.hpp"
#include "engine/reflection.hpp"
#include "frames/running.hpp"
#include "jit/x64/code.hpp"
#include "os/memory.hpp"
#include "os/system.hpp"
#include "plan/describe.hpp"

#include <fmt/core.h>

#include <map>

namespace uthunk::frames {
namespace {

constexpr std::size_t most_machine_frames = 1024;
constexpr std::size_t most_frames = 256;
constexpr std::size_t most_lines = 40;

struct ScriptFrame {
    engine::Function function;
    engine::Object self;
    std::ptrdiff_t offset; // in its script, or negative
    std::uintptr_t previous = 0;

    [[nodiscard]] bool is_under_way() const {
        return offset > 0 && offset < function.real_script().count - 1;
    }
};

using Frames = std::map<std::uintptr_t, ScriptFrame>; // by their places on the stack

// UE3's hooks give a frame a copy of its function, which has the original's index.
engine::Function function_at(const void* address) {
    std::int32_t index = -1;
    os::try_read(reinterpret_cast<std::uintptr_t>(address) +
                     static_cast<unsigned>(engine::layout().object.index),
                 &index, sizeof index);
    const engine::Object object = engine::layout().major == 3 && index >= 0 && index < engine::object_count()
                                      ? engine::object_at(index)
                                      : engine::object_if_any(address);
    return engine::Function(object && object.is(engine::Cast::function) ? object : engine::Object());
}

std::optional<ScriptFrame> read_frame(std::uintptr_t address) {
    alignas(8) std::array<std::byte, engine::frame_size> copy{};
    const auto previous_offset = engine::layout().frame.previous;
    const engine::Frame frame(copy.data());
    if (!os::try_read(address, copy.data(), static_cast<std::size_t>(previous_offset) + sizeof(void*))) {
        return std::nullopt;
    }
    const engine::Function function = function_at(frame.node());
    if (!function) {
        return std::nullopt;
    }
    const engine::TArray script = function.real_script();
    const auto offset =
        reinterpret_cast<std::intptr_t>(frame.code()) - reinterpret_cast<std::intptr_t>(script.data);
    return ScriptFrame{function, engine::object_if_any(frame.object()),
                       frame.code() != nullptr && offset >= 0 && offset < script.count ? offset : -1,
                       engine::load<std::uintptr_t>(copy.data(), previous_offset)};
}

const os::Stack& game_stack() {
    static const os::Stack stack = os::own_stack();
    return stack;
}

bool is_on_stack(std::uintptr_t address) {
    return address - game_stack().lowest < game_stack().size;
}

// A frame that Lua has built for a call lies elsewhere, and then takes the place of whoever has it.
void add_with_callers(Frames& frames, std::uintptr_t address, std::uintptr_t holder) {
    while (address != 0 && frames.size() < most_frames) {
        const auto frame = read_frame(address);
        if (!frame || !frames.emplace(is_on_stack(address) ? address : holder, *frame).second) {
            return;
        }
        address = frame->previous;
    }
}

// The remains of calls that have returned are read too, which is why the sanitizers must not look.
__attribute__((no_sanitize("address", "thread"), noinline)) std::uintptr_t
next_candidate(std::uintptr_t from) {
    for (; is_on_stack(from + engine::frame_size); from += sizeof(void*)) {
        if (*reinterpret_cast<const void* const*>(from) == engine::current().frame_vtable) {
            return from;
        }
    }
    return 0;
}

std::string describe(const ScriptFrame& frame) {
    return fmt::format("{}{}{}", frame.function.path(),
                       frame.offset >= 0 ? fmt::format(" at 0x{:04X}", frame.offset) : "",
                       frame.self ? ", on " + frame.self.name() : "");
}

std::string as_section(const std::vector<std::string>& lines) {
    std::string text = fmt::format("\n{}:", script_frames_title());
    for (const std::string& line : lines) {
        text += "\n\t" + line;
    }
    return lines.empty() ? "" : text;
}

} // namespace

std::vector<std::string> script_frames(std::span<const os::NativeFrame> machine) {
    Frames frames;
    for (const os::NativeFrame& frame : machine) {
        // A hook thunk keeps the engine's frame in r12.
        const jit::CodeLabel* label = jit::place_in_code(frame.instruction).label;
        if (label != nullptr && label->name.starts_with(hook_thunk_label)) {
            add_with_callers(frames, frame.r12, frame.stack);
        }
    }
    for (const RunningCall* call = RunningCall::innermost; call != nullptr; call = call->outer) {
        const auto address = reinterpret_cast<std::uintptr_t>(call->frame);
        const engine::Function called = plan::reflection_of(*call->function);
        add_with_callers(frames, address, call->position + 1);
        if (const auto frame = read_frame(address); !frame || frame->function != called) {
            frames.emplace(call->position, ScriptFrame{called, engine::object_if_any(call->self), -1});
        }
    }
    if (engine::layout().major != 3 && !machine.empty()) {
        for (std::uintptr_t place =
                 next_candidate(std::max(machine.front().stack, game_stack().lowest) / 8 * 8);
             place != 0 && frames.size() < most_frames; place = next_candidate(place + sizeof(void*))) {
            if (const auto frame = read_frame(place); frame && frame->is_under_way()) {
                add_with_callers(frames, place, place);
            }
        }
    }
    std::vector<std::string> lines;
    for (const auto& [position, frame] : frames) {
        if (lines.size() == most_lines) {
            lines.emplace_back("...");
            break;
        }
        lines.push_back(describe(frame));
    }
    return lines;
}

std::vector<std::string> script_frames() {
    if (os::thread_token() != engine::current().game_thread) {
        return {};
    }
    std::vector<os::NativeFrame> machine(most_machine_frames);
    std::size_t count = 0;
    os::walk_stack(machine, count);
    return script_frames(std::span(machine).first(count));
}

std::string_view script_frames_title() {
    return engine::layout().major == 3 ? "UnrealScript frames" : "Blueprint frames";
}

std::string describe_script_frames() {
    return as_section(script_frames());
}

std::string describe_callers() {
    const std::vector<std::string> lines = script_frames();
    return lines.size() > 1 ? as_section(lines) : "";
}

} // namespace uthunk::frames
