#include "jit/compiler/runtime/steps.hpp"

namespace uthunk::jit::compiler {
namespace {

// The operands stay in their registers, since Lua finds their names for a message by their addresses.
class Step {
public:
    explicit Step(lua_State* thread)
        : L(thread), frame_(L->ci), closure_(*clLvalue(s2v(frame_->func.p))), it_(*frame_->u.l.savedpc++) {}

    StepResults run() {
        if (it_.calls() || it_.op == OP_TFORCALL) {
            return call();
        }
        if (it_.compares()) {
            const bool holds = compare();
            frame_->u.l.savedpc += holds == it_.k ? 0 : 1;
            return {.holds = holds};
        }
        if (it_.writes_table() || it_.op == OP_SETLIST) {
            it_.op == OP_SETLIST ? set_list() : assign();
            return {};
        }
        if (it_.reads_table()) {
            index();
        } else if (it_.is_arithmetic()) {
            call_operator();
        } else if (it_.op == OP_CONCAT) {
            L->top.p = slot(it_.a + it_.b);
            luaV_concat(L, it_.b);
            luaC_checkGC(L);
        } else if (it_.op == OP_CLOSURE) {
            make_closure();
        } else if (it_.op == OP_LEN) {
            luaV_objlen(L, slot(it_.a), value(it_.b));
        } else {
            luaT_trybinTM(L, value(it_.b), value(it_.b), slot(it_.a), it_.op == OP_UNM ? TM_UNM : TM_BNOT);
        }
        return {it_.a, 1, it_.op == OP_SELF ? 2 : 1};
    }

private:
    [[nodiscard]] StkId slot(int number) const { return frame_->func.p + 1 + number; }
    [[nodiscard]] TValue* value(int number) const { return s2v(slot(number)); }
    [[nodiscard]] TValue* constant(int number) const { return &closure_.p->k[number]; }
    [[nodiscard]] TValue* stored() const { return it_.k ? constant(it_.c) : value(it_.c); }

    [[nodiscard]] TValue* subject(int number) const {
        return it_.op == OP_GETTABUP || it_.op == OP_SETTABUP ? closure_.upvals[number]->v.p : value(number);
    }

    TValue* key(int number) {
        setivalue(&immediate_, number);
        return it_.op == OP_GETI || it_.op == OP_SETI           ? &immediate_
               : it_.op == OP_GETTABLE || it_.op == OP_SETTABLE ? value(number)
               : it_.op == OP_SELF                              ? stored()
                                                                : constant(number);
    }

    void index() {
        const TValue* table = subject(it_.b);
        TValue name = *key(it_.c);
        if (it_.op == OP_SELF) {
            setobj2s(L, slot(it_.a + 1), table);
        }
        const TValue* found = nullptr;
        if (luaV_fastget(L, table, &name, found, luaH_get)) {
            setobj2s(L, slot(it_.a), found);
        } else {
            luaV_finishget(L, table, &name, slot(it_.a), found);
        }
    }

    void assign() {
        const TValue* table = subject(it_.a);
        const TValue* found = nullptr;
        if (luaV_fastget(L, table, key(it_.b), found, luaH_get)) {
            luaV_finishfastset(L, table, found, stored());
        } else {
            luaV_finishset(L, table, key(it_.b), stored(), found);
        }
    }

    void set_list() {
        const int count = it_.b != 0 ? it_.b : static_cast<int>(L->top.p - slot(it_.a)) - 1;
        const int before = it_.c + (it_.k ? Decoded(*frame_->u.l.savedpc++).ax * (MAXARG_C + 1) : 0);
        Table* table = hvalue(value(it_.a));
        if (const auto last = static_cast<unsigned>(before + count); last > luaH_realasize(table)) {
            luaH_resizearray(L, table, last);
        }
        for (int index = 0; index < count; ++index) {
            setobj2t(L, &table->array[before + index], value(it_.a + 1 + index));
            luaC_barrierback(L, obj2gco(table), value(it_.a + 1 + index));
        }
    }

    void make_closure() {
        Proto* function = closure_.p->p[it_.bx];
        LClosure* made = luaF_newLclosure(L, function->sizeupvalues);
        made->p = function;
        setclLvalue2s(L, slot(it_.a), made);
        for (int index = 0; index < function->sizeupvalues; ++index) {
            const Upvaldesc& source = function->upvalues[index];
            made->upvals[index] =
                source.instack != 0 ? luaF_findupval(L, slot(source.idx)) : closure_.upvals[source.idx];
            luaC_objbarrier(L, made, made->upvals[index]);
        }
        L->top.p = slot(it_.a + 1);
        luaC_checkGC(L);
    }

    // An operand is no number, so the next instruction does the work.
    void call_operator() {
        const Decoded next(*frame_->u.l.savedpc++);
        const auto event = static_cast<TMS>(next.c);
        if (next.op == OP_MMBIN) {
            luaT_trybinTM(L, value(next.a), value(next.b), slot(it_.a), event);
        } else if (next.op == OP_MMBINI) {
            luaT_trybiniTM(L, value(next.a), next.signed_b(), next.k ? 1 : 0, slot(it_.a), event);
        } else {
            luaT_trybinassocTM(L, value(next.a), constant(next.b), next.k ? 1 : 0, slot(it_.a), event);
        }
    }

    bool compare() {
        const TValue* left = value(it_.a);
        switch (it_.op) {
        case OP_EQ:
            return luaV_equalobj(L, left, value(it_.b)) != 0;
        case OP_EQK:
            return luaV_equalobj(L, left, constant(it_.b)) != 0;
        case OP_EQI:
            immediate_ = it_.c != 0 ? TValue{{.n = static_cast<double>(it_.signed_b())}, LUA_VNUMFLT}
                                    : TValue{{.i = it_.signed_b()}, LUA_VNUMINT};
            return luaV_equalobj(L, left, &immediate_) != 0;
        case OP_LT:
            return luaV_lessthan(L, left, value(it_.b)) != 0;
        case OP_LE:
            return luaV_lessequal(L, left, value(it_.b)) != 0;
        default: // with an immediate, and an operand that is no number
            return luaT_callorderiTM(L, left, it_.signed_b(), it_.op >= OP_GTI ? 1 : 0, it_.c,
                                     it_.op == OP_LTI || it_.op == OP_GTI ? TM_LT : TM_LE) != 0;
        }
    }

    StepResults call() {
        const bool iterates = it_.op == OP_TFORCALL;
        const int first = it_.a + (iterates ? 4 : 0);
        for (int number = 0; iterates && number < 3; ++number) {
            setobjs2s(L, slot(first + number), slot(it_.a + number));
        }
        if (iterates || it_.b != 0) {
            L->top.p = slot(first + (iterates ? 3 : it_.b));
        }
        // A tail call of a C function is followed by a return of all its results.
        luaD_call(L, slot(first), iterates ? it_.c : it_.op == OP_CALL ? it_.c - 1 : LUA_MULTRET);
        const auto count = static_cast<int>(L->top.p - slot(first));
        return {first, count, count};
    }

    lua_State* L; // NOLINT(readability-identifier-naming): Lua's macros name it
    CallInfo* frame_;
    const LClosure& closure_;
    Decoded it_;
    TValue immediate_{};
};

} // namespace

StepResults run_instruction(lua_State* L) {
    return Step(L).run();
}

} // namespace uthunk::jit::compiler
