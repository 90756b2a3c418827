#pragma once

// Moves the IR's results between their homes and the registers that an instruction or a call wants them in.

#include "jit/compiler/back/allocation.hpp"

#include <map>
#include <optional>

namespace uthunk::jit::compiler {

class Operands {
public:
    Operands(Emitter& emitter, const Graph& graph, const Allocation& allocation, const Mem& frame)
        : a(emitter), graph_(graph), allocation_(allocation), frame_(frame) {}

    [[nodiscard]] Home home_of(Ref ref) const { return allocation_.homes[number_of(ref)]; }
    // For a literal that an instruction can hold.
    [[nodiscard]] std::optional<std::int32_t> immediate(Ref ref) const;
    [[nodiscard]] Argument argument(Ref ref) const;

    // Its own register, or else `spare` with the value in it.
    Gp in_register(Ref ref, const Gp& spare) const;
    x86::Xmm in_register(Ref ref, const x86::Xmm& spare);
    // A register, memory or an immediate. It uses `spare` for a large literal.
    asmjit::Operand integer_source(Ref ref, const Gp& spare) const;
    asmjit::Operand float_source(Ref ref);
    void copy_to(const Gp& to, Ref ref) const;
    void copy_to(const x86::Xmm& to, Ref ref);
    // The memory at `base` plus `offset`. It may use `spare`.
    Mem memory(Ref base, std::int64_t offset, std::uint32_t size, const Gp& spare) const;

    // Where to compute the result: its own register, or else `spare`.
    [[nodiscard]] Gp target(Ref ref, const Gp& spare) const;
    [[nodiscard]] x86::Xmm target(Ref ref, const x86::Xmm& spare) const;
    void set(Ref ref, const Gp& from) const;
    void set(Ref ref, const x86::Xmm& from) const;

    // All at once, so that no move spoils another's source. It destroys rax and xmm0, and for a move between
    // two places of the frame r11.
    void move_all(std::span<const Ref> sources, std::span<const Home> targets);

    // To and from Activation::registers.
    void save(RegisterMask registers) const;
    void restore(RegisterMask registers) const;

    // Emits the floats that the code loads.
    void emit_constants();

private:
    [[nodiscard]] Mem in_frame(std::int64_t offset) const { return at(frame_, offset); }
    void move(Home to, Home from) const;
    void move_literal(Home to, Ref literal);

    Emitter& a;
    const Graph& graph_;
    const Allocation& allocation_;
    Mem frame_;
    std::map<std::int64_t, Label> constants_;
};

// Where a register is saved, from the Activation.
std::int32_t saved_offset(std::int32_t register_number);

} // namespace uthunk::jit::compiler
