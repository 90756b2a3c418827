#include "jit/ffi_stubs.hpp"

#include "jit/emitter.hpp"
#include "os/last_error.hpp"
#include "os/thread.hpp"

#include <lua.hpp>

#include <algorithm>

namespace uthunk::jit {
namespace {

using namespace x86::regs;
namespace tag = lua_layout::tag;
using lua_layout::slot_size;
using lua_layout::state_top;

constexpr std::uint32_t max_stub_frame = 2048;
constexpr int cdata_type = lua_layout::userdata_payload(0) + offsetof(CDataHead, type);
constexpr int cdata_word = lua_layout::userdata_payload(0) + offsetof(CDataHead, word);

Mem stack_slot(const Gp& base, std::int64_t index) {
    return at(base, index * slot_size);
}

Mem slot_tag(const Mem& slot) {
    return at(slot, lua_layout::slot_tag, 1);
}

Mem thread_word(std::int32_t offset, std::uint32_t size) {
    Mem word = x86::ptr_abs(static_cast<std::uint64_t>(std::int64_t{offset}), size);
    word.setSegment(os::thread_segment_is_gs ? gs : fs);
    return word;
}

// Good until the next call. Destroys r10.
Mem find_errno(Emitter& a) {
    if (host_abi == Abi::system_v) {
        return thread_word(static_cast<std::int32_t>(os::errno_place()), 4);
    }
    a.mov(r10, os::errno_place());
    return at(r10, 0, 4);
}

Gp general(int place) {
    return x86::gpq(static_cast<std::uint32_t>(place / 8));
}

x86::Xmm vector(int place) {
    return x86::xmm(static_cast<std::uint32_t>((place - first_xmm) / 16));
}

// Moves values between Lua's stack and C. A read jumps to `refusal` for a value that it does not expect.
class Mover : public Emitter {
public:
    Mover() : Emitter(host_abi, false) {}

    void extend(const Gp& to, const asmjit::Operand& from, CKind kind) {
        const std::uint32_t size = size_of(kind);
        const asmjit::Operand narrow = from.isMem() ? asmjit::Operand(at(from.as<Mem>(), 0, size))
                                                    : asmjit::Operand(sized(from.as<Gp>(), size));
        if (size == 8) {
            if (narrow != to) {
                emit(x86::Inst::kIdMov, to, narrow);
            }
        } else if (is_signed(kind)) {
            emit(size == 4 ? x86::Inst::kIdMovsxd : x86::Inst::kIdMovsx, to, narrow);
        } else {
            emit(size == 4 ? x86::Inst::kIdMov : x86::Inst::kIdMovzx, to.r32(), narrow);
        }
    }

    void read_integer(const Gp& to, const Mem& slot, CKind kind) {
        const Label done = newLabel();
        if (kind == CKind::boolean) {
            xor_(to.r32(), to.r32());
            cmp(slot_tag(slot), tag::is_false);
            je(done);
            cmp(slot_tag(slot), tag::is_true);
            jne(refusal);
            inc(to.r32());
        } else {
            cmp(slot_tag(slot), tag::integer);
            jne(cold([=, this] {
                cmp(slot_tag(slot), tag::number);
                jne(refusal);
                cvttsd2si(to, slot);
                cmp(to, 1); // overflows only for the mark of a number out of range
                jo(refusal);
                extend(to, to, kind);
                jmp(done);
            }));
            extend(to, slot, kind);
        }
        bind(done);
    }

    void read_float(const x86::Xmm& to, const Mem& slot, CKind kind) {
        const Label done = newLabel();
        cmp(slot_tag(slot), tag::number);
        jne(cold([=, this] {
            cmp(slot_tag(slot), tag::integer);
            jne(refusal);
            xorps(to, to);
            cvtsi2sd(to, slot);
            jmp(done);
        }));
        movsd(to, slot);
        bind(done);
        if (kind == CKind::f32) {
            cvtsd2ss(to, to);
        }
    }

    // Leaves a plain value in rax or xmm0.
    void read_plain(const Mem& slot, CKind kind) {
        is_float(kind) ? read_float(xmm0, slot, kind) : read_integer(rax, slot, kind);
    }

