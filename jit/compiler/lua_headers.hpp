#pragma once

// Lua's own structures and functions. The compiler serves only the Lua that uthunk is built with.

#include "jit/lua/layout.hpp"

#include <utility>

// Lua names this only for its own files, and its macros need it.
#define l_unlikely(condition) luai_unlikely(condition)

extern "C" {
#include <ldebug.h>
#include <ldo.h>
#include <lfunc.h>
#include <lgc.h>
#include <lopcodes.h>
#include <lstring.h>
#include <ltable.h>
#include <lvm.h>

#include "jit/lua/alarm.h"
#include "jit/lua/compiled.h"
#include "jit/lua/equality.h"
}

namespace uthunk::jit::compiler {

inline uthunk_compiler& hub_of(const lua_State* L) {
    return *uthunk_compiler_in(L->l_G);
}

// After a key has been added, which may be that of a metamethod.
inline void forget_absent_metamethods(Table* table) {
    table->flags &= static_cast<lu_byte>(~maskflags);
}

// The fields of an instruction, whatever its format.
struct Decoded {
    explicit Decoded(Instruction word)
        : op(GET_OPCODE(word)), a(GETARG_A(word)), b(getarg(word, POS_B, SIZE_B)),
          c(getarg(word, POS_C, SIZE_C)), k(getarg(word, POS_k, 1) != 0), bx(getarg(word, POS_Bx, SIZE_Bx)),
          ax(getarg(word, POS_Ax, SIZE_Ax)) {}

    [[nodiscard]] int signed_b() const { return b - OFFSET_sC; }
    [[nodiscard]] int signed_c() const { return c - OFFSET_sC; }
    [[nodiscard]] int signed_bx() const { return bx - OFFSET_sBx; }
    [[nodiscard]] int jump() const { return ax - OFFSET_sJ; }

    // Such an instruction is followed by one that calls its metamethod.
    [[nodiscard]] bool is_arithmetic() const { return op >= OP_ADDI && op <= OP_SHR; }
    [[nodiscard]] bool calls_operator() const { return op >= OP_MMBIN && op <= OP_MMBINK; }
    [[nodiscard]] bool compares() const { return op >= OP_EQ && op <= OP_GEI; }
    [[nodiscard]] bool reads_table() const {
        return (op >= OP_GETTABUP && op <= OP_GETFIELD) || op == OP_SELF;
    }
    [[nodiscard]] bool writes_table() const { return op >= OP_SETTABUP && op <= OP_SETFIELD; }
    [[nodiscard]] bool calls() const { return op == OP_CALL || op == OP_TAILCALL; }
    [[nodiscard]] bool closes() const { return op == OP_CLOSE || op == OP_RETURN; }

    OpCode op;
    int a;
    int b;
    int c;
    bool k;
    int bx;
    int ax;
};

// Runs `body` as lua_pcall runs a function, but without a frame. Lua's errors skip its destructors.
template <class Body>
int run_protected(lua_State* L, std::ptrdiff_t old_top, std::ptrdiff_t handler, Body body) {
    return luaD_pcall(L, [](lua_State*, void* it) { (*static_cast<Body*>(it))(); }, &body, old_top, handler);
}

// The same for a body that may allocate, while values are held where the collector does not look. Nothing is
// collected meanwhile. Returns false if it has raised an error.
template <class Body>
bool run_without_collector(lua_State* L, Body body) {
    global_State& global = *L->l_G;
    const std::ptrdiff_t top = savestack(L, L->top.p);
    CallInfo* frame = L->ci;
    const std::ptrdiff_t handler = std::exchange(L->errfunc, 0);
    const lu_byte had_no_emergency = std::exchange(global.gcstopem, 1);
    const int status =
        luaD_rawrunprotected(L, [](lua_State*, void* it) { (*static_cast<Body*>(it))(); }, &body);
    global.gcstopem = had_no_emergency;
    L->errfunc = handler;
    L->ci = frame;
    L->top.p = restorestack(L, top);
    return status == LUA_OK;
}

} // namespace uthunk::jit::compiler
