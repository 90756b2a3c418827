#include "angelscript/compiler/machine.hpp"

#include "angelscript/compiler/references.hpp"
#include "angelscript/compiler/values.hpp"
#include "angelscript/generator/instances.hpp"
#include "angelscript/scripts.hpp"
#include "engine/in_use.hpp"
#include "os/system.hpp"

#include <angelscript.h>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace uthunk::angelscript {
namespace {

using as::asIScriptContext;

constexpr std::string_view stack_line = "\n    at ";
constexpr std::ptrdiff_t max_stack_lines = 20;
constexpr std::uintptr_t max_stack_reserve = 1U << 18;

struct Level {
    asIScriptContext* context;
    void* object;
    const Contexts* contexts;
    const void* stack; // the machine's, where the call has begun
};

struct Machine {
    std::array<Level, max_call_depth> levels{};
    std::size_t depth = 0;
    std::uintptr_t lowest_stack = 0;
    std::uint64_t calls = 0;
    std::atomic<std::uint64_t> running = 0;
    std::atomic<bool> stopped = false;
};

constinit Machine machine;

struct Shared {
    std::mutex mutex; // the watchdog reads the list
    std::vector<asIScriptContext*> contexts;
    std::vector<std::shared_ptr<void>> retired;
};

Shared& shared() {
    static auto& instance = *new Shared;
    return instance;
}

asIScriptContext& innermost() {
    return *machine.levels[machine.depth - 1].context;
}

std::string line_at(asIScriptContext& context, as::asUINT level) {
    const char* file = nullptr;
    const int line = context.GetLineNumber(level, nullptr, &file);
    return fmt::format("{}:{}", file != nullptr ? file : "?", line);
}

bool is_library_frame(asIScriptContext& context, as::asUINT level) {
    return line_at(context, level).starts_with(library_file);
}

// The innermost frame that is the mod's. Empty if there is none.
std::string own_line(asIScriptContext& context) {
    for (as::asUINT level = 0; level < context.GetCallstackSize(); ++level) {
        if (!is_library_frame(context, level)) {
            return line_at(context, level);
        }
    }
    return "";
}

// "ABell::Ring" for the function ABell__Ring.
std::string name_of(const as::asIScriptFunction* function) {
    std::string name = function != nullptr ? function->GetName() : "?";
    const std::size_t joint = name.find("__", 1);
    return joint != std::string::npos ? name.replace(joint, 2, "::") : name;
}

[[noreturn]] void throw_exception(asIScriptContext& context) {
    std::string text = context.GetState() == as::asEXECUTION_EXCEPTION
                           ? context.GetExceptionString()
                           : "the script has run past the time limit, and is stopped";
    // One from a nested call has its place and its stack already.
    if (const std::string line = own_line(context);
        text.find(stack_line) == std::string::npos && !line.empty()) {
        text = fmt::format("{}: {}", line, text);
    }
    std::ptrdiff_t lines = std::ranges::count(text, '\n');
    for (as::asUINT level = 0; level < context.GetCallstackSize() && lines <= max_stack_lines; ++level) {
        if (is_library_frame(context, level)) {
            continue;
        }
        text += stack_line;
        text += lines++ < max_stack_lines
                    ? fmt::format("{} ({})", name_of(context.GetFunction(level)), line_at(context, level))
                    : "...";
    }
    context.Unprepare();
    throw Error(text);
}

[[gnu::cold]] void check_depth() {
    if (machine.lowest_stack == 0) {
        const os::Stack stack = os::own_stack();
        machine.lowest_stack =
            std::max<std::uintptr_t>(stack.lowest + std::min(max_stack_reserve, stack.size / 4), 1);
    } else if (machine.stopped) {
        fail("the script that set this call off has been stopped");
    } else {
        fail("stack overflow: calls through the engine or virtual methods are nested {} deep", machine.depth);
    }
}

// An idle context keeps the watchdog's request until it is unprepared.
[[gnu::cold]] void forget_stop() {
    const std::lock_guard lock(shared().mutex);
    std::ranges::for_each(shared().contexts, &asIScriptContext::Unprepare);
    machine.stopped = false;
}

} // namespace

Contexts::~Contexts() {
    const std::lock_guard lock(shared().mutex);
    for (asIScriptContext* context : made_) {
        std::erase(shared().contexts, context);
        context->Release();
    }
}

asIScriptContext& Contexts::at_depth(std::size_t depth) {
    while (made_.size() <= depth) {
        const std::lock_guard lock(shared().mutex);
        shared().contexts.push_back(made_.emplace_back(engine_.CreateContext()));
    }
    return *made_[depth];
}