    // Leaves the userdata in r10 and its type in rax.
    void read_cdata(const Mem& slot, const CState& state) {
        const Label known = newLabel();
        cmp(slot_tag(slot), tag::userdata);
        jne(refusal);
        mov(r10, slot);
        load(rax, Symbol(state.metatables[0], "the metatable of cdata"));
        cmp(rax, at(r10, lua_layout::userdata_metatable));
        jne(cold([=, this, finalizing = state.metatables[1]] {
            load(rax, Symbol(finalizing, "the finalizing metatable"));
            cmp(rax, at(r10, lua_layout::userdata_metatable));
            je(known);
            jmp(refusal);
        }));
        bind(known);
        mov(rax, at(r10, cdata_type));
    }

    // Leaves the address in r10, and destroys rax and r11.
    void read_pointer(const Mem& slot, const CParameter& parameter, const CState& state) {
        const Label done = newLabel();
        cmp(slot_tag(slot), tag::userdata);
        jne(cold([=, this, takes_text = parameter.takes_text] {
            xor_(r10d, r10d);
            movzx(eax, slot_tag(slot));
            and_(eax, tag::type_bits);
            jz(done);
            if (takes_text) {
                mov(r10, slot);
                add(r10, lua_layout::string_text);
                cmp(eax, tag::any_string);
                je(done);
            }
            jmp(refusal);
        }));
        read_cdata(slot, state);
        if (parameter.takes_any_pointer) {
            cmp(at(rax, offsetof(CTypeHead, points_to)), 0);
            je(refusal);
        } else {
            load(r11, Symbol(parameter.type->points_to, "the target type"));
            cmp(r11, at(rax, offsetof(CTypeHead, points_to)));
            jne(refusal);
        }
        test(at(rax, offsetof(CTypeHead, target_qualifiers), 1), ~parameter.type->target_qualifiers & 0x7F);
        jnz(refusal);
        mov(r10, at(r10, cdata_word));
        bind(done);
    }

    // From rax or xmm0, which it destroys. An unsigned value that needs a box goes to `too_large`.
    void write_plain(const Mem& slot, CKind kind, const Label& too_large) {
        if (kind == CKind::boolean) {
            test(al, al);
            setnz(al);
            shl(al, 4);
            inc(al);
            static_assert(tag::is_false == 1 && tag::is_true == 0x11);
            mov(slot_tag(slot), al);
        } else if (is_float(kind)) {
            if (kind == CKind::f32) {
                cvtss2sd(xmm0, xmm0);
            }
            movsd(slot, xmm0);
            mov(slot_tag(slot), tag::number);
        } else {
            if (kind == CKind::u64) {
                test(rax, rax);
                js(too_large);
            }
            mov(slot, rax);
            mov(slot_tag(slot), tag::integer);
        }
    }

    void load_plain(const Mem& from, CKind kind) {
        if (is_float(kind)) {
            kind == CKind::f32 ? movss(xmm0, at(from, 0, 4)) : movsd(xmm0, at(from, 0));
        } else {
            extend(rax, from, kind);
        }
    }

    void store_plain(const Mem& to, CKind kind) {
        const Mem place = at(to, 0, size_of(kind));
        if (is_float(kind)) {
            kind == CKind::f32 ? movss(place, xmm0) : movsd(place, xmm0);
        } else {
            mov(place, sized(rax, size_of(kind)));
        }
    }

    // Both move eight bytes.
    void load_register(int place, const Mem& from) {
        if (place >= first_xmm) {
            place % 16 == 0 ? movq(vector(place), at(from, 0)) : movhps(vector(place), at(from, 0));
        } else if (place != no_register) {
            mov(general(place), at(from, 0));
        }
    }

    void store_register(const Mem& to, int place) {
        if (place >= first_xmm) {
            place % 16 == 0 ? movq(at(to, 0), vector(place)) : movhps(at(to, 0), vector(place));
        } else if (place != no_register) {
            mov(at(to, 0), general(place));
        }
    }

    void copy_word(const Mem& to, const Mem& from, const Gp& through) {
        mov(sized(through, from.size()), from);
        mov(to, sized(through, from.size()));
    }

    // For frameless code that keeps the lua_State in r9.
    void refuse_to(CLuaFunction interpreter) {
        refusal = cold([=, this] {
            mov(argument(0), r9);
            jump_to_function(Symbol(interpreter, "the interpreter"));
        });
    }

    Label refusal;
};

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
        a.lea(general(place.registers[0]), staging);
    } else if (kind == CKind::block) {
        a.load_register(place.registers[0], staging);
        a.load_register(place.registers[1], at(staging, 8));
    } else if (kind == CKind::pointer) {
        a.read_pointer(slot, parameter, state);
        a.mov(general(place.registers[0]), r10);
    } else if (is_float(kind)) {
        a.read_float(vector(place.registers[0]), slot, kind);
    } else {
        a.read_integer(general(place.registers[0]), slot, kind);
    }
}

