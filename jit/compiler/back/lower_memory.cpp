// Loads, stores, lookups in tables, and the collector's barriers.

#include "jit/compiler/back/lowering.hpp"
#include "jit/compiler/runtime/helpers.hpp"

namespace uthunk::jit::compiler {
namespace {

constexpr TValue absent_value{ABSTKEYCONSTANT};

} // namespace

void Lowering::emit_extension(const Gp& result, const asmjit::Operand& source, Width width) {
    using x86::Inst::Id;
    constexpr std::array instructions{Id::kIdMovzx, Id::kIdMovsx,  Id::kIdMovzx, Id::kIdMovsx,
                                      Id::kIdMov,   Id::kIdMovsxd, Id::kIdMov};
    const bool is_unsigned = width == Width::u8 || width == Width::u16 || width == Width::u32;
    a.emit(instructions.at(static_cast<std::size_t>(width)), sized(result, is_unsigned ? 4 : 8), source);
}

void Lowering::emit_narrowing(Ref ref) {
    const Operation& operation = graph_[ref];
    if (operation.is_float) {
        const x86::Xmm result = values_.target(ref, x86::xmm0);
        values_.copy_to(result, operation.operands[0]);
        a.cvtsd2ss(result, result);
        a.cvtss2sd(result, result);
        return values_.set(ref, result);
    }
    const Gp result = values_.target(ref, x86::rax);
    emit_extension(result,
                   sized(values_.in_register(operation.operands[0], x86::rax), size_of(operation.width)),
                   operation.width);
    values_.set(ref, result);
}

void Lowering::emit_load(Ref ref) {
    const Operation& operation = graph_[ref];
    const Mem source =
        values_.memory(operation.operands[0], operation.number, size_of(operation.width), x86::rax);
    if (operation.is_float) {
        const x86::Xmm result = values_.target(ref, x86::xmm0);
        operation.width == Width::f32 ? a.movss(result, source) : a.movsd(result, source);
        if (operation.width == Width::f32) {
            a.cvtss2sd(result, result);
        }
        return values_.set(ref, result);
    }
    const Gp result = values_.target(ref, x86::rax);
    emit_extension(result, source, operation.width);
    values_.set(ref, result);
}

void Lowering::emit_store(const Operation& operation) {
    const std::uint32_t size = size_of(operation.width);
    const Mem target = values_.memory(operation.operands[0], operation.number, size, x86::rcx);
    const Ref value = operation.operands[1];
    if (operation.width == Width::f32) {
        values_.copy_to(x86::xmm0, value);
        a.cvtsd2ss(x86::xmm0, x86::xmm0);
        a.movss(target, x86::xmm0);
    } else if (operation.width == Width::f64) {
        a.movsd(target, values_.in_register(value, x86::xmm0));
    } else if (const auto small = values_.immediate(value)) {
        a.mov(target, size == 1 ? std::int8_t(*small) : size == 2 ? std::int16_t(*small) : *small);
    } else {
        a.mov(target, sized(values_.in_register(value, x86::rax), size));
    }
}

// As Lua does it: a string's hash is masked, and an address is taken modulo an odd number.
void Lowering::emit_hash_lookup(Ref ref) {
    using namespace x86::regs;
    const Operation& operation = graph_[ref];
    const Gp table = values_.in_register(operation.operands[0], r8);
    const Gp key = values_.in_register(operation.operands[1], r11);
    a.movzx(ecx, at(table, lua_layout::table_log_node_count, 1));
    a.mov(edx, -1);
    a.shl(edx, cl);
    a.not_(edx);
    if (operation.op == Op::find_string) {
        a.and_(edx, at(key, offsetof(TString, hash), 4));
    } else {
        a.mov(ecx, edx);
        a.or_(ecx, 1);
        a.mov(eax, key.r32());
        a.xor_(edx, edx);
        a.div(ecx);
    }
    const Label again = a.newLabel();
    const Label next = a.newLabel();
    const Label found = a.newLabel();
    static_assert(lua_layout::node_size == 3 * 8);
    a.mov(rax, at(table, lua_layout::table_nodes));
    a.bind(again);
    a.lea(rdx, x86::ptr(rdx, rdx, 1));
    a.lea(rax, x86::ptr(rax, rdx, 3));
    a.cmp(at(rax, lua_layout::node_key), key);
    a.short_().jne(next);
    a.cmp(at(rax, lua_layout::node_key_tag, 1),
          operation.op == Op::find_string ? lua_layout::tag::short_string : operation.number);
    a.short_().je(found);
    a.bind(next);
    a.movsxd(rdx, at(rax, offsetof(Node, u.next), 4));
    a.test(edx, edx);
    a.jnz(again);
    a.load(rax, Symbol(&absent_value, "no value"));
    a.bind(found);
    values_.set(ref, rax);
}

void Lowering::emit_integer_lookup(Ref ref) {
    using namespace x86::regs;
    const Operation& operation = graph_[ref];
    const Gp table = values_.in_register(operation.operands[0], r8);
    const Label found = a.newLabel();
    values_.copy_to(rax, operation.operands[1]);
    a.dec(rax);
    a.mov(ecx, at(table, lua_layout::table_array_size, 4));
    a.cmp(rax, rcx);
    a.jae(a.cold([this, ref, found] {
        call_routine(ref, Symbol(luaH_getint, "look beyond the array part"), graph_[ref].operands);
        a.jmp(found);
    }));
    static_assert(lua_layout::slot_size == 1 << 4);
    a.shl(rax, 4);
    a.add(rax, at(table, lua_layout::table_array));
    a.bind(found);
    values_.set(ref, rax);
}

void Lowering::emit_barrier(Ref ref) {
    const Label done = a.newLabel();
    a.test(values_.memory(graph_[ref].operands[0], offsetof(GCObject, marked), 1, x86::rax),
           bitmask(BLACKBIT));
    a.jnz(a.cold([this, ref, done] {
        const auto [holder, tag, payload, thread] = graph_[ref].operands;
        if (!is_literal(graph_[tag])) {
            a.test(values_.in_register(tag, x86::rax).r32(), BIT_ISCOLLECTABLE);
            a.jz(done);
        }
        a.test(values_.memory(payload, offsetof(GCObject, marked), 1, x86::rax), WHITEBITS);
        a.jz(done);
        call_routine(ref,
                     graph_[ref].op == Op::forward_barrier
                         ? Symbol(luaC_barrier_, "mark the value")
                         : Symbol(luaC_barrierback_, "visit the table again"),
                     std::array{thread, holder, payload});
        a.jmp(done);
    }));
    a.bind(done);
}

} // namespace uthunk::jit::compiler
