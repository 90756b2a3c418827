// The frame, control flow, calls and exits of compiled code.

#include "jit/compiler/back/lowering.hpp"

#include "jit/compiler/back/source_lines.hpp"
#include "jit/compiler/compiler.hpp"
#include "jit/compiler/runtime/departures.hpp"
#include "jit/compiler/runtime/framed.hpp"
#include "jit/compiler/runtime/helpers.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

// Closer than this to Lua's limit on nested C calls, the interpreter runs the call, and raises Lua's own
// error.
constexpr int spare_c_calls = 20;

} // namespace

Lowering::Lowering(Graph& graph, Unit& unit, bool annotate)
    : graph_(graph), unit_(unit), thread_(unit.compiler.thread), annotate_(annotate),
      allocation_(allocate(graph, unit.compiler.abi)), a(unit.compiler.abi, annotate),
      frame_(a.reserve(graph.frame_bytes)), values_(a, graph, allocation_, frame_),
      blocks_(graph.blocks.size()), exits_(graph.exits.size()), finish_(a.newLabel()), done_(a.newLabel()) {}

void Lowering::emit_refusal() {
    using namespace x86::regs;
    const Label refused = a.newLabel();
    const Label accepted = a.newLabel();
    a.note("a debug hook or the time limit needs the interpreter");
    a.load(r11, Symbol(thread_, "the mod's lua_State"));
    a.cmp(at(r11, offsetof(lua_State, hookmask), 4), 0);
    if (graph_.is_linked) {
        a.short_().jne(refused);
        a.cmp(at(r11, offsetof(lua_State, nCcalls), 2), LUAI_MAXCCALLS - spare_c_calls);
        a.short_().jb(accepted);
    } else {
        a.short_().je(accepted);
    }
    a.bind(refused);
    a.xor_(eax, eax);
    a.ret();
    a.bind(accepted);
}

void Lowering::emit_entry() {
    using namespace x86::regs;
    a.begin_function();
    if (!unit_.is_framed()) {
        emit_refusal();
    }
    std::vector<Gp> saved;
    for (RegisterMask left = allocation_.used & allocation_.preserved; left != 0; left &= left - 1) {
        saved.push_back(x86::gpq(static_cast<std::uint32_t>(std::countr_zero(left))));
    }
    a.enter(saved);
    a.mov(in_activation(offsetof(Activation, call)), a.argument(1));
    if (unit_.is_framed()) {
        a.mov(in_activation(offsetof(Activation, thread)), a.argument(0));
    }
    if (graph_.must_end) {
        a.mov(in_activation(offsetof(Activation, kept)), 0);
    }
    if (graph_.is_linked) {
        a.note("let Lua know that it is running");
        if (!unit_.is_framed()) {
            a.add(at(r11, offsetof(lua_State, nCcalls), 4), unit_.c_calls());
        }
        a.store(in_activation(offsetof(Activation, unit)), Symbol(&unit_, "the unit"));
        a.mov(in_activation(offsetof(Activation, exit)), 0); // and the two flags behind it
        a.load(r11, Symbol(&hub_of(thread_).innermost, "the innermost compiled call"));
        a.store(in_activation(offsetof(Activation, outer)), at(r11, 0));
        a.store(at(r11, 0), Argument::address_of(frame_));
    }
}

void Lowering::emit_unlink() {
    if (graph_.is_linked) {
        a.load(x86::r11, Symbol(&hub_of(thread_).innermost, "the innermost compiled call"));
        a.store(at(x86::r11, 0), in_activation(offsetof(Activation, outer)));
    }
}

// Of code that runs in a frame.
void Lowering::emit_return(int count) {
    emit_unlink();
    a.mov(x86::eax, count);
    a.leave_and_return();
}

void Lowering::emit_ending() {
    using namespace x86::regs;
    if (unit_.is_framed()) {
        a.bind(done_);
        return emit_return(not_returned);
    }
    a.note("return");
    a.bind(finish_);
    const auto end = [this] {
        a.call_function(Symbol(end_call, "end the call"), {Argument::address_of(frame_)});
    };
    if (graph_.must_end) {
        end();
    } else if (graph_.allocates) {
        a.load(rax, Symbol(&thread_->l_G->GCdebt, "the collector's debt"));
        a.cmp(at(rax, 0), 0);
        a.jg(a.cold([this, end] {
            end();
            a.jmp(done_);
        }));
    }
    a.bind(done_);
    emit_unlink();
    if (graph_.is_linked) {
        a.load(r11, Symbol(thread_, "the mod's lua_State"));
        a.sub(at(r11, offsetof(lua_State, nCcalls), 4), unit_.c_calls());
    }
    a.mov(eax, 1);
    a.leave_and_return();
}

