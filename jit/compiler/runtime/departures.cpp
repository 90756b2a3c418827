#include "jit/compiler/runtime/departures.hpp"

#include "jit/compiler/candidate.hpp"
#include "jit/compiler/compiler.hpp"
#include "jit/compiler/observer.hpp"
#include "jit/compiler/runtime/frames.hpp"
#include "jit/compiler/runtime/steps.hpp"
#include "jit/lua/internals.hpp"

#include <algorithm>
#include <optional>

namespace uthunk::jit::compiler {
namespace {

Activation* innermost_of(const global_State* global) {
    return static_cast<Activation*>(uthunk_compiler_in(global)->innermost);
}

// The compiled calls that are in the host, and whose frames belong beneath whatever Lua runs now.
class HiddenCalls {
public:
    explicit HiddenCalls(Activation* innermost) : innermost_(innermost), end_(innermost) {
        for (; end_ != nullptr && !end_->is_shown; end_ = end_->outer) {
            end_->is_shown = true;
        }
    }
    HiddenCalls(const HiddenCalls&) = delete;
    HiddenCalls& operator=(const HiddenCalls&) = delete;
    ~HiddenCalls() {
        for (Activation* call = innermost_; call != end_; call = call->outer) {
            call->is_shown = false;
        }
    }

    void show(lua_State* L) const { show_from(L, innermost_); }

private:
    void show_from(lua_State* L, const Activation* call) const {
        if (call != end_) {
            show_from(L, call->outer);
            show_frames(L, *call);
        }
    }

    Activation* innermost_;
    Activation* end_;
};

// Drops the frames above `frame`, and moves the values from `first` to the top down to `target`.
void keep_only_results(lua_State* L, CallInfo* frame, std::ptrdiff_t first, std::ptrdiff_t target) {
    StkId to = restorestack(L, target);
    for (StkId from = restorestack(L, first); from < L->top.p; ++from) {
        setobjs2s(L, to++, from);
    }
    L->top.p = to;
    L->ci = frame;
}

// One stay of a compiled call in Lua.
class Departure {
public:
    explicit Departure(Activation& activation)
        : activation_(activation), unit_(*activation.unit), L(unit_.compiler.thread), frame_(L->ci),
          closing_(savestack(L, L->tbclist.p)), hidden_(activation.outer) {
        activation.is_shown = true;
        // Lua keeps a few slots beyond the end of its stack for this.
        handler_ = savestack(L, L->top.p);
        setfvalue(s2v(L->top.p++), unit_.compiler.error_handler);
        base_ = savestack(L, L->top.p);
    }

    // Calls `action` with the frames in place. Returns whether the call is over, which it is if the action
    // has run the rest of it or has raised an error.
    template <class Action>
    bool run(Action action) {
        const int status = run_protected(L, base_, handler_, [&] {
            hidden_.show(L);
            start_ = show_frames(L, activation_);
            register_variables(L, activation_, start_);
            action();
        });
        lua_internals::resume_collector(L, std::exchange(next_step_, 0));
        if (status == LUA_OK && !activation_.has_left) {
            L->tbclist.p = restorestack(L, closing_);
            keep_only_results(L, frame_, savestack(L, L->top.p), handler_);
            activation_.is_shown = false;
            return false;
        }
        let_go();
        if (status == LUA_OK) {
            keep_only_results(L, frame_, start_, base_);
        }
        unit_.root->finish(activation_.call, status);
        if (activation_.kept != nullptr) {
            unit_.root->end(activation_.kept);
        }
        return true;
    }

    // The slots from `first_kept` to before `end_kept` have been written since the frames were made.
    void run_rest(int first_kept, int end_kept, Observer* observer = nullptr) {
        next_step_ = lua_internals::pause_collector(L);
        make_unmade(L, activation_, start_, first_kept, end_kept);
        lua_internals::resume_collector(L, std::exchange(next_step_, 0));
        if (observer != nullptr) {
            observer->resume(snapshot_of(activation_).frames);
        }
        let_go();
        finish_fresh_frames(L, snapshot_of(activation_));
        luaV_execute(L, L->ci);
    }

private:
    void let_go() {
        activation_.has_left = true;
        const Activation* running = activation_.outer;
        while (running != nullptr && (running->has_left || running->unit->is_framed())) {
            running = running->outer;
        }
        if (running == nullptr) {
            hub_of(L).must_stop = 0;
        }
    }

