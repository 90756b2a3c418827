#include "jit/compiler/runtime/frames.hpp"

#include "jit/compiler/candidate.hpp"
#include "jit/compiler/compiler.hpp"

#include <algorithm>
#include <ranges>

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

void report_exit(const Activation& activation) {
    Exit& exit = exit_of(activation);
    ++exit.count;
    if (activation.unit->candidate != nullptr) {
        activation.unit->candidate->note_exit(exit);
    }
}

void note_result_count(const Activation& activation, int count) {
    const Frame& frame = snapshot_of(activation).frames.back();
    activation.unit->feedback->note_result_count(frame.context->sites[static_cast<std::size_t>(frame.pc)],
                                                 count);
}

int return_all_values(lua_State* L, int /*status*/, lua_KContext /*context*/) {
    return lua_gettop(L);
}

int top_of(const Frame& frame) {
    return frame.open_top >= 0 ? frame.open_top : end_of(frame);
}

int extent_of(const LuaStack& stack) {
    int size = static_cast<int>(stack.slots.size());
    for (const Frame& frame : stack.frames) {
        size = std::max(
            {size, end_of(frame), frame.open_top, frame.forwarded_results ? frame.origin + LUA_MINSTACK : 0});
    }
    return size;
}

TValue value_at_exit(const Activation& activation, const Value& value) {
    TValue result;
    result.value_.i = word_at_exit(activation, value.payload);
    result.tt_ = static_cast<lu_byte>(word_at_exit(activation, value.tag));
    return result;
}

std::ptrdiff_t show_frames(lua_State* L, const Activation& activation) {
    const LuaStack& snapshot = snapshot_of(activation);
    const bool is_framed = activation.unit->is_framed();
    // Nothing may come between a real frame and the copies of those that are inlined into it.
    if (is_framed && L->ci != frame_of(activation)) {
        return 0;
    }
    luaD_checkstack(L, extent_of(snapshot) + 2 + LUA_MINSTACK);
    reserve_call_records(L, 2 * snapshot.frames.size() + 2);
    if (activation.unit->has_c_frame) {
        setfvalue(s2v(L->top.p), activation.unit->compiler.error_handler); // any C function without a name
        push_c_frame(L, L->top.p);
    }
    StkId start = L->top.p;
    const int real_end = is_framed ? end_of(snapshot.frames.front()) : 0;
    if (is_framed) {
        write_slots(activation, real_end);
    }
    for (int slot = 0; const Value& value : snapshot.slots) {
        const TValue real = slot < real_end   ? *s2v(L->ci->func.p + slot)
                            : value.is_real() ? value_at_exit(activation, value)
                                              : TValue{{}, LUA_VNIL};
        setobj2s(L, start + slot++, &real);
    }
    const bool is_in_host = exit_of(activation).kind == Exit::Kind::host_call;
    for (const Frame& frame : snapshot.frames | std::views::drop(is_framed ? 1 : 0)) {
        for_each_record(frame, is_in_host || &frame != &snapshot.frames.back(),
                        [&](const CallRecord& it) { push_record(L, it, start); });
    }
    L->top.p = start + top_of(snapshot.frames.back());
    if (is_in_host) {
        const Frame& caller = snapshot.frames.back();
        push_c_frame(L, start + caller.base() + Decoded(caller.context->function->code[caller.pc]).a);
    }
    return savestack(L, start);
}

void write_slots(const Activation& activation, int end) {
    StkId slot = frame_of(activation)->func.p;
    for (const Value& value : snapshot_of(activation).slots | std::views::take(end)) {
        if (!value.types.empty()) {
            const TValue real = value.is_real() ? value_at_exit(activation, value) : TValue{{}, LUA_VNIL};
            setobj2s(activation.thread, slot, &real);
        }
        ++slot;
    }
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
void finish_fresh_frames(lua_State* L, const LuaStack& snapshot) {
    for (const Frame& frame : snapshot.frames | std::views::drop(1) | std::views::reverse) {
        if (!frame.is_fresh) {
            continue;
        }
        luaE_incCstack(L);
        luaV_execute(L, L->ci);
        --L->nCcalls;
        if (frame.forwarded_results) {
            luaD_poscall(L, L->ci, lua_gettop(L));
        }
        luaV_finishOp(L);
    }
}

} // namespace uthunk::jit::compiler