Label Lowering::exit_of(const Operation& operation) {
    Label& label = exits_[static_cast<std::size_t>(operation.exit)];
    return label.isValid() ? label : label = a.newLabel();
}

void Lowering::emit_exits() {
    if (std::ranges::none_of(exits_, &Label::isValid)) {
        return;
    }
    const Label common = a.newLabel();
    a.note("exits: the interpreter goes on from the instruction that eax names");
    a.bind(common);
    values_.save(allocation_.used);
    a.mov(in_activation(offsetof(Activation, exit), 4), x86::eax);
    a.call_function(unit_.is_framed() ? Symbol(leave_frame, "make Lua's frames")
                                      : Symbol(leave_for_interpreter, "make Lua's frames, and run them"),
                    {Argument::address_of(frame_), Symbol(&unit_, "the unit")});
    a.jmp(done_);
    for (std::size_t number = 0; number < exits_.size(); ++number) {
        if (exits_[number].isValid()) {
            a.bind(exits_[number]);
            a.mov(x86::eax, number);
            a.jmp(common);
        }
    }
}

RegisterMask Lowering::clobbered_at(Ref ref) const {
    return allocation_.live_across[number_of(ref)] & ~allocation_.preserved;
}

// Leaves its result in rax.
void Lowering::call_routine(Ref ref, const Symbol& routine, std::span<const Ref> arguments) {
    std::vector<Home> registers;
    for (std::size_t index = 0; index < arguments.size() && arguments[index] != Ref::none; ++index) {
        registers.push_back({Home::Kind::in_register, static_cast<std::int32_t>(a.argument(index).id())});
    }
    values_.save(clobbered_at(ref));
    values_.move_all(arguments.first(registers.size()), registers);
    a.call_function(routine, {});
    values_.restore(clobbered_at(ref));
}

void Lowering::emit_native(Ref ref) {
    const Operation& operation = graph_[ref];
    operation.routine->emit(
        {a,
         {values_.argument(operation.operands[0]), values_.argument(operation.operands[1])},
         frame_,
         operation.exit != Operation::no_exit ? exit_of(operation) : Label()});
    values_.set(ref, x86::rcx);
}

void Lowering::emit_make(Ref ref) {
    const Operation& operation = graph_[ref];
    // If it fails, the exit needs even what the code beyond does not.
    RegisterMask kept = allocation_.live_across[number_of(ref)];
    graph_.for_each_kept(operation, [&](Ref it) {
        kept |= values_.home_of(it).kind == Home::Kind::in_register ? 1U << values_.home_of(it).number : 0;
    });
    const auto call = [this, &operation, kept = kept & ~allocation_.preserved, failed = exit_of(operation)] {
        const auto count = static_cast<std::size_t>(operation.number & UINT8_MAX);
        for (std::size_t index = 0; operation.recipe->find != nullptr && index < count; ++index) {
            const Mem slot = in_activation(static_cast<std::size_t>(value_offset(index)));
            a.store(slot, values_.argument(operation.operands.at(index)));
            a.mov(at(slot, lua_layout::slot_tag, 1), operation.number >> (8 * (index + 1)) & UINT8_MAX);
        }
        values_.save(kept);
        a.call_function(Symbol(make_value, "make it"),
                        {Symbol(thread_, "the mod's lua_State"), Symbol(operation.recipe, "the recipe"),
                         Argument::address_of(frame_), static_cast<std::int64_t>(count)});
        values_.restore(kept);
        a.mov(x86::rcx, x86::rax);
        a.test(x86::rax, x86::rax);
        a.jz(failed);
    };
    if (operation.recipe->find == nullptr) {
        call();
    } else {
        const Label found = a.newLabel();
        operation.recipe->find(
            {a, {values_.argument(operation.operands[0]), 0}, frame_, a.cold([this, call, found] {
                 call();
                 a.jmp(found);
             })});
        a.bind(found);
    }
    values_.set(ref, x86::rcx);
}

// For a step or a host call, during which the frames may be asked for.
void Lowering::emit_step(Ref ref) {
    const Operation& operation = graph_[ref];
    RegisterMask saved = clobbered_at(ref);
    graph_.for_each_kept(operation, [&](Ref it) {
        saved |= values_.home_of(it).kind == Home::Kind::in_register ? 1U << values_.home_of(it).number : 0;
    });
    values_.save(saved);
    a.mov(in_activation(offsetof(Activation, exit), 4), operation.exit);
    if (operation.op == Op::host_call) {
        operation.routine->emit({a, {0, 0}, frame_, Label()});
    } else {
        unit_.is_framed()
            ? a.call_function(Symbol(run_step_in_frame, "have Lua run it"),
                              {Argument::address_of(frame_), operation.number})
            : a.call_function(Symbol(run_step, "have Lua run it"), {Argument::address_of(frame_)});
        a.test(x86::al, x86::al);
        a.jz(done_);
    }
    values_.restore(clobbered_at(ref));
}

