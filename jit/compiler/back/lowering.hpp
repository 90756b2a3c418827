#pragma once

#include "jit/compiler/back/operands.hpp"
#include "jit/compiler/runtime/unit.hpp"

namespace uthunk::jit::compiler {

// Turns a graph into x64 code. Each operation writes its result last, since that may share a register with an
// operand or with something that its exit needs.
class Lowering {
public:
    Lowering(Graph& graph, Unit& unit, bool annotate);

    // The graph must be optimised. It also fills in the unit's locations.
    Assembly run(std::string_view name);

private:
    // lowering.cpp
    void emit_refusal();
    void emit_entry();
    void emit_operation(Ref ref, const BasicBlock& block, std::size_t next_block);
    void emit_unlink();
    void emit_ending();
    void emit_return(int count);
    void emit_exits();
    Label exit_of(const Operation& operation);
    void call_routine(Ref ref, const Symbol& routine, std::span<const Ref> arguments);
    void emit_native(Ref ref);
    void emit_make(Ref ref);
    void emit_step(Ref ref);
    [[nodiscard]] RegisterMask clobbered_at(Ref ref) const;
    [[nodiscard]] Mem in_activation(std::size_t offset, std::uint32_t size = 8) const {
        return at(frame_, static_cast<std::int64_t>(offset), size);
    }

    // lower_numbers.cpp
    void emit_integer_operation(Ref ref);
    void emit_shift(Ref ref);
    void emit_division(Ref ref);
    void emit_float_operation(Ref ref);
    void emit_conversion(Ref ref);
    x86::CondCode emit_comparison(const Operation& operation);
    // Jumps if the operation's condition has that truth.
    void emit_jump_if(const Operation& operation, bool truth, Label target);

    // lower_memory.cpp
    void emit_extension(const Gp& result, const asmjit::Operand& source, Width width);
    void emit_narrowing(Ref ref);
    void emit_load(Ref ref);
    void emit_store(const Operation& operation);
    void emit_hash_lookup(Ref ref);
    void emit_integer_lookup(Ref ref);
    void emit_barrier(Ref ref);

    Graph& graph_;
    Unit& unit_;
    lua_State* thread_;
    bool annotate_;
    Allocation allocation_;
    Emitter a;
    Mem frame_;
    Operands values_;
    std::vector<Label> blocks_;
    std::vector<Label> exits_;
    Label finish_;
    Label done_; // the call is over and the root knows, or the interpreter has the frame
    bool finish_is_emitted_ = false;
};

} // namespace uthunk::jit::compiler
