// Moves a path over one instruction.

#include "jit/compiler/front/library.hpp"
#include "jit/compiler/front/translator.hpp"

namespace uthunk::jit::compiler {
namespace {

constexpr int cost_of_step = -45; // in nanoseconds

} // namespace

bool Translator::is_left_to_lua() const {
    return site().fruitless_compilations >= Site::most_fruitless;
}

Value Translator::operand(int register_number) {
    const std::size_t slot =
        static_cast<std::size_t>(frame().base()) + static_cast<std::size_t>(register_number);
    const Seen* seen = site().operand(register_number);
    const bool is_empty = slot >= path.lua.slots.size() || path.lua.slots[slot].types.empty();
    if (is_empty && !is_in_real_frame()) {
        leave(Exit::Kind::unsupported, "it reads a register that nothing has written");
        return value_of(Type::nil);
    }
    Value value = is_empty ? read_stack_slot(static_cast<int>(slot),
                                             seen != nullptr && !is_left_to_lua() ? seen->types : Types())
                           : path.lua.current(path.lua.slots[slot]);
    value.seen = seen;
    value.is_in_stack = false;
    return value;
}

// A negative count stands for all up to the top.
std::vector<Value> Translator::operands(int first, int count) {
    const int end = count >= 0 ? first + count : frame().open_top - frame().base();
    std::vector<Value> values;
    for (int number = first; number < end; ++number) {
        values.push_back(operand(number));
    }
    return values;
}

void Translator::set_slot(int slot, Value value) {
    std::vector<Value>& slots = path.lua.slots;
    slots.resize(std::max(slots.size(), static_cast<std::size_t>(slot) + 1));
    value.seen = nullptr;
    value.is_in_stack = false;
    slots[static_cast<std::size_t>(slot)] = value;
    drop_snapshot();
}

void Translator::go_to(int pc) {
    frame().pc = pc;
    drop_snapshot();
}

// Unlike branch(), it may follow an effect.
void Translator::go_either_way(Condition condition, int if_true, int if_false) {
    if (const auto holds = decide(condition); holds || has_ended()) {
        return go_to(holds.value_or(true) ? if_true : if_false);
    }
    Path other = split(condition);
    std::swap(path, other);
    go_to(if_false);
    enqueue();
    path = std::move(other);
    go_to(if_true);
}

// For a test, which a jump follows.
void Translator::jump_if(Condition condition) {
    const int next = frame().pc + 2;
    go_either_way(instruction().k ? condition : !condition, next + instruction(1).jump(), next);
}

void Translator::step(Exit::Kind kind) {
    const Decoded it = instruction();
    const bool is_instruction = kind == Exit::Kind::step;
    int count = !is_instruction || it.writes_table() || it.op == OP_SETLIST ? 0 : 1;
    if (is_instruction && it.closes()) {
        return leave(Exit::Kind::unsupported, "it closes a variable with a function that cannot be inlined");
    }
    if (is_instruction && (it.calls() || it.op == OP_TFORCALL)) {
        count = it.op == OP_TFORCALL ? it.c : it.op == OP_CALL && it.c != 0 ? it.c - 1 : expected_results();
    }
    if (unit_.is_framed()) {
        return is_in_real_frame() && it.op == OP_TAILCALL ? hand_over() : step_in_frame(count);
    }
    if (count > static_cast<int>(std::tuple_size_v<decltype(Activation::values)>)) {
        return leave(Exit::Kind::unsupported, "it takes more than 8 results from a call that is not inlined");
    }
    const Registers read = is_instruction ? registers_read(function(), frame().pc) : Registers();
    for (auto slot = static_cast<std::size_t>(frame().base()), number = std::size_t{0};
         slot < path.lua.slots.size() && number < read.size(); ++slot, ++number) {
        if (read[number]) {
            make(path.lua.slots[slot]);
        }
    }
    make_for_call(path.lua.slots.size());
    if (has_ended()) {
        return;
    }
    const int exit =
        add_exit(kind, is_instruction ? "Lua runs this instruction" : "the collector has its turn");
    graph.exits.back().results = count;
    graph.is_linked = true;
    append({.op = Op::step, .exit = exit});
    forget(Memory::until_call);
    if (is_instruction) {
        weigh(cost_of_step);
        std::vector<Value> results;
        results.reserve(static_cast<std::size_t>(count));
        for (int index = 0; index < count; ++index) {
            results.push_back(read_value(frame_address(0), value_offset(static_cast<std::size_t>(index)),
                                         Memory::scratch, it.compares() ? booleans : Types::all()));
        }
        pass_receiver();
        deliver(results);
    }
}

void Translator::load_constant(Decoded it) {
    switch (it.op) {
    case OP_LOADI:
        set_register(it.a, value_of(Type::integer, integer(it.signed_bx())));
        break;
    case OP_LOADF:
        set_register(it.a, value_of(Type::number, number(it.signed_bx())));
        break;
    case OP_LOADK:
    case OP_LOADKX:
        set_register(it.a, constant_at(it.op == OP_LOADK ? it.bx : instruction(1).ax));
        break;
    case OP_LOADNIL:
        for (int offset = 0; offset <= it.b; ++offset) {
            set_register(it.a + offset, value_of(Type::nil));
        }
        break;
    default:
        set_register(it.a, value_of(it.op == OP_LOADTRUE ? Type::is_true : Type::is_false));
        break;
    }
    go_on(it.op == OP_LOADKX || it.op == OP_LFALSESKIP ? 2 : 1);
}

void Translator::test_and_set(Decoded it) {
    const Value value = operand(it.b);
    const bool has_had_both =
        value.seen == nullptr || (value.seen->types.overlaps(falsy) && !value.seen->types.is_within(falsy));
    Condition truth = is_truthy(value);
    if (!has_had_both && !decide(truth)) {
        guard(value.seen->types.overlaps(falsy) ? !truth : truth, "a test goes the other way than before");
    }
    if (branch(truth) != it.k) {
        return go_on(2);
    }
    set_register(it.a, value);
    go_on(2 + instruction(1).jump());
}

void Translator::translate() {
    const Decoded it = instruction();
    if (it.is_arithmetic()) {
        return arithmetic(it);
    }
    if (is_left_to_lua() && (it.reads_table() || it.writes_table() || it.op == OP_CALL ||
                             it.op == OP_TFORCALL || it.op == OP_LEN || (it.op >= OP_EQ && it.op <= OP_LE))) {
        return step();
    }
    if (it.compares()) {
        return compare(it);
    }
    if (it.op >= OP_LOADI && it.op <= OP_LOADNIL) {
        return load_constant(it);
    }
    switch (it.op) {
    case OP_MOVE:
        return deliver({operand(it.b)});
    case OP_GETUPVAL:
        return deliver({read_upvalue(it.b, site().results)});
    case OP_SETUPVAL:
        return write_upvalue(it);
    case OP_GETTABUP:
        return index(read_indexed_upvalue(it.b), constant_at(it.c));
    case OP_GETTABLE:
        return index(operand(it.b), operand(it.c));
    case OP_GETI:
        return index(operand(it.b), value_of(Type::integer, integer(it.c)));
    case OP_GETFIELD:
        return index(operand(it.b), constant_at(it.c));
    case OP_SELF:
        return index(operand(it.b), stored_operand(it));
    case OP_SETTABUP:
        return assign(read_indexed_upvalue(it.a), constant_at(it.b), stored_operand(it));
    case OP_SETTABLE:
        return assign(operand(it.a), operand(it.b), stored_operand(it));
    case OP_SETI:
        return assign(operand(it.a), value_of(Type::integer, integer(it.b)), stored_operand(it));
    case OP_SETFIELD:
        return assign(operand(it.a), constant_at(it.b), stored_operand(it));
    case OP_NEWTABLE:
        return new_table(it);
    case OP_SETLIST:
        return set_list(it);
    case OP_UNM:
    case OP_BNOT:
        return negate(it);
    case OP_NOT:
        return deliver({boolean(!is_truthy(operand(it.b)))});
    case OP_LEN:
        return length(it);
    case OP_CONCAT: {
        const std::optional<Value> text = concatenate(*this, operands(it.a, it.b));
        return text ? deliver({*text}) : step();
    }
    case OP_CLOSE:
        return (is_in_real_frame() ? !close_real_frame(it.a) : close_next(frame().base() + it.a)) ? void()
                                                                                                  : go_on();
    case OP_TBC:
        return is_in_real_frame() ? hand_over() : mark_to_close(it);
    case OP_JMP:
        return go_on(1 + it.jump());
    case OP_TEST:
        return jump_if(is_truthy(operand(it.a)));
    case OP_TESTSET:
        return test_and_set(it);
    case OP_CALL:
    case OP_TAILCALL:
        return invoke(operand(it.a), operands(it.a + 1, it.b - 1));
    case OP_RETURN:
        return close_next(frame().base()) ? void() : return_values(operands(it.a, it.b - 1));
    case OP_RETURN0:
    case OP_RETURN1:
        return return_values(operands(it.a, it.op == OP_RETURN1 ? 1 : 0));
    case OP_FORPREP:
        return prepare_numeric_loop(it);
    case OP_FORLOOP:
        return continue_numeric_loop(it);
    case OP_TFORPREP:
        return typed(operand(it.a + 3)).is(falsy) ? go_on(1 + it.bx)
               : is_in_real_frame()               ? hand_over()
                                    : leave(Exit::Kind::unsupported, "the loop has a value to close");
    case OP_TFORCALL:
        return invoke(operand(it.a), operands(it.a + 1, 2));
    case OP_TFORLOOP:
        if (const Value control = operand(it.a + 4); !branch(has_type(control, Type::nil))) {
            set_register(it.a + 2, control);
            return go_on(1 - it.bx);
        }
        return go_on();
    case OP_VARARG:
        return is_in_real_frame() ? load_real_extra_arguments(it) : load_extra_arguments(it);
    case OP_CLOSURE:
        return is_in_real_frame() ? step() : leave(Exit::Kind::unsupported, "it makes a closure");
    default:
        return leave(Exit::Kind::unsupported, "it has an instruction that is not compiled");
    }
}

} // namespace uthunk::jit::compiler
