#include "jit/lua/inline_listener.hpp"

#include "jit/engine/listeners.hpp"
#include "jit/lua/values.hpp"

#include <algorithm>

namespace uthunk::jit {
namespace {

using namespace x86::regs;
using hooks::HookCall;
using hooks::Phase;
namespace tag = lua_layout::tag;

struct Operand {
    const plan::Field* field;
    plan::Place place;
};

std::vector<Operand> operands_of(const plan::Function& function, Phase phase, const LuaCallback& callback) {
    std::vector<Operand> operands;
    callback.for_each_operand(function, phase, [&](const plan::Field& field, plan::Place place) {
        operands.push_back({&field, place});
    });
    return operands;
}

// Builds the call above the top of Lua's stack, so that until the top moves, `run` can still take over.
// rbx holds the lua_State, rbp the proxy and r11 the old top.
class InlineLuaCall {
public:
    InlineLuaCall(const ListenerSite& site, const LuaCallback& callback)
        : a(site.a), listener_(site.listener), callback_(callback), world_(*callback.world),
          values_(a, world_), call_(site.call),
          operands_(operands_of(*site.hook.function, listener_.phase, callback)),
          has_proxy_(listener_.phase != Phase::watch) {}

    void emit(bool verifies, Label through_run) {
        const int arguments = 1 + (has_proxy_ ? 1 : 0) + static_cast<int>(operands_.size());
        a.load(rbx, Symbol(world_.main_thread, "the mod's lua_State"));
        a.mov(r11, at(rbx, lua_layout::state_top));
        a.mov(rax, at(rbx, lua_layout::state_call));
        a.lea(r9, slot_at(r11, 2 + arguments));
        a.cmp(r9, at(rax, lua_layout::call_limit));
        a.ja(through_run);
        write_arguments(through_run);
        a.mov(at(rbx, lua_layout::state_top), r9);
        if (verifies) {
            a.call_function(Symbol(callback_.verify, "compare with the generic path"),
                            {Symbol(&listener_, "the listener"), Argument::address_of(call_)});
        }

        a.note("run it, protected");
        const int results = result_count(listener_.phase);
        a.call_function(Symbol(world_.helpers->protected_call, "lua_pcallk"),
                        {rbx, arguments, results, -(arguments + 2), 0, 0});
        pop_results(results);
        if (has_proxy_) {
            a.note("args expires");
            a.inc(at(rbp, offsetof(ViewRef, own_stamp), 4));
        }
    }

private:
    void write_arguments(Label through_run) {
        const lua_layout::Value handler{reinterpret_cast<const void*>(world_.helpers->trace_error),
                                        tag::light_function};
        values_.write_constant(handler, "the error handler", slot_at(r11, 0));
        values_.write_constant(callback_.function, "the Lua function", slot_at(r11, 1));
        a.note("self: its interned reference");
        plan::Type self;
        self.kind = plan::Kind::object;
        values_.write_scalar(self, at(call_, offsetof(HookCall, self)), slot_at(r11, 2), through_run);
        int slot = has_proxy_ ? 4 : 3;
        for (const auto& [field, place] : operands_) {
            a.note("{} {}", field->type.name, field->name);
            a.mov(r10, at(call_, place.pointer_offset));
            values_.write_scalar(field->type, at(r10, place.offset), slot_at(r11, slot++), through_run);
        }
        if (has_proxy_) {
            lend_proxy(a, callback_, rbp, Argument::address_of(call_), through_run);
            a.store(slot_at(r11, 3),
                    Argument::address_of(at(rbp, -lua_layout::userdata_payload(link::in_view))));
            a.mov(tag_of(slot_at(r11, 3)), tag::userdata);
        }
    }

    void pop_results(int results) {
        const Label popped = a.newLabel();
        const Label unusual =
            a.cold([&a = a, finish = callback_.finish, &listener = listener_, call = call_, popped] {
                a.mov(r10d, eax);
                a.call_function(Symbol(finish, "log the error, or apply the results"),
                                {Symbol(&listener, "the listener"), Argument::address_of(call), r10});
                a.jmp(popped);
            });
        a.test(eax, eax);
        a.jnz(unusual);
        a.mov(r11, at(rbx, lua_layout::state_top));
        if (listener_.phase == Phase::pre) {
            a.cmp(tag_of(slot_at(r11, -results)), tag::is_true);
            a.je(unusual);
        } else if (listener_.phase == Phase::post) {
            a.cmp(tag_of(slot_at(r11, -results)), tag::nil);
            a.jne(unusual);
        }
        a.sub(r11, (results + 1) * lua_layout::slot_size);
        a.mov(at(rbx, lua_layout::state_top), r11);
        a.bind(popped);
    }

    Emitter& a;
    hooks::Listener& listener_;
    const LuaCallback& callback_;
    const LuaWorld& world_;
    LuaValues values_;
    Mem call_;
    std::vector<Operand> operands_;
    bool has_proxy_;
};

} // namespace

void lend_proxy(Emitter& a, const LuaCallback& callback, const Gp& proxy, const Argument& call, Label taken) {
    a.note("args: the hook's proxy, unless an outer call has it or its stamps are used up");
    a.load(proxy, Symbol(&callback.proxy, "the proxy"));
    a.mov(proxy, at(proxy, 0));
    a.mov(eax, at(proxy, offsetof(ViewRef, own_stamp), 4));
    a.cmp(eax, at(proxy, offsetof(ViewRef, expected), 4));
    a.jle(taken);
    a.mov(at(proxy, offsetof(ViewRef, expected), 4), eax);
    a.store(at(proxy, offsetof(ViewRef, data)), call);
    if (callback.may_keep_args) {
        constexpr int payload = lua_layout::userdata_payload(link::in_view);
        a.note("the function may keep it, so the next call gets another");
        a.mov(rax, at(proxy, lua_layout::user_value(link::sibling) - payload));
        a.add(rax, payload);
        a.load(rcx, Symbol(&callback.proxy, "the proxy"));
        a.mov(at(rcx, 0), rax);
    }
}

void LuaCallback::emit(const ListenerSite& site) const {
    InlineLuaCall(site, *this).emit(site.hook.verifies, site.through_run);
}

bool LuaCallback::allocates(const plan::Function& hooked, Phase phase) const {
    return !std::ranges::all_of(operands_of(hooked, phase, *this), [](const Operand& operand) {
        return plan::is_scalar(operand.field->type.kind);
    });
}

} // namespace uthunk::jit
