#include "jit/lua/internals.hpp"

extern "C" {
#include <lstate.h>

#include <lgc.h>
#include <lopcodes.h>
#include <ltable.h>

#include "jit/lua/alarm.h"
#include "jit/lua/compiled.h"
}

#include <algorithm>
#include <span>

namespace uthunk::jit::lua_internals {
namespace {

// Lua divides by a hundredth of its estimate.
constexpr std::ptrdiff_t least_estimate = 1 << 14;

bool captures(const Proto& inner, int local) {
    return std::ranges::any_of(std::span(inner.upvalues, static_cast<std::size_t>(inner.sizeupvalues)),
                               [&](const Upvaldesc& it) { return it.instack != 0 && it.idx == local; });
}

// A parameter keeps its register for the whole function. Calls, lists and loops work on copies in higher
// ones, and each arithmetic instruction is followed by one that names its operands for a metamethod.
bool hands_on(const Proto& function, Instruction instruction, int local) {
    const bool is_a = GETARG_A(instruction) == local;
    const bool is_b = getarg(instruction, POS_B, SIZE_B) == local;
    const bool is_c = getarg(instruction, POS_C, SIZE_C) == local;
    const bool is_stored = is_c && getarg(instruction, POS_k, 1) == 0;
    switch (GET_OPCODE(instruction)) {
    case OP_MOVE:
    case OP_SELF:
    case OP_TESTSET:
        return is_b;
    case OP_GETTABLE:
        return is_c;
    case OP_SETTABLE:
        return is_b || is_stored;
    case OP_SETTABUP:
    case OP_SETI:
    case OP_SETFIELD:
        return is_stored;
    case OP_MMBIN:
    case OP_EQ:
    case OP_LT:
    case OP_LE:
        return is_a || is_b;
    case OP_SETUPVAL:
    case OP_MMBINI:
    case OP_MMBINK:
    case OP_RETURN:
    case OP_RETURN1:
        return is_a;
    case OP_CLOSURE:
        return captures(*function.p[getarg(instruction, POS_Bx, SIZE_Bx)], local);
    default:
        return false;
    }
}

} // namespace

bool is_running(const lua_State* main_thread) {
    return main_thread->ci != &main_thread->base_ci ||
           uthunk_compiler_in(G(main_thread))->innermost != nullptr;
}

std::ptrdiff_t pause_collector(lua_State* state) {
    if (!gcrunning(G(state))) {
        return 0;
    }
    G(state)->gcstp |= GCSTPUSR;
    return std::max<std::ptrdiff_t>(G(state)->totalbytes, 1);
}

void resume_collector(lua_State* state, std::ptrdiff_t next_step) {
    if (global_State* global = G(state); next_step != 0) {
        global->gcstp &= static_cast<lu_byte>(~GCSTPUSR);
        global->GCdebt += global->totalbytes - next_step;
        global->totalbytes = next_step;
    }
}

void charge_collector(lua_State* state, std::ptrdiff_t bytes) {
    global_State* global = G(state);
    global->GCdebt += bytes;
    // The next cycle waits for a multiple of the estimate, which counts what finalizers have yet to free.
    if (bytes < 0) {
        global->GCestimate = static_cast<lu_mem>(
            std::max(static_cast<std::ptrdiff_t>(global->GCestimate) + bytes, least_estimate));
    }
}

Keys keys_of(const void* table) {
    const auto* lua_table = static_cast<const Table*>(table);
    Keys keys{.last_index = luaH_realasize(lua_table)};
    while (keys.last_index > 0 && isempty(&lua_table->array[keys.last_index - 1])) {
        --keys.last_index;
    }
    for (const Node& entry : std::span(lua_table->node, std::size_t{1} << lua_table->lsizenode)) {
        if (isempty(&entry.i_val)) {
            continue;
        }
        if (keyisinteger(&entry) && keyival(&entry) > 0) {
            keys.last_index = std::max(keys.last_index, keyival(&entry));
        } else {
            ++(novariant(keytt(&entry)) == LUA_TSTRING ? keys.strings : keys.others);
        }
    }
    return keys;
}

bool is_nil_written_out(lua_State* state) {
    const CallInfo* caller = state->ci->previous;
    if (!isLua(caller)) {
        return true;
    }
    const Proto& function = *clLvalue(s2v(caller->func.p))->p;
    const Instruction* store = caller->u.l.savedpc - 1;
    if (getarg(*store, POS_k, 1) != 0) {
        return true;
    }
    // A function with too many constants loads the nil into a register first.
    const int value = getarg(*store, POS_C, SIZE_C);
    return store != function.code && GET_OPCODE(store[-1]) == OP_LOADNIL &&
           GETARG_A(store[-1]) + getarg(store[-1], POS_B, SIZE_B) == value;
}

bool may_keep_parameter(lua_State* state, int index, int parameter) {
    if (lua_iscfunction(state, index) != 0) {
        return true;
    }
    const Proto& function = *static_cast<const LClosure*>(lua_topointer(state, index))->p;
    if (parameter >= function.numparams) {
        return function.is_vararg != 0;
    }
    return std::ranges::any_of(std::span(function.code, static_cast<std::size_t>(function.sizecode)),
                               [&](Instruction it) { return hands_on(function, it, parameter); });
}

} // namespace uthunk::jit::lua_internals
