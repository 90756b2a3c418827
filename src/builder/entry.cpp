// The generic path's side of a call of a new function: the reference for what an exec thunk does.

#include "builder/entry.hpp"

#include "base/log.hpp"
#include "engine/frame.hpp"
#include "frames/running.hpp"
#include "jit/engine/call_record.hpp"
#include "os/thread.hpp"
#include "plan/describe.hpp"
#include "plan/enter.hpp"
#include "plan/lifetime.hpp"

#include <array>

// An exec function is not told which UFunction it serves. So where no code can be generated, each function
// gets one of these, which passes its own number as a fourth argument.
#ifdef _WIN32
#define UTHUNK_FOURTH_ARGUMENT "%r9d"
#else
#define UTHUNK_FOURTH_ARGUMENT "%ecx"
#endif
asm(R"(
    .text
    .p2align 4
uthunk_numbered_entries:
    .set uthunk_entry_number, 0
    .rept 4096
    mov $uthunk_entry_number, )" UTHUNK_FOURTH_ARGUMENT R"(
    jmp uthunk_enter_numbered
    .p2align 4
    .set uthunk_entry_number, uthunk_entry_number + 1
    .endr
)");

namespace uthunk::builder {
namespace {

using engine::Frame;

constexpr std::size_t numbered_entry_size = 16;
std::array<Entry*, 4096> numbered_entries;
std::size_t numbered_count = 0;

void run_overridden(const Call& call, engine::Function overridden) {
    const plan::Function& function = call.function;
    std::byte* block = UTHUNK_STACK_BLOCK(function.frame_size, function.alignment);
    plan::initialize_params(function, block);
    // NOLINTBEGIN(clang-analyzer-core.CallAndMessage): there is an argument for each parameter
    for (std::size_t index = 0; const plan::Param& param : function.params) {
        plan::copy(param.type, block + param.offset, call.arguments[index++]);
    }
    plan::process_event_despite_index(call.self, overridden.address(), block);
    for (std::size_t index = 0; index < function.params.size(); ++index) {
        if (const plan::Param& param = function.params[index]; param.is_output()) {
            plan::copy(param.type, call.arguments[index], block + param.offset);
        }
    }
    // NOLINTEND(clang-analyzer-core.CallAndMessage)
    if (function.result) {
        plan::copy(function.result->type, call.result, block + function.result->offset);
    }
    plan::destroy_params(function, block);
}

// Null unless this call is to be profiled.
base::ProfileRow* profile_row(Entry& entry) {
    const Body* body = entry.body;
    if (os::thread_token() != engine::current().game_thread || base::Profile::running() == nullptr ||
        body == nullptr) {
        return nullptr;
    }
    if (entry.row == nullptr) {
        entry.row = &base::Profile::running()->row(body->owner, "function " + entry.function->path);
    }
    return entry.row;
}

void run_generically(void* context, void* frame_address, void* result, void* gate) {
    auto& entry = *static_cast<Entry*>(static_cast<jit::ExecGate*>(gate));
    const plan::Function& function = *entry.function;
    const base::Sample sample(profile_row(entry));
    const frames::RunningCall running(&function, context, frame_address);
    if (Body* body = entry.body;
        body != nullptr && body->run_exec(function, context, frame_address, result)) {
        return;
    }
    const Frame frame(frame_address);
    const bool from_bytecode = static_cast<const void*>(frame.code()) != function.script;
    std::byte* block =
        from_bytecode ? UTHUNK_STACK_BLOCK(function.frame_size, function.alignment) : frame.locals();
    if (from_bytecode) {
        plan::initialize_params(function, block);
    }
    std::byte** arguments = UTHUNK_STACK_ARRAY(std::byte*, function.params.size() + 1);
    for (std::byte** argument = arguments; const plan::Param& param : function.params) {
        std::byte* address = from_bytecode          ? step_argument(param, frame, block + param.offset)
                             : param.by_reference() ? frame.out_address(param.type.property)
                                                    : nullptr;
        *argument++ = address != nullptr ? address : block + param.offset;
    }
    if (from_bytecode) {
        frame.skip_opcode();
    }
    if (!function.result || result == nullptr) {
        result = function.result ? block + function.result->offset : nullptr;
    }
    // Evaluating the arguments may have replaced the body.
    const Call call{function, context, arguments, static_cast<std::byte*>(result)};
    Body* body = entry.body;
    body != nullptr ? body->run(call) : run_without_body(call);
    if (from_bytecode) {
        plan::destroy_params(function, block);
    }
}

} // namespace

void numbered_entry_code() asm("uthunk_numbered_entries");
[[gnu::used]] void enter_numbered(void* context, void* frame, void* result,
                                  std::uint32_t number) asm("uthunk_enter_numbered");

void enter_numbered(void* context, void* frame, void* result, std::uint32_t number) {
    run_generically(context, frame, result, static_cast<jit::ExecGate*>(numbered_entries[number]));
}

void run_without_body(const Call& call) {
    if (const engine::Function overridden{plan::reflection_of(call.function).super()};
        overridden && !overridden.owner().is_interface()) {
        run_overridden(call, overridden);
    } else if (call.function.result) {
        plan::reset(call.function.result->type, call.result);
    }
}

std::byte* step_argument(const plan::Param& param, Frame caller, std::byte* value) {
    // The engine evaluates a bool into a whole word.
    const bool is_bool = param.type.kind == plan::Kind::boolean;
    std::byte* destination = is_bool ? UTHUNK_STACK_BLOCK(4, 4) : value;
    std::byte* variable = caller.step_reference(destination);
    if (is_bool) {
        plan::write_bool(param.type, value, engine::load<std::uint32_t>(destination) != 0);
    }
    return param.is_output() && variable != destination ? variable : value;
}

void require_entry() {
    if (numbered_count == numbered_entries.size()) {
        fail("the system gives no executable memory, and without it at most {} functions can be made",
             numbered_count);
    }
}

engine::Exec open_entry(Entry& entry) {
    const plan::Function& function = *entry.function;
    const Body* body = entry.body;
    entry.generic_path = run_generically;
    entry.stack = body != nullptr ? body->direct.stack : nullptr;
    entry.has_thunk = body != nullptr && body->direct.function != nullptr &&
                      jit::thunk_obstacle(function) == nullptr &&
                      (entry.stack == nullptr || jit::can_fill_stack(function, entry.stack->layout));
    entry.abi = entry.has_thunk ? body->direct.abi : jit::host_abi;
    const jit::ExecPlan thunk{.function = &function,
                              .gate = &entry,
                              .abi = entry.abi,
                              .stack = entry.stack,
                              .layout = &engine::layout(),
                              .natives = engine::current().natives,
                              .recent_address = engine::current().recent_address,
                              .initialize_params = plan::initialize_params,
                              .destroy_params = plan::destroy_params};
    entry.code = jit::Code(entry.has_thunk ? jit::assemble_exec(thunk) : jit::assemble_exec_gate(entry));
    if (entry.code) {
        return entry.code.entry<engine::Exec>();
    }
    entry.has_thunk = false;
    require_entry();
    numbered_entries[numbered_count] = &entry;
    return reinterpret_cast<engine::Exec>(reinterpret_cast<std::uintptr_t>(&numbered_entry_code) +
                                          numbered_entry_size * numbered_count++);
}

} // namespace uthunk::builder