    Activation& activation_;
    Unit& unit_;
    lua_State* L; // NOLINT(readability-identifier-naming): Lua's macros name it
    CallInfo* frame_;
    std::ptrdiff_t closing_;
    HiddenCalls hidden_;
    std::ptrdiff_t handler_ = 0;
    std::ptrdiff_t base_ = 0;
    std::ptrdiff_t start_ = 0;
    std::ptrdiff_t next_step_ = 0;
};

} // namespace

void leave_for_interpreter(Activation* activation, Unit* unit) noexcept {
    lua_State* L = unit->compiler.thread;
    uthunk_compiler& hub = hub_of(L);
    if (!unit->must_end) {
        activation->kept = nullptr;
    }
    if (!unit->is_linked) {
        activation->outer = innermost_of(L->l_G);
        activation->unit = unit;
        activation->has_left = false;
        hub.innermost = activation;
        L->nCcalls += unit->c_calls();
    }
    const Exit& exit = exit_of(*activation);
    {
        std::optional<Observer> observer;
        if (unit->candidate != nullptr && unit->candidate->would_learn_from(exit)) {
            observer.emplace(unit->compiler, unit->feedback);
        }
        Departure departure(*activation);
        departure.run([&] { departure.run_rest(0, 0, observer ? &*observer : nullptr); });
    }
    report_exit(*activation);
    if (!unit->is_linked) {
        L->nCcalls -= unit->c_calls();
        hub.innermost = activation->outer;
    }
}

bool run_step(Activation* activation) noexcept {
    Unit& unit = *activation->unit;
    lua_State* L = unit.compiler.thread;
    const Exit& exit = exit_of(*activation);
    const Frame& frame = snapshot_of(*activation).frames.back();
    if (!unit.must_end) {
        activation->kept = nullptr;
    }
    bool has_other_count = false;
    Departure departure(*activation);
    const bool is_over = departure.run([&] {
        const Decoded it(*L->ci->u.l.savedpc);
        StepResults results;
        if (exit.kind == Exit::Kind::collection) {
            luaC_step(L);
        } else {
            results = run_instruction(L);
            has_other_count = !it.compares() && results.count != exit.results;
        }
        if (has_other_count) {
            note_result_count(*activation, results.count);
        }
        if (has_other_count || hub_of(L).must_stop != 0 || L->hookmask != 0) {
            const int first = frame.base() + results.first;
            return departure.run_rest(first, first + results.written);
        }
        results.holds ? setbtvalue(activation->values.data()) : setbfvalue(activation->values.data());
        for (int index = 0; index < results.count; ++index) {
            setobj(L, &activation->values.at(static_cast<std::size_t>(index)),
                   s2v(L->ci->func.p + 1 + results.first + index));
        }
    });
    if (has_other_count) {
        report_exit(*activation);
    }
    return !is_over;
}

void end_call(Activation* activation) noexcept {
    Unit& unit = *activation->unit;
    lua_State* L = unit.compiler.thread;
    activation->is_shown = activation->has_left = true;
    if (unit.must_end && activation->kept != nullptr) {
        unit.root->end(activation->kept);
    }
    luaC_checkGC(L);
}

int call_above_frames(lua_State* L, int arguments, int results, std::ptrdiff_t handler) {
    if (L != L->l_G->mainthread || innermost_of(L->l_G)->is_shown) {
        return -1;
    }
    CallInfo* frame = L->ci;
    const std::ptrdiff_t function = savestack(L, L->top.p - arguments - 1);
    const HiddenCalls hidden(innermost_of(L->l_G));
    return run_protected(L, function, handler, [&] {
        hidden.show(L);
        luaD_checkstack(L, arguments + 1 + std::max(results, 0));
        const std::ptrdiff_t copy = savestack(L, L->top.p);
        for (int index = 0; index <= arguments; ++index) {
            setobjs2s(L, L->top.p++, restorestack(L, function) + index);
        }
        luaD_callnoyield(L, restorestack(L, copy), results);
        keep_only_results(L, frame, copy, function);
    });
}

void mark_running(global_State* global, void (*mark)(global_State*, GCObject*)) {
    const auto mark_if_white = [&](const void* object) {
        if (is_dying(object)) {
            mark(global, static_cast<GCObject*>(const_cast<void*>(object)));
        }
    };
    for (const Activation* call = innermost_of(global); call != nullptr; call = call->outer) {
        if (call->has_left) {
            continue;
        }
        // The code may yet name any of these.
        std::ranges::for_each(call->unit->objects, mark_if_white);
        call->unit->snapshots[exit_of(*call).snapshot].for_each_value([&](const Value& value) {
            if (const TValue held = value.is_real() ? value_at_exit(*call, value) : TValue{};
                iscollectable(&held)) {
                mark_if_white(gcvalue(&held));
            }
        });
    }
}

} // namespace uthunk::jit::compiler
