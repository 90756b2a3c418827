#include "jit/compiler/observer.hpp"

#include "jit/compiler/compiler.hpp"
#include "jit/compiler/policy.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

// Of one call. What lies beyond is observed when compiled code first exits there.
constexpr int most_observed = 4000;
// In a row that teach nothing. A frame is then left alone, since it is probably in a loop.
constexpr int most_known = 300;
constexpr int most_known_if_eager = 20;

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

Observer::Observer(Compiler& compiler, std::shared_ptr<Feedback> feedback, lua_State* thread)
    : thread_(thread), compiler_(compiler), feedback_(std::move(feedback)), instructions_left_(most_observed),
      last_news_(most_observed) {
    calls_.reserve(Feedback::deepest_call + 1);
}

Observer::Observer(Compiler& compiler, std::shared_ptr<Feedback> feedback)
    : Observer(compiler, std::move(feedback), compiler.thread) {
    outer_ = std::exchange(innermost_observer, this);
    had_bit_ = (thread_->hookmask & uthunk_observer_bit) != 0;
    set_observer_bit(thread_, true);
}

Observer::~Observer() {
    if (innermost_observer == this) {
        innermost_observer = outer_;
        set_observer_bit(thread_, had_bit_);
    }
}

void Observer::follow(Compiler& compiler, std::shared_ptr<Feedback> feedback, lua_State* thread,
                      const std::vector<Frame>& frames) {
    compiler.frame_observer.reset(new Observer(compiler, std::move(feedback), thread));
    compiler.frame_observer->resume(frames);
    set_observer_bit(thread, true);
}

// A C function that only passes a call on does not count.
const CallInfo* Observer::caller_of(const CallInfo* frame) const {
    const CallInfo* caller = frame->previous;
    const TValue* function = s2v(caller->func.p);
    const auto forwards = [&](const auto& host) { return host->may_forward(*clCvalue(function)); };
    return ttisCclosure(function) && std::ranges::any_of(compiler_.hosts, forwards) ? caller->previous
                                                                                    : caller;
}

void Observer::resume(const std::vector<Frame>& frames) noexcept {
    is_from_start_ = feedback_->entry_pc.has_value();
    calls_.resize(frames.size(), {nullptr, nullptr});
    const CallInfo* frame = thread_->ci;
    for (std::size_t index = frames.size(); index-- > 0; frame = frame->previous) {
        calls_[index] = {frame, frames[index].context, frame == thread_->ci ? -1 : frames[index].pc};
        frame = frames[index].forwarded_results ? frame->previous : frame;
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

void Observer::stop_all(Compiler& compiler, const Feedback* feedback) {
    if (compiler.frame_observer && compiler.frame_observer->feedback_.get() == feedback) {
        compiler.frame_observer->stop();
    }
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
    const auto caller = own != calls_.end() ? own : std::ranges::find(calls_, caller_of(frame), &Call::frame);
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
        feedback_->note_result_count(site, std::max(static_cast<int>(thread_->top.p - first), 0));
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
        for (const auto& host : compiler_.hosts) {
            feedback_->add(seen.shapes.at(host->number), type, host->shape_of(*uvalue(value)), false);
        }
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

void Observer::note_entry(const CallInfo* frame) {
    std::vector<Types>& all = feedback_->entry_types;
    Context& root = feedback_->root();
    const Registers& live = root.analysis().live[static_cast<std::size_t>(feedback_->entry_pc.value_or(0))];
    all.resize(root.function->maxstacksize);
    for (std::size_t number = 0; number < all.size(); ++number) {
        if (live[number]) {
            feedback_->update(all[number], all[number] | type_for(rawtt(s2v(frame->func.p + 1 + number))));
        }
    }
    feedback_->add(feedback_->closures, Type::lua_function, closure_in(frame), true);
}

// What matters only to code that runs in a frame.
void Observer::note_in_frame(const Call& call, int pc) {
    Context& context = *call.context;
    const Decoded it(context.function->code[pc]);
    if (context.caller != nullptr) {
        const auto is_unset = [&](int slot) { return l_isfalse(s2v(call.frame->func.p + slot)); };
        const bool closes = it.op == OP_TBC || (it.op == OP_TFORPREP && !is_unset(it.a + 4));
        return feedback_->update(context.needs_own_frame, context.needs_own_frame || closes);
    }
    if (pc == feedback_->entry_pc) {
        note_entry(call.frame);
    }
    if (it.op == OP_VARARG) {
        std::uint32_t& counts = context.sites[static_cast<std::size_t>(pc)].extra_counts;
        feedback_->update(counts, counts | 1U << std::min(call.frame->u.l.nextraargs, 31));
    }
    if (it.op >= OP_TAILCALL && it.op <= OP_RETURN1) {
        stop();
    }
}

void Observer::note(const Call& call, int pc) {
    const Proto& function = *call.context->function;
    const Decoded it(function.code[pc]);
    const StackValue* base = call.frame->func.p + 1;
    Site& site = call.context->sites[static_cast<std::size_t>(pc)];
    feedback_->update(site.has_run, true);
    site.runs += is_from_start_ ? 1 : 0;
    if (it.op != OP_MOVE && it.op != OP_CLOSURE) {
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
    feedback_->update(call.context->needs_own_frame, call.context->needs_own_frame || it.op == OP_CLOSURE);
    if (feedback_->entry_pc) {
        note_in_frame(call, pc);
    }
}

Observer* Observer::listener_of(lua_State* L) {
    Observer* observer = innermost_observer;
    while (observer != nullptr && observer->thread_ != L) {
        observer = observer->outer_;
    }
    if (observer == nullptr || observer->instructions_left_ <= 0) {
        observer = static_cast<Compiler*>(hub_of(L).context)->frame_observer.get();
    }
    return observer != nullptr && observer->thread_ == L && observer->instructions_left_ > 0 ? observer
                                                                                             : nullptr;
}

void Observer::observe(lua_State* L, const Instruction* pc) noexcept {
    Observer* self = listener_of(L);
    // A coroutine inherits the bit from the thread that makes it.
    if (self == nullptr) {
        return set_observer_bit(L, false);
    }
    --self->instructions_left_;
    const std::uint32_t version = self->feedback_->version;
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
    if (self->feedback_->version != version) {
        self->last_news_ = self->instructions_left_;
        self->compiler_.note_new_objects();
    } else if (self->feedback_->entry_pc &&
               self->last_news_ - self->instructions_left_ >
                   (policy() == Policy::eager ? most_known_if_eager : most_known)) {
        self->stop();
    }
}

} // namespace uthunk::jit::compiler