asIScriptContext& begin_call(Contexts& contexts, void* object) {
    has_new_instances ? finish_new_instances() : void();
    is_watching_references ? follow_references() : void();
    if (machine.depth == 0 && machine.stopped) {
        forget_stop();
    }
    if (machine.depth == max_call_depth || machine.stopped ||
        reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) <= machine.lowest_stack - 1) {
        check_depth();
    }
    asIScriptContext& context = contexts.at_depth(machine.depth);
    if (machine.depth == 0) {
        machine.running.store(++machine.calls, std::memory_order_relaxed);
    }
    machine.levels[machine.depth++] = {&context, object, &contexts, __builtin_frame_address(0)};
    return context;
}

std::byte* begin_call(Contexts& contexts, as::asIScriptFunction& function, void* object) {
    asIScriptContext& context = begin_call(contexts, object);
    if (context.Prepare(&function) < 0) {
        end_call(true);
        fail("stack overflow: there is no room for the variables of {}", name_of(&function));
    }
    return static_cast<std::byte*>(context.GetAddressOfArg(0));
}

std::byte* execute_call() {
    asIScriptContext& context = innermost();
    const engine::CountedCall counted(1); // the collector does not see a script's variables
    if (context.Execute() != as::asEXECUTION_FINISHED) {
        throw_exception(context);
    }
    return static_cast<std::byte*>(context.GetAddressOfReturnValue());
}

void end_call(bool drop_result) noexcept {
    if (drop_result) {
        innermost().Unprepare();
    }
    if (--machine.depth == 0) {
        machine.running.store(0, std::memory_order_relaxed);
        end_loans();
        shared().retired.clear();
    }
}

bool is_stopped() {
    return machine.stopped && machine.depth == 1;
}

void retire(std::shared_ptr<void> program) {
    if (machine.depth != 0) {
        shared().retired.push_back(std::move(program));
    }
}

engine::Object current_world() {
    const engine::Object viewport =
        engine::read_object_member(engine::Object(engine::current().game_engine), "GameViewport");
    return engine::read_object_member(viewport, "World");
}

void* world_context() {
    for (std::size_t depth = machine.depth; depth-- > 0;) {
        const engine::Object object(machine.levels[depth].object);
        if (object && object.is(engine::Cast::actor) && !object.is_template()) {
            return object.address();
        }
    }
    return current_world().address();
}

std::vector<std::byte*> find_script_references(const std::byte* begin, const std::byte* end) {
    std::vector<std::byte*> places;
    for (std::size_t depth = 0; depth < machine.depth; ++depth) {
        find_references(*machine.levels[depth].context, begin, end, places);
    }
    return places;
}

void raise_at_references(const std::vector<std::byte*>& places, const std::string& message) {
    for (const std::byte* place : places) {
        const auto* target = engine::load<const std::byte*>(place);
        for (std::size_t depth = 0; depth < machine.depth; ++depth) {
            std::vector<std::byte*> own;
            find_references(*machine.levels[depth].context, target, target + 1, own);
            if (!own.empty()) {
                machine.levels[depth].context->SetException(message.c_str());
            }
        }
    }
}

std::string running_line() {
    std::string line;
    for (std::size_t depth = machine.depth; depth-- > 0 && line.empty();) {
        line = own_line(*machine.levels[depth].context);
    }
    return line;
}

std::optional<RunningScript> running_script() {
    if (machine.depth == 0) {
        return std::nullopt;
    }
    const Level& level = machine.levels[machine.depth - 1];
    return RunningScript{level.contexts->mod, reinterpret_cast<std::uintptr_t>(level.stack)};
}

std::vector<std::string> running_functions() {
    std::vector<std::string> lines;
    asIScriptContext& context = innermost();
    for (as::asUINT level = 0; level < context.GetCallstackSize() && level < max_stack_lines; ++level) {
        lines.push_back(
            fmt::format("{}: in {}", line_at(context, level), name_of(context.GetFunction(level))));
    }
    return lines;
}

std::uint64_t running_call() {
    return machine.running.load(std::memory_order_relaxed);
}

void stop_call(std::uint64_t call) {
    const std::lock_guard lock(shared().mutex);
    if (call != 0 && call == running_call()) {
        machine.stopped = true;
        std::ranges::for_each(shared().contexts, &asIScriptContext::Abort);
    }
}

} // namespace uthunk::angelscript
