// The frame that the interpreter has made for the code to run in.
//
// The code keeps the frame's values to itself, and writes them to Lua's stack only before Lua runs. A
// register that a closure may share is always in the stack. Between instructions, the stack's top is the end
// of this frame.

#include "jit/compiler/compiler.hpp"
#include "jit/compiler/front/translator.hpp"
#include "jit/compiler/runtime/framed.hpp"
#include "jit/compiler/runtime/frames.hpp"

namespace uthunk::jit::compiler {
namespace {

// In nanoseconds, against the interpreter.
constexpr int cost_of_call_in_frame = -3;
constexpr int cost_of_step_in_frame = -12;
constexpr int cost_of_handing_over = -8;

constexpr std::int32_t stack_offset(int slot) {
    return slot * lua_layout::slot_size;
}

} // namespace

Ref Translator::running_thread() {
    return unit_.is_framed() ? load(Width::i64, frame_address(0), offsetof(Activation, thread), Memory::fixed)
                             : address(thread());
}

Ref Translator::stack_address(int slot) {
    return offset_by(load(Width::i64, call_, offsetof(CallInfo, func), Memory::stack_address),
                     stack_offset(slot));
}

void Translator::enter_real_frame() {
    const Feedback& feedback = *unit_.feedback;
    Context& root = unit_.feedback->root();
    path.lua.frames.push_back(
        {.context = &root, .pc = feedback.entry_pc.value_or(0), .wanted_results = LUA_MULTRET});
    object(root.function);
    store(Width::i64, running_thread(), offsetof(lua_State, top), stack_address(real_frame_end()),
          Memory::scratch);

    std::vector<Value> slots{read_value(stack_address(), 0, Memory::scratch, Type::lua_function)};
    if (feedback.closures.added == 1 && !feedback.closures.list.empty()) {
        const Ref only = object(feedback.closures.list.front().pointer);
        guard(equals(slots.front().payload, only), "the function has another closure than before");
        slots.front().payload = only;
    }
    Registers wanted;
    for (int pc = 0; pc < root.function->sizecode; ++pc) {
        wanted |= root.sites[static_cast<std::size_t>(pc)].has_run ? registers_read(*root.function, pc)
                                                                   : Registers();
    }
    for (const auto& [first, loop] : root.analysis().loops) {
        wanted |= loop.assigned;
    }
    const auto pc = static_cast<std::size_t>(frame().pc);
    wanted &= root.analysis().live[pc] & ~root.analysis().captured[pc];
    for (std::size_t number = 0; number < feedback.entry_types.size(); ++number) {
        slots.push_back(wanted[number]
                            ? read_stack_slot(static_cast<int>(number) + 1, feedback.entry_types[number])
                            : Value());
    }
    for (Value& value : slots) {
        value.is_in_stack = true;
    }
    path.lua.slots = std::move(slots);
    path.cells.clear();
    drop_snapshot();
}

Value Translator::read_stack_slot(int slot, Types expected) {
    return read_variable(variable_cell(stack_address(), stack_offset(slot)), expected);
}

// Making a value has guards, so it may come only at the start of an instruction.
void Translator::store_captured(bool may_make) {
    if (!is_in_real_frame()) {
        return;
    }
    const Registers& captured = frame().context->analysis().captured[static_cast<std::size_t>(frame().pc)];
    for (std::size_t slot = 1; captured.any() && slot < path.lua.slots.size(); ++slot) {
        Value value = path.lua.current(path.lua.slots[slot]);
        if (!captured[slot - 1] || value.types.empty() || (!value.is_real() && !may_make)) {
            continue;
        }
        if (!value.is_in_stack) {
            value = make(value);
            write_cell(variable_cell(stack_address(), stack_offset(static_cast<int>(slot))), value, Ref::none,
                       Op::forward_barrier);
        }
        set_slot(static_cast<int>(slot), Value());
    }
}

// The exit makes the room.
void Translator::guard_stack_room(int slots) {
    if (slots > real_frame_end()) {
        guard({Test::below, stack_address(slots),
               load(Width::i64, running_thread(), offsetof(lua_State, stack_last), Memory::stack_address)},
              Exit::Kind::interrupt, "Lua's stack has to grow");
    }
}

void Translator::store_slots() {
    for (const Value& value : std::vector(path.lua.slots)) {
        make(value);
    }
    guard_stack_room(extent_of(path.lua));
    for (int slot = 0; Value & value : path.lua.slots) {
        value = path.lua.current(value);
        if (!value.types.empty() && !value.is_in_stack) {
            write_value(stack_address(), stack_offset(slot), value);
            // Whatever Lua runs next may use the slots beyond.
            value.is_in_stack = slot < real_frame_end();
        }
        ++slot;
    }
    drop_snapshot();
}

void Translator::store_position(bool has_begun) {
    const Frame& real = path.lua.frames.front();
    store(Width::i64, call_, offsetof(CallInfo, u.l.savedpc),
          address(real.context->function->code + real.pc + (has_begun ? 1 : 0)), Memory::scratch);
}

void Translator::step_in_frame(int count) {
    const Decoded it = instruction();
    store_slots();
    if (has_ended()) {
        return;
    }
    std::vector<Value> slots = std::exchange(path.lua.slots, {});
    const int exit = add_exit(Exit::Kind::step, "Lua runs this instruction");
    path.lua.slots = std::move(slots);
    drop_snapshot();
    graph.exits.back().results = count;
    graph.is_linked = true;
    append({.op = Op::step,
            .number = reinterpret_cast<std::int64_t>(attach(FramedStep(path.lua, count))),
            .exit = exit});
    forget(Memory::until_call);
    weigh(it.calls() || it.op == OP_TFORCALL ? cost_of_call_in_frame : cost_of_step_in_frame);
    if (it.compares()) {
        return deliver({read_value(frame_address(0), value_offset(0), Memory::scratch, booleans)});
    }
    const int first = frame().base() + it.a + (it.op == OP_TFORCALL ? 4 : 0);
    const Types types = it.op == OP_CLOSURE ? Type::lua_function : Types::all();
    std::vector<Value> results;
    for (int slot = first; slot < first + (it.op == OP_SELF ? 2 : count); ++slot) {
        results.push_back(read_value(stack_address(), stack_offset(slot), Memory::scratch, types));
    }
    deliver(results);
    for (int slot = first; const Value& result : results) {
        set_slot(slot, result);
        path.lua.slots[static_cast<std::size_t>(slot)].is_in_stack = slot < real_frame_end();
        ++slot;
    }
}

void Translator::collect_in_real_frame() {
    make_for_call(path.lua.slots.size());
    if (has_ended()) {
        return;
    }
    const Frame& real = path.lua.frames.front();
    const Registers& live = real.context->analysis().live[static_cast<std::size_t>(real.pc)];
    int live_end = real_frame_end();
    while (live_end > std::ssize(path.lua.slots) && !live[static_cast<std::size_t>(live_end) - 2]) {
        --live_end;
    }
    store_position(true);
    const int exit = add_exit(Exit::Kind::collection, "the collector has its turn");
    graph.exits.back().results = live_end;
    graph.is_linked = true;
    const auto emit = [](const NativeSite& site) {
        site.a.call_function(Symbol(collect_in_frame, "collect"), {Argument::address_of(site.frame)});
    };
    append({.op = Op::host_call, .exit = exit, .routine = keep({"collect", nullptr, emit})});
    forget(Memory::until_call);
    poll(true);
}

// Leaves the current instruction and all that follows to the interpreter, for less than an exit costs.
void Translator::hand_over() {
    store_slots();
    store_position(false);
    if (frame().open_top >= 0) {
        store(Width::i64, running_thread(), offsetof(lua_State, top), stack_address(frame().open_top),
              Memory::scratch);
    }
    weigh(cost_of_handing_over);
    terminate({.op = Op::finish, .number = not_returned}, {});
}

// Closes the registers from that one on. Returns false if it has handed the frame over for that.
bool Translator::close_real_frame(int level) {
    const Bytecode& bytecode = frame().context->analysis();
    if (bytecode.declares_to_close) {
        hand_over();
        return false;
    }
    // The interpreter may have started a loop that has a value to close.
    if (unit_.feedback->entry_pc > start_of(function())) {
        guard({Test::below,
               load(Width::i64, running_thread(), offsetof(lua_State, tbclist), Memory::stack_address),
               stack_address(level + 1)},
              Exit::Kind::unsupported, "the loop has a value to close");
    }
    if ((bytecode.captured[static_cast<std::size_t>(frame().pc)] >> static_cast<std::size_t>(level)).any()) {
        call(Symbol(luaF_closeupval, "close the upvalues"), {running_thread(), stack_address(level + 1)});
        forget(Memory::until_call);
    }
    return true;
}

void Translator::return_from_real_frame(std::vector<Value> results) {
    for (Value& result : results) {
        result = make(result);
    }
    guard_stack_room(static_cast<int>(results.size()));
    if (instruction().op == OP_RETURN && instruction().k && !close_real_frame(0)) {
        return;
    }
    Ref target = stack_address();
    if (function().is_vararg != 0) {
        const Ref extras = load(Width::i32, call_, offsetof(CallInfo, u.l.nextraargs), Memory::fixed);
        target = apply(
            Op::subtract, target,
            apply(Op::multiply, offset_by(extras, function().numparams + 1), integer(lua_layout::slot_size)));
        store(Width::i64, call_, offsetof(CallInfo, func), target, Memory::scratch);
    }
    for (int slot = 0; const Value& result : results) {
        write_value(target, stack_offset(slot++), result);
    }
    terminate({.op = Op::finish, .number = std::ssize(results)}, {});
}

// They lie right below the function.
void Translator::load_real_extra_arguments(Decoded it) {
    const Ref actual = load(Width::i32, call_, offsetof(CallInfo, u.l.nextraargs), Memory::fixed);
    const std::uint32_t seen = site().extra_counts;
    const bool has_many = std::popcount(seen) > Choices::most || seen >= 1U << 31;
    std::uint32_t left = has_many ? 0 : seen;
    while (left != 0 && !branch(equals(actual, std::countr_zero(left)))) {
        left &= left - 1;
    }
    if (left == 0) {
        return has_many
                   ? hand_over()
                   : leave(Exit::Kind::guard, "the function has another number of arguments than before");
    }
    const int count = std::countr_zero(left);
    std::vector<Value> values;
    for (int slot = -count; slot < 0; ++slot) {
        values.push_back(read_value(stack_address(), stack_offset(slot), Memory::scratch));
    }
    place_results(it.a, it.c - 1, values);
}

} // namespace uthunk::jit::compiler
