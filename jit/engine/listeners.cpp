#include "jit/engine/listeners.hpp"

#include "jit/engine/inline_body.hpp"
#include "jit/engine/liveness.hpp"

namespace uthunk::jit {
namespace {

using namespace x86::regs;
using hooks::Filter;
using hooks::Listener;
using hooks::ListenerProgress;

void emit_filter(Emitter& a, const engine::Layout& layout, Listener& listener, Label unwanted) {
    const Filter& filter = listener.filter;
    if (filter.object.object != nullptr) {
        a.note("only one object");
        a.load(rax, Symbol(filter.object.object, "the object"));
        a.cmp(a.argument(0), rax);
        a.jne(unwanted);
        guard_exists(a, layout, filter.object, rax, unwanted);
    }
    if (filter.type.depth != 0) {
        a.note("only a {}", filter.type.name);
        a.mov(rax, at(a.argument(0), layout.object.type));
        guard_class(a, layout, filter.type, rax, r11, unwanted);
        guard_exists(a, layout, filter.type.handle, rax, unwanted);
    }
    if (filter.every != 1) {
        a.note("only one call in {}", filter.every);
        a.load(rax, Symbol(&listener.progress->countdown, "the countdown"));
        a.dec(at(rax, 0, 4));
        a.jnz(unwanted);
        a.mov(at(rax, 0, 4), filter.every);
    }
}

} // namespace

void emit_filters(Emitter& a, const HookPlan& hook) {
    a.xor_(r10d, r10d);
    std::uint32_t bit = 1;
    for (Listener* listener : hook.listeners) {
        if (!listener->filter.passes_all()) {
            const Label unwanted = a.newLabel();
            emit_filter(a, *hook.layout, *listener, unwanted);
            a.or_(r10d, bit);
            a.bind(unwanted);
        }
        bit <<= 1U;
    }
}

void emit_listener(Emitter& a, const HookPlan& hook, Listener& listener, const Mem& call) {
    const Label done = a.newLabel();
    a.load(rax, Symbol(listener.progress, "the listener's counters"));
    a.cmp(at(rax, offsetof(ListenerProgress, removed), 1), 0);
    a.jne(done);
    a.inc(at(rax, offsetof(ListenerProgress, calls)));
    const Label ran = a.newLabel();
    if (listener.before != nullptr) {
        a.call_function(Symbol(listener.before, "the profiler"), {});
    }
    if (listener.has_attempt) {
        const Label otherwise = a.newLabel();
        a.note("its compiled code, if it has any");
        a.load(r10, Symbol(&listener, "the listener"));
        a.mov(r11, at(r10, reinterpret_cast<std::byte*>(&listener.attempt) -
                               reinterpret_cast<std::byte*>(&listener)));
        a.test(r11, r11);
        a.jz(otherwise);
        a.call_function(r11, {r10, Argument::address_of(call)});
        a.test(al, al);
        a.jnz(ran);
        a.bind(otherwise);
    }
    const auto run = [&a, &listener, call] {
        a.call_function(Symbol(listener.run, "the listener's generic path"),
                        {Symbol(&listener, "the listener"), Argument::address_of(call)});
    };
    if (listener.inline_body != nullptr) {
        const Label through_run = a.cold([&a, &listener, run, ran] {
            a.load(rax, Symbol(listener.progress, "the listener's counters"));
            a.inc(at(rax, offsetof(ListenerProgress, guard_exits)));
            run();
            a.jmp(ran);
        });
        listener.inline_body->emit({a, hook, listener, call, through_run});
    } else if (listener.direct.function != nullptr) {
        a.call_function(Symbol(listener.direct.function, "the C++ callback"),
                        {Symbol(listener.direct.data, "its binding"), Argument::address_of(call)});
    } else {
        run();
    }
    a.bind(ran);
    if (listener.after != nullptr) {
        a.call_function(Symbol(listener.after, "the profiler"), {Symbol(&listener, "the listener")});
    }
    a.bind(done);
}

} // namespace uthunk::jit
