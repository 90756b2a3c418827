// The stubs through which Lua reaches C: metamethods, accessors, calls and constructors.

#include "jit/ffi/stubs.hpp"

#include "jit/ffi/mover.hpp"
#include "os/thread.hpp"

#include <algorithm>

namespace uthunk::jit {
namespace {

using namespace x86::regs;
namespace tag = lua_layout::tag;
using lua_layout::slot_size;
using lua_layout::state_top;

constexpr std::uint32_t max_stub_frame = 2048;

// Finds the CAccess of the interned string in rcx, in the table in rdx. Leaves it in rdx.
void probe_members(Mover& a) {
    const Label again = a.newLabel();
    a.imul(rax, rcx, AddressTable::multiplier);
    a.shr(rax, AddressTable::shift);
    a.mov(r8, at(rdx, offsetof(AddressTable, entries)));
    a.bind(again);
    a.and_(eax, at(rdx, offsetof(AddressTable, offset_mask), 4));
    a.and_(eax, -std::int32_t{sizeof(AddressTable::Entry)});
    a.cmp(rcx, x86::qword_ptr(r8, rax));
    a.jne(a.cold([&a, again] {
        a.cmp(x86::qword_ptr(r8, rax), 0);
        a.je(a.refusal);
        a.add(eax, sizeof(AddressTable::Entry));
        a.jmp(again);
    }));
    a.mov(rdx, x86::qword_ptr(r8, rax, 0, offsetof(AddressTable::Entry, value)));
}

void jump_unless_null(Mover& a, const Mem& target) {
    a.mov(rax, target);
    a.test(rax, rax);
    a.jz(a.refusal);
    a.jmp(rax);
}

// Arguments that go to memory, and blocks, which are staged there. It destroys xmm0.
void stage_argument(Mover& a, const CState& state, const CParameter& parameter, const Mem& slot,
                    const Mem& staging) {
    const CKind kind = parameter.value.kind;
    if (kind == CKind::block) {
        a.read_cdata(slot, state);
        a.load(r11, Symbol(parameter.type->holds, "the struct"));
        a.cmp(r11, at(rax, offsetof(CTypeHead, holds)));
        a.jne(a.refusal);
        a.mov(r10, at(r10, cdata_word));
        a.copy_bytes(staging, at(r10, 0), parameter.value.size);
    } else if (kind == CKind::pointer) {
        a.read_pointer(slot, parameter, state);
        a.mov(staging, r10);
    } else {
        a.read_plain(slot, kind);
        is_float(kind) ? a.movq(staging, xmm0) : a.mov(staging, rax);
    }
}

void load_argument(Mover& a, const CState& state, const CParameter& parameter, const Mem& slot,
                   const Mem& staging) {
    const CKind kind = parameter.value.kind;
    const CPlace& place = parameter.place;
    if (place.on_stack) {
        if (place.by_address) {
            a.store(at(rsp, place.stack_offset), Argument::address_of(staging));
        }
    } else if (place.by_address) {
        a.lea(general_at(place.registers[0]), staging);
    } else if (kind == CKind::block) {
        load_register(a, place.registers[0], staging);
        load_register(a, place.registers[1], at(staging, 8));
    } else if (kind == CKind::pointer) {
        a.read_pointer(slot, parameter, state);
        a.mov(general_at(place.registers[0]), r10);
    } else if (is_float(kind)) {
        a.read_float(vector_at(place.registers[0]), slot, kind);
    } else {
        a.read_integer(general_at(place.registers[0]), slot, kind);
    }
}

} // namespace

// An accessor gets the lua_State in r9, the address in r10, the top of Lua's stack in r11 and the CAccess
// in rdx. A call stub gets the lua_State in r9, the function in r10 and the slot of its cdata in r11.
Assembly assemble_c_metamethod(const CState& state, const CHelpers& helpers, COperation operation) {
    Mover a;
    a.mov(r9, a.argument(0));
    if (operation == COperation::call) {
        a.refuse_to(helpers.call);
        a.mov(r11, at(r9, lua_layout::state_call));
        a.mov(r11, at(r11, lua_layout::call_function));
        a.add(r11, slot_size);
        a.cmp(r11, at(r9, state_top));
        a.jae(a.refusal);
        a.read_cdata(slot_at(r11, 0), state);
        a.mov(r10, at(r10, cdata_word));
        jump_unless_null(a, at(rax, offsetof(CTypeHead, call)));
        return a.finish("ffi");
    }

    const bool gets = operation == COperation::index;
    const Mem key = slot_at(r11, gets ? -1 : -2);
    const Mem accessor = at(rdx, gets ? offsetof(CAccess, get) : offsetof(CAccess, set));
    const Label element = a.newLabel();
    a.refuse_to(gets ? helpers.index : helpers.assign);
    a.mov(r11, at(r9, state_top));
    a.read_cdata(at(key, -slot_size), state);
    a.mov(r10, at(r10, cdata_word));
    a.mov(rcx, key);
    a.cmp(tag_of(key), tag::short_string);
    a.jne(element);
    a.mov(rdx, at(rax, offsetof(CTypeHead, members)));
    a.test(rdx, rdx);
    a.jz(a.refusal);
    probe_members(a);
    a.add(r10, at(rdx, offsetof(CAccess, step)));
    jump_unless_null(a, accessor);

    a.bind(element);
    a.cmp(tag_of(key), tag::integer);
    a.jne(a.refusal);
    a.lea(rdx, at(rax, offsetof(CTypeHead, element)));
    a.imul(rcx, at(rdx, offsetof(CAccess, step)));
    a.add(r10, rcx);
    jump_unless_null(a, accessor);
    return a.finish("ffi");
}

Assembly assemble_c_getter(const CHelpers& helpers, CKind kind) {
    Mover a;
    const Label boxed = a.newLabel();
    if (is_plain(kind)) {
        a.load_plain(at(r10, 0), kind);
        a.write_plain(slot_at(r11, -1), kind, boxed);
        a.mov(eax, 1);
        a.ret();
    }
    a.bind(boxed);
    a.mov(a.argument(1), at(rdx, offsetof(CAccess, type)));
    a.mov(a.argument(2), r10);
    a.mov(a.argument(0), r9);
    a.jump_to_function(Symbol(helpers.read, "read a boxed value"));
    return a.finish("ffi");
}

Assembly assemble_c_setter(const CState& state, const CHelpers& helpers, CKind kind) {
    Mover a(state);
    a.refuse_to(helpers.assign);
    a.read_plain(slot_at(r11, -1), kind);
    a.store_plain(at(r10, 0), kind);
    a.xor_(eax, eax);
    a.ret();
    return a.finish("ffi");
}

bool has_c_call_stub(const CSignature& signature) {
    const auto fits = [](const CParameter& parameter) {
        const CKind kind = parameter.value.kind;
        return parameter.value.alignment <= 16 && !parameter.is_converted &&
               (kind != CKind::block || parameter.type->holds != nullptr) &&
               (kind != CKind::pointer || parameter.type->points_to != nullptr);
    };
    const CClassifier& used = signature.classifier;
    // A System V callee would destroy registers that a Win64 host expects to keep.
    return (used.abi == host_abi || used.abi == Abi::win64) && signature.result.value.alignment <= 16 &&
           used.stack_size + used.copies_size + signature.result.value.size <= max_stub_frame &&
           std::ranges::all_of(signature.parameters, fits);
}

Assembly assemble_c_call(const CState& state, const CHelpers& helpers, const CSignature& signature) {
    Mover a(state);
    const CParameter& result = signature.result;
    const auto count = static_cast<std::int64_t>(signature.parameters.size());
    a.reserve(signature.classifier.stack_size);
    const Mem returned = a.reserve(std::max(result.value.size, 16U));
    std::vector<Mem> stagings;
    for (const CParameter& parameter : signature.parameters) {
        const bool direct = parameter.place.on_stack && !parameter.place.by_address;
        stagings.push_back(direct
                               ? at(rsp, parameter.place.stack_offset)
                               : a.reserve(parameter.value.kind == CKind::block ? parameter.value.size : 0));
    }

    a.enter({rbx, rbp, r12});
    a.refusal = a.cold([&] {
        a.mov(a.argument(0), rbx);
        a.leave_and_jump_to_function(Symbol(helpers.call, "the generic path"));
    });
    a.mov(rbx, r9);
    a.mov(rbp, r11);
    a.mov(r12, r10);
    a.lea(rax, slot_at(rbp, count + 1));
    a.cmp(rax, at(rbx, state_top));
    a.jne(a.refusal);
    a.test(r12, r12);
    a.jz(a.refusal);
    for (const bool staging : {true, false}) {
        for (std::size_t index = 0; index < stagings.size(); ++index) {
            const CParameter& parameter = signature.parameters[index];
            const Mem slot = slot_at(rbp, static_cast<std::int64_t>(index) + 1);
            if (!staging) {
                load_argument(a, state, parameter, slot, stagings[index]);
            } else if (parameter.place.on_stack || parameter.value.kind == CKind::block) {
                stage_argument(a, state, parameter, slot, stagings[index]);
            }
        }
    }
    if (result.place.by_address) {
        a.lea(general_at(result.place.registers[0]), returned);
    }

    const Mem calls_in_progress = at(rbp, offsetof(CState, calls_in_progress), 4);
    a.load(rbp, Symbol(&state, "the FFI's state"));
    a.copy_word(at(rbp, offsetof(CState, os_thread)), thread_word(os::thread_token_offset, 8), rax);
    restore_error_codes(a, rbp, rax);
    a.inc(calls_in_progress);
    a.mov(eax, signature.classifier.xmm_used); // in case the callee is in truth variadic
    a.call(r12);
    a.dec(calls_in_progress);
    save_error_codes(a, rbp, rcx);
    a.cmp(at(rbp, offsetof(CState, error_pending), 1), 0);
    a.jne(a.cold([&] {
        a.mov(a.argument(0), rbx);
        a.leave_and_jump_to_function(Symbol(helpers.raise_pending_error, "raise a callback's error"));
    }));

    const CKind kind = result.value.kind;
    const Label boxed = a.newLabel();
    const bool stays_plain = is_plain(kind) && !result.is_boxed && !result.is_converted;
    if (stays_plain) {
        if (is_integer(kind)) {
            a.extend(rax, rax, kind);
        }
        a.mov(rcx, at(rbx, state_top)); // a callback may have moved the stack
        a.write_plain(slot_at(rcx, -1), kind, boxed);
    }
    if (stays_plain || kind == CKind::none) {
        a.mov(eax, kind == CKind::none ? 0 : 1);
        a.leave_and_return();
    }
    a.bind(boxed);
    if (!result.place.by_address) {
        store_register(a, returned, result.place.registers[0]);
        store_register(a, at(returned, 8), result.place.registers[1]);
    }
    a.call_function(Symbol(helpers.copy, "box the result"),
                    {rbx, Symbol(result.type, "its type"), Argument::address_of(returned)});
    a.nop();
    a.leave_and_return();
    return a.finish("ffi");
}

Assembly assemble_ctype_call(const CHelpers& helpers) {
    Mover a;
    a.refuse_to(helpers.call);
    jump_unless_null(a, at(r10, offsetof(CTypeHead, construct)));
    return a.finish("ffi");
}

Assembly assemble_c_constructor(const CState& state, const CHelpers& helpers, CTypeHead& type,
                                std::uint32_t size, std::span<const CField> fields) {
    Mover a(state);
    const Mem value = a.reserve(size);
    const Label filled = a.newLabel();
    a.enter({});
    a.refusal = a.cold([&] {
        a.mov(a.argument(0), r9);
        a.leave_and_jump_to_function(Symbol(helpers.call, "the generic path"));
    });
    a.zero_bytes(value, size);
    a.mov(r10, at(r9, state_top));
    a.sub(r10, r11);
    std::int64_t index = 1;
    for (const CField& field : fields) {
        a.cmp(r10, index * slot_size);
        a.je(filled);
        a.read_plain(slot_at(r11, index++), field.kind);
        a.store_plain(at(value, field.offset), field.kind);
    }
    a.cmp(r10, index * slot_size);
    a.jne(a.refusal);
    a.bind(filled);
    a.mov(r10, r9);
    a.call_function(Symbol(helpers.copy, "box the struct"),
                    {r10, Symbol(&type, "its type"), Argument::address_of(value)});
    a.nop();
    a.leave_and_return();
    return a.finish("ffi");
}

} // namespace uthunk::jit
