#include "jit/compiler/observer.hpp"

#include "jit/compiler/compiler.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

// Of one call. What lies beyond is observed when compiled code first exits there.
constexpr int most_observed = 4000;

Observer* innermost_observer = nullptr;

// The alarm sets its bit of the same mask from a signal.
void set_observer_bit(lua_State* L, bool is_on) {
    is_on ? __atomic_fetch_or(&L->hookmask, uthunk_observer_bit, __ATOMIC_RELAXED)
          : __atomic_fetch_and(&L->hookmask, ~uthunk_observer_bit, __ATOMIC_RELAXED);
}

const LClosure* closure_in(const CallInfo* frame) {
    return clLvalue(s2v(frame->func.p));
}

} // namespace

Observer::Observer(Compiler& compiler, std::shared_ptr<Feedback> feedback)
    : thread_(compiler.thread), compiler_(compiler), feedback_(std::move(feedback)),
      outer_(innermost_observer), had_bit_((thread_->hookmask & uthunk_observer_bit) != 0),
      instructions_left_(most_observed) {
    calls_.reserve(Feedback::deepest_call + 1);
    innermost_observer = this;
    set_observer_bit(thread_, true);
}

Observer::~Observer() {
    innermost_observer = outer_;
    set_observer_bit(thread_, had_bit_);
}

void Observer::resume(const std::vector<Frame>& frames) noexcept {
    is_from_start_ = false;
    calls_.resize(frames.size(), {nullptr, nullptr});
    const CallInfo* frame = thread_->ci;
    for (std::size_t index = frames.size(); index-- > 0; frame = frame->previous) {
        calls_[index] = {frame, frames[index].context, frame == thread_->ci ? -1 : frames[index].pc};
    }
}

void Observer::stop() {
    instructions_left_ = 0;
}

bool Observer::is_adding_to(const Feedback* feedback) {
    const Observer* observer = innermost_observer;
    while (observer != nullptr && observer->feedback_.get() != feedback) {
        observer = observer->outer_;
    }
    return observer != nullptr;
}

void Observer::stop_all(const Feedback* feedback) {
    for (Observer* observer = innermost_observer; observer != nullptr; observer = observer->outer_) {
        if (observer->feedback_.get() == feedback) {
            observer->stop();
        }
    }
}

Observer::Call* Observer::find_call(const CallInfo* frame, const Proto* function) {
    if (calls_.empty()) {
        Context& root = feedback_->root();
        return root.function == function ? &calls_.emplace_back(Call{frame, &root}) : nullptr;
    }
    const auto own = std::ranges::find(calls_, frame, &Call::frame);
    const auto caller = own != calls_.end() ? own : std::ranges::find(calls_, frame->previous, &Call::frame);
    if (caller == calls_.end() || caller->context == nullptr || caller->context->function == nullptr) {
        return nullptr;
    }
    calls_.erase(caller + 1, calls_.end());
    const bool has_left =
        caller->pc >= 0 && Decoded(caller->context->function->code[caller->pc]).op == OP_TAILCALL;
    if (own != calls_.end() && !has_left) {
        return own->context->function == function ? &*own : nullptr;
    }
    Context* context = caller->pc >= 0 ? feedback_->enter(*caller->context, caller->pc, function) : nullptr;
    if (own != calls_.end()) {
        calls_.pop_back();
    }
    calls_.push_back({frame, context});
    return context != nullptr ? &calls_.back() : nullptr;
}

void Observer::note_results(const Call& call) {
    Site& site = call.context->sites[static_cast<std::size_t>(call.pc)];
    const Decoded it(call.context->function->code[call.pc]);
    const StackValue* first = call.frame->func.p + 1 + it.a;
    if (it.reads_table() || it.op == OP_GETUPVAL) {
        feedback_->update(site.results, site.results | type_for(rawtt(s2v(first))));
    } else if (it.op == OP_CALL && it.c == 0) {
        feedback_->update(site.result_count, static_cast<int>(thread_->top.p - first));
    }
}

