#include "jit/compiler/runtime/framed.hpp"

#include "jit/compiler/candidate.hpp"
#include "jit/compiler/compiler.hpp"
#include "jit/compiler/observer.hpp"
#include "jit/compiler/runtime/frames.hpp"
#include "jit/compiler/runtime/steps.hpp"
#include "jit/lua/internals.hpp"

#include <ranges>

namespace uthunk::jit::compiler {
namespace {

// The interpreter takes no C stack for a call of a Lua function, so it makes those beyond this.
constexpr std::size_t most_nested_bytes = 96 << 10;
constexpr std::size_t bytes_around_code = 400;
// A loop that makes nothing real must still bring the next collection nearer, since it may be waiting for
// one.
constexpr std::ptrdiff_t debt_of_unmade_values = 512;

void make_unmade_or_raise(const Activation& activation) {
    lua_State* L = activation.thread;
    const std::ptrdiff_t next_step = lua_internals::pause_collector(L);
    const auto make = [](lua_State* thread, void* it) {
        const auto& call = *static_cast<const Activation*>(it);
        make_unmade(thread, call, savestack(thread, frame_of(call)->func.p), 0, 0);
    };
    const int status = luaD_rawrunprotected(L, make, const_cast<Activation*>(&activation));
    lua_internals::resume_collector(L, next_step);
    if (status != LUA_OK) {
        luaD_throw(L, status);
    }
}

void restore_frames(const Activation& activation) {
    lua_State* L = activation.thread;
    const LuaStack& snapshot = snapshot_of(activation);
    const Frame& real = snapshot.frames.front();
    const int real_end = frame_end_of(*real.context->function);
    write_slots(activation, real_end);
    CallInfo* frame = frame_of(activation);
    frame->u.l.savedpc = real.context->function->code + real.pc + 1;
    if (const int extent = extent_of(snapshot); extent > real_end) {
        luaD_checkstack(L, extent - real_end + 1);
        write_slots(activation, extent);
    }
    frame->u.l.savedpc -= snapshot.frames.size() == 1 ? 1 : 0;
    L->top.p = frame->func.p + top_of(snapshot.frames.back());
    for (const Frame& inlined : snapshot.frames | std::views::drop(1)) {
        for_each_record(inlined, &inlined != &snapshot.frames.back(),
                        [&](const CallRecord& it) { push_record(L, it, frame->func.p); });
    }
    if (!snapshot.unmade.empty()) {
        make_unmade_or_raise(activation);
    }
}

void learn_from_exit(const Activation& activation) noexcept {
    const Unit& unit = *activation.unit;
    const bool teaches = unit.candidate != nullptr && unit.candidate->would_learn_from(exit_of(activation));
    report_exit(activation);
    if (teaches && unit.candidate != nullptr) {
        try {
            Observer::follow(unit.compiler, unit.feedback, activation.thread, snapshot_of(activation).frames);
        } catch (const std::bad_alloc&) {
            return; // the next exit will try again
        }
    }
}

// As the interpreter makes it, which does not count it as a C call.
void run_call(lua_State* L, StkId function, int wanted_results) {
    CallInfo* callee = luaD_precall(L, function, wanted_results);
    if (callee == nullptr) {
        return;
    }
    callee->callstatus = CIST_FRESH;
    const FramedCode code = uthunk_heat_of(clLvalue(s2v(callee->func.p))->p)->code;
    if (code == nullptr || L->hookmask != 0 || L->l_G->GCdebt > 0) {
        luaV_execute(L, callee);
    } else if (!run_in_frame(L, callee, code)) {
        // Or the code would be entered again, after an exit at its start.
        ++uthunk_heat_of(clLvalue(s2v(L->ci->func.p))->p)->calls_left;
        luaV_execute(L, L->ci);
    }
}

// Returns its number of results. A comparison counts as having one.
[[gnu::noinline]] int run_other_instruction(Activation& activation) {
    const bool compares = Decoded(*activation.thread->ci->u.l.savedpc).compares();
    const StepResults results = run_instruction(activation.thread);
    activation.values.front().tt_ = results.holds ? LUA_VTRUE : LUA_VFALSE;
    return compares ? 1 : results.count;
}

[[gnu::cold]] bool give_up_after_step(Activation& activation, int results) {
    if (results != exit_of(activation).results) {
        note_result_count(activation, results);
        report_exit(activation);
    }
    finish_fresh_frames(activation.thread, snapshot_of(activation));
    return false;
}

} // namespace

FramedStep::FramedStep(const LuaStack& stack, int expected_results)
    : position(stack.frames.front().context->function->code + stack.frames.front().pc +
               (stack.frames.size() > 1 ? 1 : 0)),
      real_end(frame_end_of(*stack.frames.front().context->function)), top(top_of(stack.frames.back())),
      results(expected_results) {
    const Frame& last = stack.frames.back();
    for (const Frame& frame : stack.frames | std::views::drop(1)) {
        for_each_record(frame, &frame != &last, [&](const CallRecord& it) { inlined.push_back(it); });
    }
    if (const Decoded it(last.context->function->code[last.pc]); it.op == OP_CALL) {
        callee = last.base() + it.a;
        wanted_results = it.c - 1;
        top = it.b != 0 ? callee + it.b : top;
    }
}

void leave_frame(Activation* activation, Unit* unit) {
    uthunk_compiler& hub = hub_of(activation->thread);
    if (!unit->is_linked) {
        activation->outer = static_cast<Activation*>(hub.innermost);
        activation->unit = unit;
        activation->has_left = false;
        hub.innermost = activation;
    }
    activation->is_shown = true;
    restore_frames(*activation);
    activation->has_left = true;
    learn_from_exit(*activation);
    finish_fresh_frames(activation->thread, snapshot_of(*activation));
    hub.innermost = activation->outer;
}

bool run_step_in_frame(Activation* activation, const FramedStep* step) {
    lua_State* L = activation->thread;
    uthunk_compiler& hub = hub_of(L);
    CallInfo* frame = frame_of(*activation);
    activation->is_shown = activation->has_left = true;
    frame->u.l.savedpc = step->position;
    L->top.p = frame->func.p + step->top;
    for (const CallRecord& record : step->inlined) {
        push_record(L, record, frame->func.p);
    }
    const std::size_t nested = hub.nested_bytes;
    if (nested >= most_nested_bytes) {
        return give_up_after_step(*activation, step->results);
    }
    hub.nested_bytes = nested + activation->unit->frame_bytes + bytes_around_code;
    int results = 0;
    if (step->callee >= 0) {
        ++L->ci->u.l.savedpc;
        run_call(L, frame->func.p + step->callee, step->wanted_results);
        results = static_cast<int>(L->top.p - frame->func.p) - step->callee;
    } else {
        results = run_other_instruction(*activation);
    }
    hub.nested_bytes = nested;
    if (results != step->results || activation->unit->candidate == nullptr || L->hookmask != 0) {
        return give_up_after_step(*activation, results);
    }
    activation->is_shown = activation->has_left = false;
    L->ci = frame;
    L->top.p = frame->func.p + step->real_end;
    return true;
}

void collect_in_frame(Activation* activation) noexcept {
    lua_State* L = activation->thread;
    global_State& global = *L->l_G;
    const std::ptrdiff_t top = savestack(L, L->top.p);
    if (global.GCdebt <= 0) {
        global.GCdebt += debt_of_unmade_values;
        global.totalbytes -= debt_of_unmade_values;
    }
    // What the stack held before would keep garbage alive.
    write_slots(*activation, exit_of(*activation).results);
    L->top.p = L->ci->func.p + exit_of(*activation).results;
    activation->is_shown = true;
    luaC_checkGC(L);
    activation->is_shown = false;
    L->top.p = restorestack(L, top);
}

} // namespace uthunk::jit::compiler
