// Arithmetic, conversions and comparisons.

#include "jit/compiler/back/lowering.hpp"

namespace uthunk::jit::compiler {

void Lowering::emit_integer_operation(Ref ref) {
    using x86::Inst::Id;
    constexpr std::array instructions{Id::kIdAdd, Id::kIdSub, Id::kIdImul, Id::kIdAnd, Id::kIdOr, Id::kIdXor};
    const Operation& operation = graph_[ref];
    Ref left = operation.operands[0];
    Ref right = operation.operands[1];
    const bool overwrites_right = values_.home_of(ref) == values_.home_of(right);
    if (operation.op != Op::subtract && (overwrites_right || is_literal(graph_[left]))) {
        std::swap(left, right);
    }
    const Gp result =
        values_.home_of(ref) == values_.home_of(right) ? Gp(x86::rax) : values_.target(ref, x86::rax);
    if (const auto small = values_.immediate(right); small && operation.op == Op::add) {
        a.lea(result, values_.memory(left, *small, 8, result));
    } else if (small && operation.op == Op::multiply) {
        a.imul(result, values_.in_register(left, result), *small);
    } else {
        values_.copy_to(result, left);
        a.emit(instructions.at(static_cast<std::size_t>(operation.op) - static_cast<std::size_t>(Op::add)),
               result, values_.integer_source(right, x86::rcx));
    }
    values_.set(ref, result);
}

void Lowering::emit_shift(Ref ref) {
    const Operation& operation = graph_[ref];
    const auto instruction = operation.op == Op::shift_left ? x86::Inst::kIdShl : x86::Inst::kIdShr;
    const Gp result = values_.target(ref, x86::rax);
    const auto count = values_.immediate(operation.operands[1]);
    if (!count) {
        values_.copy_to(x86::rcx, operation.operands[1]);
    }
    values_.copy_to(result, operation.operands[0]);
    a.emit(instruction, result, count ? asmjit::Operand(asmjit::Imm(*count & 63)) : asmjit::Operand(x86::cl));
    values_.set(ref, result);
}

// The processor rounds towards zero, so a remainder of the other sign than the divisor needs one step more.
void Lowering::emit_division(Ref ref) {
    using namespace x86::regs;
    const Operation& operation = graph_[ref];
    const Gp divisor = values_.in_register(operation.operands[1], r8);
    const Label done = a.newLabel();
    values_.copy_to(rax, operation.operands[0]);
    a.cqo();
    a.idiv(divisor);
    a.mov(rcx, rdx);
    a.xor_(rcx, divisor);
    a.short_().jns(done);
    a.test(rdx, rdx);
    a.short_().jz(done);
    operation.op == Op::floor_divide ? a.dec(rax) : a.add(rdx, divisor);
    a.bind(done);
    values_.set(ref, operation.op == Op::floor_divide ? rax : rdx);
}

void Lowering::emit_float_operation(Ref ref) {
    using x86::Inst::Id;
    constexpr std::array instructions{Id::kIdAddsd, Id::kIdSubsd, Id::kIdMulsd, Id::kIdDivsd,
                                      Id::kIdMinsd, Id::kIdMaxsd, Id::kIdSqrtsd};
    const Operation& operation = graph_[ref];
    const Ref right = operation.operands[1];
    const bool overwrites_right =
        right != operation.operands[0] && values_.home_of(ref) == values_.home_of(right);
    const x86::Xmm result = overwrites_right ? x86::xmm0 : values_.target(ref, x86::xmm0);
    values_.copy_to(result, operation.operands[0]);
    a.emit(instructions.at(static_cast<std::size_t>(operation.op) - static_cast<std::size_t>(Op::float_add)),
           result, right != Ref::none ? values_.float_source(right) : asmjit::Operand(result));
    values_.set(ref, result);
}

void Lowering::emit_conversion(Ref ref) {
    using namespace x86::regs;
    const Operation& operation = graph_[ref];
    const Ref source = operation.operands[0];
    if (operation.is_float) {
        const x86::Xmm result = values_.target(ref, xmm0);
        const Gp bits = values_.in_register(operation.operands[operation.op == Op::to_number ? 1 : 0], rax);
        const Label done = a.newLabel();
        if (operation.op != Op::to_float) {
            a.movq(result, bits);
        }
        if (operation.op == Op::to_number) {
            a.cmp(values_.in_register(source, rcx).r32(), LUA_VNUMFLT);
            a.short_().je(done);
        }
        if (operation.op != Op::from_bits) {
            a.xorps(result, result); // or the conversion would wait for the register's last value
            a.cvtsi2sd(result, bits);
        }
        a.bind(done);
        return values_.set(ref, result);
    }
    const Gp result = values_.target(ref, rax);
    if (operation.op == Op::truncate) {
        a.emit(x86::Inst::kIdCvttsd2si, result, values_.float_source(source));
    } else if (operation.op == Op::bits_of) {
        a.movq(result, values_.in_register(source, xmm0));
    } else {
        a.set(emit_comparison(operation), al);
        if (operation.test == Test::float_equal) {
            a.setnp(cl);
            a.and_(al, cl);
        }
        a.movzx(eax, al);
        static_assert(LUA_VTRUE == (LUA_VFALSE | 1 << 4));
        a.shl(eax, 4);
        a.xor_(eax, operation.is_negated ? LUA_VTRUE : LUA_VFALSE);
        a.mov(result, rax);
    }
    values_.set(ref, result);
}

// Returns the flags with which the test holds, negation aside. Equal floats must also have no parity flag.
x86::CondCode Lowering::emit_comparison(const Operation& operation) {
    const auto [left, right, third, fourth] = operation.operands;
    if (operation.test >= Test::float_equal) {
        // With the operands the other way round, a NaN fails "above" as it must.
        const x86::Xmm second = values_.in_register(right, x86::xmm0);
        a.emit(x86::Inst::kIdUcomisd, second, values_.float_source(left));
        return operation.test == Test::float_equal  ? x86::CondCode::kE
               : operation.test == Test::float_less ? x86::CondCode::kA
                                                    : x86::CondCode::kAE;
    }
    const bool is_in_frame = values_.home_of(left).kind == Home::Kind::in_frame;
    const asmjit::Operand first =
        operation.tests_memory ? values_.memory(left, operation.number, size_of(operation.width), x86::rax)
        : is_in_frame          ? values_.argument(left).operand
                               : asmjit::Operand(values_.in_register(left, x86::rax));
    const asmjit::Operand second = first.isMem() && !values_.immediate(right)
                                       ? asmjit::Operand(values_.in_register(right, x86::rcx))
                                       : values_.integer_source(right, x86::rcx);
    if (operation.test == Test::any_bits) {
        second.isMem() ? a.emit(x86::Inst::kIdTest, second, first)
                       : a.emit(x86::Inst::kIdTest, first, second);
        return x86::CondCode::kNE;
    }
    a.emit(x86::Inst::kIdCmp, first, second);
    return operation.test == Test::equal  ? x86::CondCode::kE
           : operation.test == Test::less ? x86::CondCode::kL
                                          : x86::CondCode::kB;
}

void Lowering::emit_jump_if(const Operation& operation, bool truth, Label target) {
    const x86::CondCode holds = emit_comparison(operation);
    const bool if_holds = truth != operation.is_negated;
    const Label unequal = operation.test == Test::float_equal && if_holds ? a.newLabel() : target;
    if (operation.test == Test::float_equal) {
        a.jp(unequal);
    }
    a.j(if_holds ? holds : x86::negateCond(holds), target);
    if (unequal != target) {
        a.bind(unequal);
    }
}

} // namespace uthunk::jit::compiler
