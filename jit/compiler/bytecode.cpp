#include "jit/compiler/bytecode.hpp"

#include <algorithm>
#include <span>

namespace uthunk::jit::compiler {
namespace {

constexpr int all_above = Registers().size();

Registers run_of(int first, int count) {
    const auto length = static_cast<std::size_t>(std::clamp(count, 0, all_above));
    return (~Registers() >> (all_above - length)) << static_cast<std::size_t>(first);
}

Registers only(int first) {
    return run_of(first, 1);
}

// Those that lose their earlier value whichever way the instruction goes.
Registers registers_replaced(Decoded it) {
    switch (it.op) {
    case OP_LOADNIL:
        return run_of(it.a, it.b + 1);
    case OP_SELF:
        return run_of(it.a, 2);
    case OP_CALL:
    case OP_TAILCALL:
    case OP_VARARG:
        return run_of(it.a, it.op == OP_VARARG && it.c != 0 ? it.c - 1 : all_above);
    case OP_TFORCALL:
        return run_of(it.a + 4, all_above);
    case OP_FORPREP:
    case OP_FORLOOP:
        return only(it.a + 3);
    case OP_TESTSET:
    case OP_TFORLOOP:
    case OP_VARARGPREP:
        return {};
    default:
        return testAMode(it.op) ? only(it.a) : Registers();
    }
}

Registers registers_assigned(Decoded it) {
    switch (it.op) {
    case OP_TESTSET:
        return only(it.a);
    case OP_FORPREP:
        return run_of(it.a, 4);
    case OP_FORLOOP:
        return run_of(it.a, 2) | only(it.a + 3);
    case OP_TFORLOOP:
        return only(it.a + 2);
    default:
        return registers_replaced(it);
    }
}

// -1 stands for none.
std::array<int, 2> successors_of(Decoded it, int pc) {
    switch (it.op) {
    case OP_JMP:
        return {pc + 1 + it.jump(), -1};
    case OP_LFALSESKIP:
        return {pc + 2, -1};
    case OP_FORLOOP:
    case OP_TFORLOOP:
        return {pc + 1 - it.bx, pc + 1};
    case OP_FORPREP:
        return {pc + 1, pc + 2 + it.bx};
    case OP_TFORPREP:
        return {pc + 1 + it.bx, -1};
    case OP_RETURN:
    case OP_RETURN0:
    case OP_RETURN1:
        return {-1, -1};
    default:
        return {pc + 1, testTMode(it.op) ? pc + 2 : -1};
    }
}

Registers registers_captured(const Proto& inner) {
    Registers captured;
    for (const Upvaldesc& upvalue : std::span(inner.upvalues, static_cast<std::size_t>(inner.sizeupvalues))) {
        captured |= upvalue.instack != 0 ? only(upvalue.idx) : Registers();
    }
    return captured;
}

std::vector<Registers> find_captured(const Proto& function) {
    std::vector<Registers> captured(static_cast<std::size_t>(function.sizecode));
    for (bool has_changed = function.sizep != 0; std::exchange(has_changed, false);) {
        for (int pc = 0; pc < function.sizecode; ++pc) {
            const Decoded it(function.code[pc]);
            Registers after = captured[static_cast<std::size_t>(pc)];
            after |= it.op == OP_CLOSURE ? registers_captured(*function.p[it.bx]) : Registers();
            after &= it.op == OP_CLOSE ? run_of(0, it.a) : ~Registers();
            for (const int next : successors_of(it, pc)) {
                if (next >= 0 && next < function.sizecode) {
                    Registers& before = captured[static_cast<std::size_t>(next)];
                    has_changed = has_changed || (next <= pc && (after & ~before).any());
                    before |= after;
                }
            }
        }
    }
    return captured;
}

} // namespace

Registers registers_read(const Proto& function, int pc) {
    const Decoded it(function.code[pc]);
    const Registers stored = it.k ? Registers() : only(it.c);
    if (it.is_arithmetic()) {
        return only(it.b) | (it.op >= OP_ADD ? only(it.c) : Registers());
    }
    switch (it.op) {
    case OP_MOVE:
    case OP_GETI:
    case OP_GETFIELD:
    case OP_UNM:
    case OP_BNOT:
    case OP_NOT:
    case OP_LEN:
    case OP_TESTSET:
        return only(it.b);
    case OP_GETTABLE:
        return only(it.b) | only(it.c);
    case OP_SELF:
        return only(it.b) | stored;
    case OP_SETTABUP:
        return stored;
    case OP_SETTABLE:
        return only(it.a) | only(it.b) | stored;
    case OP_SETI:
    case OP_SETFIELD:
        return only(it.a) | stored;
    case OP_EQ:
    case OP_LT:
    case OP_LE:
        return only(it.a) | only(it.b);
    case OP_SETUPVAL:
    case OP_TBC:
    case OP_TEST:
    case OP_RETURN1:
        return only(it.a);
    case OP_CONCAT:
        return run_of(it.a, it.b);
    case OP_CALL:
    case OP_TAILCALL:
        return run_of(it.a, it.b != 0 ? it.b : all_above);
    case OP_RETURN:
        return run_of(it.a, it.b != 0 ? it.b - 1 : all_above);
    case OP_SETLIST:
        return run_of(it.a, it.b != 0 ? it.b + 1 : all_above);
    case OP_FORPREP:
    case OP_FORLOOP:
    case OP_TFORCALL:
        return run_of(it.a, 3);
    case OP_TFORPREP:
        return run_of(it.a, 4);
    case OP_TFORLOOP:
        return only(it.a + 4);
    case OP_CLOSURE:
        return registers_captured(*function.p[it.bx]);
    default:
        return it.compares() ? only(it.a) : Registers();
    }
}

Bytecode::Bytecode(const Proto& function)
    : live(static_cast<std::size_t>(function.sizecode)), local_counts(live.size()),
      captured(find_captured(function)) {
    for (const LocVar& local : std::span(function.locvars, static_cast<std::size_t>(function.sizelocvars))) {
        for (int pc = local.startpc; pc < local.endpc; ++pc) {
            ++local_counts[static_cast<std::size_t>(pc)];
        }
    }
    for (bool has_changed = true; std::exchange(has_changed, false);) {
        for (int pc = function.sizecode; pc-- > 0;) {
            const Decoded it(function.code[pc]);
            Registers needed;
            for (const int next : successors_of(it, pc)) {
                if (next >= 0 && next < function.sizecode) {
                    needed |= live[static_cast<std::size_t>(next)];
                }
                if (next >= 0 && next <= pc) {
                    loops[next].last = std::max(loops[next].last, pc);
                }
            }
            declares_to_close = declares_to_close || it.op == OP_TBC;
            needed = (needed & ~registers_replaced(it)) | registers_read(function, pc) |
                     captured[static_cast<std::size_t>(pc)] |
                     run_of(0, local_counts[static_cast<std::size_t>(pc)]);
            const bool is_new = std::exchange(live[static_cast<std::size_t>(pc)], needed) != needed;
            has_changed = has_changed || (is_new && !loops.empty());
        }
    }
    for (auto& [first, loop] : loops) {
        for (int pc = first; pc <= loop.last; ++pc) {
            loop.assigned |= registers_assigned(Decoded(function.code[pc]));
        }
    }
}

} // namespace uthunk::jit::compiler