// The frame of a callback's handler. A Win64 caller expects more to be preserved than a System V host does.
class HandlerFrame {
public:
    HandlerFrame(Mover& a, Abi abi)
        : registers(a.reserve(sizeof(CRegisters))), a_(a), foreign_(abi == Abi::win64 && abi != host_abi),
          vectors_(a.reserve(foreign_ ? 160 : 0)) {
        // An odd number of pushes needs no padding, so they follow the reserved space directly.
        const Mem end = a.reserve(0);
        foreign_ ? a.enter({rbx, rbp, r12, r13, r14, rsi, rdi}) : a.enter({rbx, rbp, r12, r13, r14});
        stack = at(end, foreign_ ? 64 : 48);
        for (std::uint32_t index = 0; foreign_ && index < 10; ++index) {
            a.movaps(at(vectors_, std::int64_t{16} * index, 16), x86::xmm(6 + index));
        }
    }

    void leave() const {
        for (std::uint32_t index = 0; foreign_ && index < 10; ++index) {
            a_.movaps(x86::xmm(6 + index), at(vectors_, std::int64_t{16} * index, 16));
        }
        a_.leave_and_return();
    }

    void leave_with_stored_result() const {
        for (const int place : {0, 16, first_xmm, first_xmm + 8, first_xmm + 16}) {
            a_.load_register(place, at(registers, place));
        }
        leave();
    }

    Mem registers;
    Mem stack; // rsp at the call

private:
    Mover& a_;
    bool foreign_;
    Mem vectors_;
};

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
        a.read_cdata(stack_slot(r11, 0), state);
        a.mov(r10, at(r10, cdata_word));
        jump_unless_null(a, at(rax, offsetof(CTypeHead, call)));
        return a.finish("ffi");
    }

    const bool gets = operation == COperation::index;
    const Mem key = stack_slot(r11, gets ? -1 : -2);
    const Mem accessor = at(rdx, gets ? offsetof(CAccess, get) : offsetof(CAccess, set));
    const Label element = a.newLabel();
    a.refuse_to(gets ? helpers.index : helpers.assign);
    a.mov(r11, at(r9, state_top));
    a.read_cdata(at(key, -slot_size), state);
    a.mov(r10, at(r10, cdata_word));
    a.mov(rcx, key);
    a.cmp(slot_tag(key), tag::short_string);
    a.jne(element);
    a.mov(rdx, at(rax, offsetof(CTypeHead, members)));
    a.test(rdx, rdx);
    a.jz(a.refusal);
    probe_members(a);
    a.add(r10, at(rdx, offsetof(CAccess, step)));
    jump_unless_null(a, accessor);

    a.bind(element);
    a.cmp(slot_tag(key), tag::integer);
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
        a.write_plain(stack_slot(r11, -1), kind, boxed);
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

Assembly assemble_c_setter(const CHelpers& helpers, CKind kind) {
    Mover a;
    a.refuse_to(helpers.assign);
    a.read_plain(stack_slot(r11, -1), kind);
    a.store_plain(at(r10, 0), kind);
    a.xor_(eax, eax);
    a.ret();
    return a.finish("ffi");
}

