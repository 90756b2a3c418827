// The stubs through which C calls Lua.

#include "jit/ffi/mover.hpp"
#include "jit/ffi/stubs.hpp"
#include "os/thread.hpp"

#include <lua.hpp>

#include <algorithm>

namespace uthunk::jit {
namespace {

using namespace x86::regs;
namespace tag = lua_layout::tag;
using lua_layout::slot_size;
using lua_layout::state_top;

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
            load_register(a_, place, at(registers, place));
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
    a.call_function(Symbol(helpers.run_callback, "the generic path"),
                    {r10, Argument::address_of(frame.registers), Argument::address_of(frame.stack)});
    frame.leave_with_stored_result();
    return a.finish("ffi");
}

// A box could run out of memory, and so must be made inside a protected call, as the generic path does.
bool has_callback_stub(const CSignature& signature) {
    const auto moves_plainly = [](const CParameter& each) {
        return is_plain(each.value.kind) && !each.is_converted;
    };
    return (signature.result.value.kind == CKind::none || moves_plainly(signature.result)) &&
           std::ranges::all_of(signature.parameters, [&](const CParameter& parameter) {
               return moves_plainly(parameter) && !parameter.is_boxed;
           });
}

Assembly assemble_callback_stub(const CState& state, const CHelpers& helpers, const CSignature& signature,
                                bool passes_original, const void* generic_handler) {
    Mover a(state);
    const Abi abi = signature.classifier.abi;
    const std::int64_t leading = passes_original ? 2 : 1;
    const std::int64_t pushed = leading + static_cast<std::int64_t>(signature.parameters.size());
    const CKind result = signature.result.value.kind;

    const Label generic = a.cold([&] { a.jump_to_function(Symbol(generic_handler, "the generic handler")); });
    a.load(r11, Symbol(&state, "the FFI's state"));
    a.mov(rax, thread_word(os::thread_token_offset, 8));
    a.cmp(rax, at(r11, offsetof(CState, os_thread)));
    a.jne(generic);
    static_assert(offsetof(CState, uses_callback_stubs) == offsetof(CState, error_pending) + 1);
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
                           : a.cmp(general_at(place.registers[0]), 0);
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
        a.copy_word(slot_at(r11, index), value, rax);
        a.copy_word(tag_of(slot_at(r11, index)), at(value, offsetof(lua_layout::Value, tag), 1), rax);
    }
    // Registers come first, so xmm0 has been read by the time that it serves as scratch.
    for (const bool from_stack : {false, true}) {
        std::int64_t index = leading;
        for (const CParameter& parameter : signature.parameters) {
            const Mem slot = slot_at(r11, index++);
            const CKind kind = parameter.value.kind;
            if (parameter.place.on_stack != from_stack) {
                continue;
            }
            if (from_stack) {
                a.load_plain(at(frame.stack, parameter.place.stack_offset), kind);
            } else if (is_float(kind)) {
                a.movaps(xmm0, vector_at(parameter.place.registers[0]));
            } else {
                a.extend(rax, general_at(parameter.place.registers[0]), kind);
            }
            a.write_plain(slot, kind == CKind::u64 ? CKind::i64 : kind, {});
        }
    }
    a.add(r11, pushed * slot_size);
    a.mov(at(rbx, state_top), r11);

    const Mem calls_in_progress = at(rbp, offsetof(CState, calls_in_progress), 4);
    a.load(rbp, Symbol(&state, "the FFI's state"));
    save_error_codes(a, rbp, rax);
    a.mov(r13d, calls_in_progress);
    a.mov(calls_in_progress, 0);
    const std::int64_t none = 0;
    a.call_function(Symbol(lua_pcallk, "lua_pcallk"),
                    {rbx, pushed - 1, std::int64_t{result == CKind::none ? 0 : 1}, none, none, none});
    a.refusal = a.cold([&] {
        a.call_function(Symbol(helpers.finish_callback, "the generic path"),
                        {r12, Argument::address_of(frame.registers), r14, r13});
        frame.leave_with_stored_result();
    });
    a.mov(r14d, eax);
    a.test(eax, eax);
    a.jnz(a.refusal);
    if (result != CKind::none) {
        a.mov(r11, at(rbx, state_top));
        a.read_plain(slot_at(r11, -1), result);
        a.sub(r11, slot_size);
        a.mov(at(rbx, state_top), r11);
    }
    a.mov(calls_in_progress, r13d);
    restore_error_codes(a, rbp, rcx);
    frame.leave();
    return a.finish("ffi");
}

} // namespace uthunk::jit