void Observer::note_value(Site& site, int register_number, const TValue* value) {
    const auto known = std::ranges::find(site.operands, register_number, &Seen::register_number);
    Seen& seen = known != site.operands.end() ? *known : site.operands.emplace_back();
    seen.register_number = register_number;
    const Type type = type_for(rawtt(value));
    feedback_->update(seen.types, seen.types | type);
    switch (type) {
    case Type::table:
        return feedback_->add(seen.identities, type, hvalue(value)->metatable, true);
    case Type::userdata:
        feedback_->add(seen.shapes, type, compiler_.host->shape_of(*uvalue(value)), false);
        return feedback_->add(seen.identities, type, uvalue(value)->metatable, true);
    case Type::lua_function:
        return feedback_->add(seen.identities, type, clLvalue(value)->p, true);
    case Type::short_string:
    case Type::c_closure:
    case Type::light_function:
        return feedback_->add(seen.identities, type, value->value_.p, type != Type::light_function);
    default:
        return;
    }
}

void Observer::note_operands(Site& site, const Registers& registers, const StackValue* base, int count) {
    for (int number = 0; number < std::min<int>(count, Registers().size()); ++number) {
        if (registers[static_cast<std::size_t>(number)]) {
            note_value(site, number, s2v(base + number));
        }
    }
}

void Observer::note_lookup(Site& site, Decoded instruction, const CallInfo* frame) {
    const LClosure* closure = closure_in(frame);
    const StackValue* base = frame->func.p + 1;
    const OpCode op = instruction.op;
    const int subject = instruction.reads_table() ? instruction.b : instruction.a;
    const int selector = instruction.reads_table() ? instruction.c : instruction.b;
    const TValue* table = s2v(base + subject);
    if (op == OP_GETTABUP || op == OP_SETTABUP) {
        table = closure->upvals[subject]->v.p;
        note_value(site, Seen::indexed_upvalue, table);
    }
    if (!ttistable(table)) {
        return;
    }
    TValue number;
    setivalue(&number, selector);
    const TValue* key = op == OP_GETI || op == OP_SETI ? &number
                        : op == OP_GETTABLE || op == OP_SETTABLE || (op == OP_SELF && !instruction.k)
                            ? s2v(base + selector)
                            : &closure->p->k[selector];
    const TValue* slot = luaH_get(hvalue(table), key);
    feedback_->update(isempty(slot) ? site.was_absent : site.was_present, true);
    if (!isempty(slot) && ttisshrstring(key)) {
        const NodeHint now{hvalue(table)->lsizenode,
                           static_cast<int>(reinterpret_cast<const Node*>(slot) - hvalue(table)->node)};
        feedback_->update(site.node, site.node.index == NodeHint::unknown || site.node == now
                                         ? now
                                         : NodeHint{0, NodeHint::varies});
    }
}

void Observer::note(const Call& call, int pc) {
    const Proto& function = *call.context->function;
    const Decoded it(function.code[pc]);
    const StackValue* base = call.frame->func.p + 1;
    Site& site = call.context->sites[static_cast<std::size_t>(pc)];
    feedback_->update(site.has_run, true);
    site.runs += is_from_start_ ? 1 : 0;
    if (it.op != OP_MOVE && it.op != OP_CLOSURE && it.op != OP_CONCAT) {
        note_operands(site, registers_read(function, pc), base,
                      isIT(function.code[pc]) ? static_cast<int>(thread_->top.p - base)
                                              : function.maxstacksize);
    }
    if (it.reads_table() || it.writes_table()) {
        note_lookup(site, it, call.frame);
    }
    if (it.op == OP_SETUPVAL) {
        compiler_.note_assigned(closure_in(call.frame)->upvals[it.b]);
    }
    feedback_->update(call.context->makes_closure, call.context->makes_closure || it.op == OP_CLOSURE);
}

void Observer::observe(lua_State* L, const Instruction* pc) noexcept {
    Observer* self = innermost_observer;
    while (self != nullptr && self->thread_ != L) {
        self = self->outer_;
    }
    // A coroutine inherits the bit from the thread that makes it.
    if (self == nullptr || self->instructions_left_-- <= 0) {
        set_observer_bit(L, false);
        return;
    }
    try {
        const Proto* function = closure_in(L->ci)->p;
        if (Call* call = self->find_call(L->ci, function)) {
            if (call->pc >= 0) {
                self->note_results(*call);
            }
            call->pc = static_cast<int>(pc - function->code);
            self->note(*call, call->pc);
            // The interpreter goes from there to the loop's first call without a report.
            if (const Decoded it(*pc); it.op == OP_TFORPREP) {
                call->pc += 1 + it.bx;
                self->note(*call, call->pc);
            }
        }
    } catch (const std::bad_alloc&) {
        self->stop();
    }
}

} // namespace uthunk::jit::compiler