void Lowering::emit_operation(Ref ref, const BasicBlock& block, std::size_t next_block) {
    const Operation& operation = graph_[ref];
    const auto go_to = [&](std::size_t target) {
        target != next_block ? void(a.jmp(blocks_[target])) : void();
    };
    switch (operation.op) {
    case Op::argument:
        return values_.set(ref, a.argument(1));
    case Op::shift_left:
    case Op::shift_right:
        return emit_shift(ref);
    case Op::floor_divide:
    case Op::floor_modulo:
        return emit_division(ref);
    case Op::narrow:
        return emit_narrowing(ref);
    case Op::load:
        return emit_load(ref);
    case Op::store:
        return emit_store(operation);
    case Op::find_string:
    case Op::find_pointer:
        return emit_hash_lookup(ref);
    case Op::find_integer:
        return emit_integer_lookup(ref);
    case Op::backward_barrier:
    case Op::forward_barrier:
        return emit_barrier(ref);
    case Op::guard:
        return emit_jump_if(operation, false, exit_of(operation));
    case Op::compute:
    case Op::call:
        call_routine(ref, Symbol(operation.routine->function, operation.routine->name.c_str()),
                     operation.operands);
        return values_.set(ref, x86::rax);
    case Op::native:
        return emit_native(ref);
    case Op::make:
        return emit_make(ref);
    case Op::step:
    case Op::host_call:
        return emit_step(ref);
    case Op::jump: {
        std::vector<Home> phis;
        std::ranges::transform(graph_.blocks[block.successors[0]].phis, std::back_inserter(phis),
                               [&](Ref phi) { return values_.home_of(phi); });
        values_.move_all(block.passed, phis);
        return go_to(block.successors[0]);
    }
    case Op::branch: {
        const bool falls_if_true = block.successors[0] == next_block;
        emit_jump_if(operation, !falls_if_true, blocks_[block.successors[falls_if_true ? 1 : 0]]);
        return go_to(block.successors[falls_if_true ? 0 : 1]);
    }
    case Op::exit:
        return void(a.jmp(exit_of(operation)));
    case Op::finish:
        if (unit_.is_framed()) {
            return emit_return(static_cast<int>(operation.number));
        }
        return finish_is_emitted_ ? void(a.jmp(finish_)) : (finish_is_emitted_ = true, emit_ending());
    default:
        return operation.op >= Op::to_float    ? emit_conversion(ref)
               : operation.op >= Op::float_add ? emit_float_operation(ref)
                                               : emit_integer_operation(ref);
    }
}

Assembly Lowering::run(std::string_view name) {
    SourceLines lines;
    emit_entry();
    for (const std::size_t number : graph_.order) {
        blocks_[number] = a.newLabel();
    }
    for (std::size_t position = 0; position < graph_.order.size(); ++position) {
        const BasicBlock& block = graph_.blocks[graph_.order[position]];
        a.note("block {}", graph_.order[position]);
        a.bind(blocks_[graph_.order[position]]);
        for (const Ref ref : block.body) {
            if (annotate_) {
                a.note("{}", print(graph_, ref));
            }
            lines.add(a.offset(), graph_[ref].context, graph_[ref].pc);
            emit_operation(ref, block,
                           position + 1 < graph_.order.size() ? graph_.order[position + 1] : SIZE_MAX);
        }
    }
    if (!finish_is_emitted_) {
        emit_ending();
    }
    a.note("rare cases");
    a.flush_cold();
    emit_exits();
    values_.emit_constants();

    for (std::size_t number = 0; number < graph_.operations.size(); ++number) {
        const Operation& operation = graph_.operations[number];
        const Home home = allocation_.homes[number];
        unit_.locations.push_back(
            is_literal(operation)
                ? Location{operation.op == Op::constant ? Location::Kind::constant
                                                        : Location::Kind::frame_address,
                           operation.number}
                : Location{Location::Kind::in_frame,
                           home.kind == Home::Kind::in_register ? saved_offset(home.number) : home.number});
    }
    for (std::size_t number = 0; number < exits_.size(); ++number) {
        graph_.exits[number].is_in_code =
            exits_[number].isValid() || graph_.exits[number].kind >= Exit::Kind::step;
    }
    Assembly assembly = a.finish("compiled", name);
    assembly.label.owner = unit_.compiler.owner;
    lines.move_into(assembly.label);
    return assembly;
}

} // namespace uthunk::jit::compiler
