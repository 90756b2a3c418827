#include "jit/compiler/runtime/frames.hpp"

#include "jit/compiler/compiler.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

std::int64_t word_at_exit(const Activation& activation, Ref ref) {
    const auto [kind, number] = activation.unit->locations[number_of(ref)];
    if (kind == Location::Kind::in_frame) {
        return lua_layout::read<std::int64_t>(&activation, number);
    }
    return number + (kind == Location::Kind::constant ? 0 : reinterpret_cast<std::int64_t>(&activation));
}

int end_of(const Frame& frame) {
    return frame.base() + frame.context->function->maxstacksize;
}

void reserve_call_records(lua_State* L, std::size_t count) {
    for (const CallInfo* spare = L->ci->next; spare != nullptr && count > 0; spare = spare->next) {
        --count;
    }
    for (; count > 0; --count) {
        luaE_extendCI(L, 1);
    }
}

void push_c_frame(lua_State* L, StkId function) {
    CallInfo* call = L->ci->next;
    call->func.p = function;
    call->top.p = function + 1 + LUA_MINSTACK;
    call->nresults = 0;
    call->callstatus = CIST_C;
    L->ci = call;
    L->top.p = function + 1;
}

void push_lua_frame(lua_State* L, const Frame& frame, StkId start, bool has_begun_instruction) {
    const Proto& function = *frame.context->function;
    CallInfo* call = L->ci->next;
    call->func.p = start + frame.function;
    call->top.p = start + end_of(frame);
    call->u.l.savedpc = function.code + frame.pc + (has_begun_instruction ? 1 : 0);
    call->u.l.nextraargs = frame.extra_arguments;
    call->nresults = static_cast<short>(frame.wanted_results);
    call->callstatus = (frame.is_fresh ? CIST_FRESH : 0) | (frame.is_tail_call ? CIST_TAIL : 0);
    // A return that is closing its variables keeps the number of its values here.
    if (const Decoded it(function.code[frame.pc]); it.op == OP_RETURN) {
        call->u2.nres = it.b != 0 ? it.b - 1 : frame.open_top - frame.base() - it.a;
    }
    L->ci = call;
    call->u.l.trap = L->hookmask != 0 ? 1 : 0;
    L->top.p = frame.open_top >= 0 ? start + frame.open_top : call->top.p;
}

// Pushes it. The values that it holds have been pushed from `made` on.
void push_made(lua_State* L, const Activation& activation, const Unmade& object, std::ptrdiff_t made) {
    const auto value_of = [&](const Value& value) {
        return value.unmade == Value::real ? value_at_exit(activation, value)
                                           : *s2v(restorestack(L, made) + value.unmade);
    };
    luaD_checkstack(L, static_cast<int>(object.fields.size()) + 1);
    StkId own = L->top.p;
    if (object.recipe != nullptr) {
        setfvalue(s2v(L->top.p++), object.recipe->make);
        for (const Unmade::Field& operand : object.fields) {
            const TValue value = value_of(operand.value);
            setobj2s(L, L->top.p++, &value);
        }
        return luaD_callnoyield(L, own, 1);
    }
    Table* table = luaH_new(L);
    sethvalue2s(L, L->top.p++, table);
    if (object.array_size != 0 || object.hash_size != 0) {
        luaH_resize(L, table, object.array_size, object.hash_size);
    }
    for (const Unmade::Field& field : object.fields) {
        const TValue key = value_of(field.key);
        TValue value = value_of(field.value);
        luaH_set(L, table, &key, &value);
        forget_absent_metamethods(table);
        luaC_barrierback(L, obj2gco(table), &value);
    }
    if (const TValue metatable = value_of(object.metatable); ttistable(&metatable)) {
        table->metatable = hvalue(&metatable);
        luaC_objbarrier(L, table, table->metatable);
    }
}

} // namespace

TValue value_at_exit(const Activation& activation, const Value& value) {
    TValue result;
    result.value_.i = word_at_exit(activation, value.payload);
    result.tt_ = static_cast<lu_byte>(word_at_exit(activation, value.tag));
    return result;
}

std::ptrdiff_t show_frames(lua_State* L, const Activation& activation) {
    const LuaStack& snapshot = snapshot_of(activation);
    int size = static_cast<int>(snapshot.slots.size());
    for (const Frame& frame : snapshot.frames) {
        size = std::max({size, end_of(frame), frame.open_top});
    }
    luaD_checkstack(L, size + 2 + LUA_MINSTACK);
    reserve_call_records(L, snapshot.frames.size() + 2);
    if (activation.unit->has_c_frame) {
        setfvalue(s2v(L->top.p), activation.unit->compiler.error_handler); // any C function without a name
        push_c_frame(L, L->top.p);
    }
    StkId start = L->top.p;
    for (StkId slot = start; const Value& value : snapshot.slots) {
        const TValue real = value.is_real() ? value_at_exit(activation, value) : TValue{{}, LUA_VNIL};
        setobj2s(L, slot++, &real);
    }
    const bool is_in_host = exit_of(activation).kind == Exit::Kind::host_call;
    for (const Frame& frame : snapshot.frames) {
        push_lua_frame(L, frame, start, is_in_host || &frame != &snapshot.frames.back());
    }
    if (is_in_host) {
        push_c_frame(L, start + snapshot.slots.size() - 1);
    }
    return savestack(L, start);
}

void register_variables(lua_State* L, const Activation& activation, std::ptrdiff_t start) {
    for (const ToClose& variable : snapshot_of(activation).to_close) {
        // As luaF_newtbcupval, which would look for the metamethod again.
        StkId slot = restorestack(L, start) + variable.slot;
        while (slot - L->tbclist.p > USHRT_MAX) {
            L->tbclist.p += USHRT_MAX;
            L->tbclist.p->tbclist.delta = 0;
        }
        slot->tbclist.delta = static_cast<unsigned short>(slot - L->tbclist.p);
        L->tbclist.p = slot;
    }
}

void make_unmade(lua_State* L, const Activation& activation, std::ptrdiff_t start, int first_kept,
                 int end_kept) {
    const LuaStack& snapshot = snapshot_of(activation);
    if (snapshot.unmade.empty()) {
        return;
    }
    const std::ptrdiff_t top = savestack(L, L->top.p);
    L->top.p = std::max(L->top.p, L->ci->top.p);
    const std::ptrdiff_t made = savestack(L, L->top.p);
    for (const Unmade& object : snapshot.unmade) {
        push_made(L, activation, object, made);
    }
    for (int slot = 0; const Value& value : snapshot.slots) {
        if (value.unmade != Value::real && (slot < first_kept || slot >= end_kept)) {
            setobjs2s(L, restorestack(L, start) + slot, restorestack(L, made) + value.unmade);
        }
        ++slot;
    }
    L->top.p = restorestack(L, top);
}

// A metamethod's frame ends its run of the interpreter. Its caller then goes on as after a yield.
void run_frames(lua_State* L, std::ptrdiff_t fresh) {
    luaV_execute(L, L->ci);
    for (auto left = fresh - 1; left > 0; --left) {
        luaV_finishOp(L);
        luaV_execute(L, L->ci);
    }
}

} // namespace uthunk::jit::compiler