bool has_c_call_stub(const CSignature& signature) {
    const auto fits = [](const CParameter& parameter) {
        const CKind kind = parameter.value.kind;
        return parameter.value.alignment <= 16 &&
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
    Mover a;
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
        a.leave_and_jump_to_function(Symbol(helpers.call, "the interpreter"));
    });
    a.mov(rbx, r9);
    a.mov(rbp, r11);
    a.mov(r12, r10);
    a.lea(rax, stack_slot(rbp, count + 1));
    a.cmp(rax, at(rbx, state_top));
    a.jne(a.refusal);
    a.test(r12, r12);
    a.jz(a.refusal);
    for (const bool staging : {true, false}) {
        for (std::size_t index = 0; index < stagings.size(); ++index) {
            const CParameter& parameter = signature.parameters[index];
            const Mem slot = stack_slot(rbp, static_cast<std::int64_t>(index) + 1);
            if (!staging) {
                load_argument(a, state, parameter, slot, stagings[index]);
            } else if (parameter.place.on_stack || parameter.value.kind == CKind::block) {
                stage_argument(a, state, parameter, slot, stagings[index]);
            }
        }
    }
    if (result.place.by_address) {
        a.lea(general(result.place.registers[0]), returned);
    }

    const Mem saved_errno = at(rbp, offsetof(CState, saved_errno), 4);
    const Mem calls_in_progress = at(rbp, offsetof(CState, calls_in_progress), 4);
    a.load(rbp, Symbol(&state, "the FFI's state"));
    a.copy_word(at(rbp, offsetof(CState, os_thread)), thread_word(os::thread_token_offset, 8), rax);
    a.copy_word(find_errno(a), saved_errno, rax);
    a.inc(calls_in_progress);
    a.mov(eax, signature.classifier.xmm_used); // in case the callee is in truth variadic
    a.call(r12);
    a.dec(calls_in_progress);
    a.copy_word(saved_errno, find_errno(a), rcx);
    a.cmp(at(rbp, offsetof(CState, error_pending), 1), 0);
    a.jne(a.cold([&] {
        a.mov(a.argument(0), rbx);
        a.leave_and_jump_to_function(Symbol(helpers.raise_pending_error, "raise a callback's error"));
    }));

    const CKind kind = result.value.kind;
    const Label boxed = a.newLabel();
    if (is_plain(kind)) {
        if (is_integer(kind)) {
            a.extend(rax, rax, kind);
        }
        a.mov(rcx, at(rbx, state_top)); // a callback may have moved the stack
        a.write_plain(stack_slot(rcx, -1), kind, boxed);
    }
    if (is_plain(kind) || kind == CKind::none) {
        a.mov(eax, kind == CKind::none ? 0 : 1);
        a.leave_and_return();
    }
    a.bind(boxed);
    if (!result.place.by_address) {
        a.store_register(returned, result.place.registers[0]);
        a.store_register(at(returned, 8), result.place.registers[1]);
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

Assembly assemble_c_constructor(const CHelpers& helpers, CTypeHead& type, std::uint32_t size,
                                std::span<const CField> fields) {
    Mover a;
    const Mem value = a.reserve(size);
    const Label filled = a.newLabel();
    a.enter({});
    a.refusal = a.cold([&] {
        a.mov(a.argument(0), r9);
        a.leave_and_jump_to_function(Symbol(helpers.call, "the interpreter"));
    });
    a.zero_bytes(value, size);
    a.mov(r10, at(r9, state_top));
    a.sub(r10, r11);
    std::int64_t index = 1;
    for (const CField& field : fields) {
        a.cmp(r10, index * slot_size);
        a.je(filled);
        a.read_plain(stack_slot(r11, index++), field.kind);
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

// A handler gets its CCallback in r10.
Assembly assemble_callback_entry(const CCallback& callback) {
    Mover a;
    a.load(r10, Symbol(&callback, "the callback"));
    a.jmp(at(r10, offsetof(CCallback, handler)));
    return a.finish("ffi");
}

Assembly assemble_generic_handler(const CHelpers& helpers, Abi abi) {
    Mover a;
    const HandlerFrame frame(a, abi);
    for (const Register reg : convention(abi).integer_arguments) {
        a.mov(at(frame.registers, std::int64_t{8} * reg), x86::gpq(reg));
    }
    for (std::uint32_t index = 0; index < (abi == Abi::win64 ? 4 : 8); ++index) {
        a.movups(at(frame.registers, first_xmm + std::int64_t{16} * index, 16), x86::xmm(index));
    }
    a.call_function(Symbol(helpers.run_callback, "the interpreter"),
                    {r10, Argument::address_of(frame.registers), Argument::address_of(frame.stack)});
    frame.leave_with_stored_result();
    return a.finish("ffi");
}

// A box could run out of memory, and so must be made inside a protected call, as the interpreter does.
bool has_callback_stub(const CSignature& signature) {
    const CKind result = signature.result.value.kind;
    return (result == CKind::none || is_plain(result)) &&
           std::ranges::all_of(signature.parameters,
                               [](const CParameter& parameter) { return is_plain(parameter.value.kind); });
}

Assembly assemble_callback_stub(const CState& state, const CHelpers& helpers, const CSignature& signature,
                                bool passes_original, const void* generic_handler) {
    Mover a;
    const Abi abi = signature.classifier.abi;
    const std::int64_t leading = passes_original ? 2 : 1;
    const std::int64_t pushed = leading + static_cast<std::int64_t>(signature.parameters.size());
    const CKind result = signature.result.value.kind;

    const Label generic = a.cold([&] { a.jump_to_function(Symbol(generic_handler, "the generic handler")); });
    a.load(r11, Symbol(&state, "the FFI's state"));
    a.mov(rax, thread_word(os::thread_token_offset, 8));
    a.cmp(rax, at(r11, offsetof(CState, os_thread)));
    a.jne(generic);
    static_assert(offsetof(CState, uses_stubs) == offsetof(CState, error_pending) + 1);
    a.cmp(at(r11, offsetof(CState, error_pending), 2), 0x0100);
    a.jne(generic);
    a.cmp(at(r10, offsetof(CCallback, function.tag), 1), tag::nil);
    a.je(generic);
    a.load(r11, Symbol(state.callback_thread, "the callbacks' Lua thread"));
    a.mov(rax, at(r11, lua_layout::state_call));
    a.mov(rax, at(rax, lua_layout::call_limit));
    a.sub(rax, at(r11, state_top));
    a.cmp(rax, (pushed + 4) * slot_size); // finish_callback needs some room too
    a.jl(generic);
    for (const CParameter& parameter : signature.parameters) {
        if (parameter.value.kind == CKind::u64) {
            const CPlace& place = parameter.place;
            place.on_stack ? a.cmp(at(rsp, 8 + place.stack_offset), 0)
                           : a.cmp(general(place.registers[0]), 0);
            a.jl(generic);
        }
    }
    const Label accepted = a.newLabel();
    a.jmp(accepted);
    a.flush_cold();
    a.bind(accepted);

    const HandlerFrame frame(a, abi);
    a.mov(rbx, r11);
    a.mov(r12, r10);
    a.mov(r11, at(rbx, state_top));
    for (std::int64_t index = 0; index < leading; ++index) {
        const Mem value = at(r12, index == 0 ? offsetof(CCallback, function) : offsetof(CCallback, original));
        a.copy_word(stack_slot(r11, index), value, rax);
        a.copy_word(slot_tag(stack_slot(r11, index)), at(value, offsetof(lua_layout::Value, tag), 1), rax);
    }
    // Registers come first, so xmm0 has been read by the time that it serves as scratch.
    for (const bool from_stack : {false, true}) {
        std::int64_t index = leading;
        for (const CParameter& parameter : signature.parameters) {
            const Mem slot = stack_slot(r11, index++);
            const CKind kind = parameter.value.kind;
            if (parameter.place.on_stack != from_stack) {
                continue;
            }
            if (from_stack) {
                a.load_plain(at(frame.stack, parameter.place.stack_offset), kind);
            } else if (is_float(kind)) {
                a.movaps(xmm0, vector(parameter.place.registers[0]));
            } else {
                a.extend(rax, general(parameter.place.registers[0]), kind);
            }
            a.write_plain(slot, kind == CKind::u64 ? CKind::i64 : kind, {});
        }
    }
    a.add(r11, pushed * slot_size);
    a.mov(at(rbx, state_top), r11);

    const Mem saved_errno = at(rbp, offsetof(CState, saved_errno), 4);
    const Mem calls_in_progress = at(rbp, offsetof(CState, calls_in_progress), 4);
    a.load(rbp, Symbol(&state, "the FFI's state"));
    a.copy_word(saved_errno, find_errno(a), rax);
    a.mov(r13d, calls_in_progress);
    a.mov(calls_in_progress, 0);
    const std::int64_t none = 0;
    a.call_function(Symbol(lua_pcallk, "lua_pcallk"),
                    {rbx, pushed - 1, std::int64_t{result == CKind::none ? 0 : 1}, none, none, none});
    a.refusal = a.cold([&] {
        a.call_function(Symbol(helpers.finish_callback, "the interpreter"),
                        {r12, Argument::address_of(frame.registers), r14, r13});
        frame.leave_with_stored_result();
    });
    a.mov(r14d, eax);
    a.test(eax, eax);
    a.jnz(a.refusal);
    if (result != CKind::none) {
        a.mov(r11, at(rbx, state_top));
        a.read_plain(stack_slot(r11, -1), result);
        a.sub(r11, slot_size);
        a.mov(at(rbx, state_top), r11);
    }
    a.mov(calls_in_progress, r13d);
    a.copy_word(find_errno(a), saved_errno, rcx);
    frame.leave();
    return a.finish("ffi");
}

} // namespace uthunk::jit
