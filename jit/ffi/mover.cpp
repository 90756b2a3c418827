#include "jit/ffi/mover.hpp"

#include "jit/lua/equality.h"
#include "os/last_error.hpp"
#include "os/thread.hpp"

namespace uthunk::jit {
namespace {

using namespace x86::regs;
namespace tag = lua_layout::tag;

// Good until the next call. Destroys r10.
Mem find_errno(Emitter& a) {
    if (host_abi == Abi::system_v) {
        return thread_word(static_cast<std::int32_t>(os::errno_place()), 4);
    }
    a.mov(r10, os::errno_place());
    return at(r10, 0, 4);
}

// Calls `move` with the thread's place and the state's, for each code that the system has.
template <class Move>
void for_each_error_code(Emitter& a, const Gp& state, Move move) {
    move(find_errno(a), at(state, offsetof(CState, saved_errno), 4));
    if (host_abi == Abi::win64) {
        move(thread_word(os::last_error_offset, 4), at(state, offsetof(CState, saved_last_error), 4));
    }
}

} // namespace

Mem thread_word(std::int32_t offset, std::uint32_t size) {
    Mem word = x86::ptr_abs(static_cast<std::uint64_t>(std::int64_t{offset}), size);
    word.setSegment(os::thread_segment_is_gs ? gs : fs);
    return word;
}

void save_error_codes(Emitter& a, const Gp& state, const Gp& through) {
    for_each_error_code(a, state, [&](const Mem& live, const Mem& saved) {
        a.mov(through.r32(), live);
        a.mov(saved, through.r32());
    });
}

void restore_error_codes(Emitter& a, const Gp& state, const Gp& through) {
    for_each_error_code(a, state, [&](const Mem& live, const Mem& saved) {
        a.mov(through.r32(), saved);
        a.mov(live, through.r32());
    });
}

Gp general_at(int place) {
    return x86::gpq(static_cast<std::uint32_t>(place / 8));
}

x86::Xmm vector_at(int place) {
    return x86::xmm(static_cast<std::uint32_t>((place - first_xmm) / 16));
}

void Mover::extend(const Gp& to, const asmjit::Operand& from, CKind kind) {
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

// It has no register but `to`, so it tells cdata by the mark that `==` goes by.
void Mover::read_box(const Gp& to, const Mem& slot, CKind kind) {
    cmp(tag_of(slot), tag::userdata);
    jne(refusal);
    mov(to, slot);
    mov(to, at(to, lua_layout::userdata_metatable));
    test(to, to);
    jz(refusal);
    test(at(to, lua_layout::table_flags, 1), int{uthunk_cdata_bit});
    jz(refusal);
    mov(to, slot);
    mov(to, at(to, cdata_type));
    // A narrower integer would first have to be extended as its own type is.
    cmp(at(to, offsetof(CTypeHead, integer_size), 1), size_of(kind));
    jb(refusal);
    mov(to, slot);
    extend(to, at(to, cdata_word), kind);
}

void Mover::read_integer(const Gp& to, const Mem& slot, CKind kind) {
    const Label done = newLabel();
    if (kind == CKind::boolean) {
        xor_(to.r32(), to.r32());
        cmp(tag_of(slot), tag::is_false);
        je(done);
        cmp(tag_of(slot), tag::is_true);
        jne(refusal);
        inc(to.r32());
    } else {
        cmp(tag_of(slot), tag::integer);
        jne(cold([=, this] {
            const Label other = takes_boxes_ ? newLabel() : refusal;
            cmp(tag_of(slot), tag::number);
            jne(other);
            cvttsd2si(to, slot);
            cmp(to, 1); // overflows only for the mark of a number out of range
            jo(refusal);
            extend(to, to, kind);
            jmp(done);
            if (takes_boxes_) {
                bind(other);
                read_box(to, slot, kind);
                jmp(done);
            }
        }));
        extend(to, slot, kind);
    }
    bind(done);
}

void Mover::read_float(const x86::Xmm& to, const Mem& slot, CKind kind) {
    const Label done = newLabel();
    cmp(tag_of(slot), tag::number);
    jne(cold([=, this] {
        cmp(tag_of(slot), tag::integer);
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

void Mover::read_plain(const Mem& slot, CKind kind) {
    is_float(kind) ? read_float(xmm0, slot, kind) : read_integer(rax, slot, kind);
}

void Mover::read_cdata(const Mem& slot, const CState& state) {
    const Label known = newLabel();
    cmp(tag_of(slot), tag::userdata);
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

void Mover::read_pointer(const Mem& slot, const CParameter& parameter, const CState& state) {
    const Label done = newLabel();
    cmp(tag_of(slot), tag::userdata);
    jne(cold([=, this, takes_text = parameter.takes_text] {
        xor_(r10d, r10d);
        movzx(eax, tag_of(slot));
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

void Mover::write_plain(const Mem& slot, CKind kind, const Label& too_large) {
    if (kind == CKind::boolean) {
        test(al, al);
        setnz(al);
        shl(al, 4);
        inc(al);
        static_assert(tag::is_false == 1 && tag::is_true == 0x11);
        mov(tag_of(slot), al);
    } else if (is_float(kind)) {
        if (kind == CKind::f32) {
            cvtss2sd(xmm0, xmm0);
        }
        movsd(slot, xmm0);
        mov(tag_of(slot), tag::number);
    } else {
        if (kind == CKind::u64) {
            test(rax, rax);
            js(too_large);
        }
        mov(slot, rax);
        mov(tag_of(slot), tag::integer);
    }
}

void Mover::load_plain(const Mem& from, CKind kind) {
    if (is_float(kind)) {
        kind == CKind::f32 ? movss(xmm0, at(from, 0, 4)) : movsd(xmm0, at(from, 0));
    } else {
        extend(rax, from, kind);
    }
}

void Mover::store_plain(const Mem& to, CKind kind) {
    const Mem place = at(to, 0, size_of(kind));
    if (is_float(kind)) {
        kind == CKind::f32 ? movss(place, xmm0) : movsd(place, xmm0);
    } else {
        mov(place, sized(rax, size_of(kind)));
    }
}

void load_register(Emitter& a, int place, const Mem& from) {
    if (place >= first_xmm) {
        place % 16 == 0 ? a.movq(vector_at(place), at(from, 0)) : a.movhps(vector_at(place), at(from, 0));
    } else if (place != no_register) {
        a.mov(general_at(place), at(from, 0));
    }
}

void store_register(Emitter& a, const Mem& to, int place) {
    if (place >= first_xmm) {
        place % 16 == 0 ? a.movq(at(to, 0), vector_at(place)) : a.movhps(at(to, 0), vector_at(place));
    } else if (place != no_register) {
        a.mov(at(to, 0), general_at(place));
    }
}

void Mover::copy_word(const Mem& to, const Mem& from, const Gp& through) {
    mov(sized(through, from.size()), from);
    mov(to, sized(through, from.size()));
}

void Mover::refuse_to(CLuaFunction generic_path) {
    refusal = cold([=, this] {
        mov(argument(0), r9);
        jump_to_function(Symbol(generic_path, "the generic path"));
    });
}

} // namespace uthunk::jit
