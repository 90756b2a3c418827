#pragma once

#include "jit/x64/code.hpp"

#include <asmjit/x86.h>
#include <fmt/core.h>

#include <functional>
#include <initializer_list>

namespace uthunk::jit {

namespace x86 = asmjit::x86;
using asmjit::Label;
using x86::Gp;
using x86::Mem;

// The same place, `step` bytes on, as an operand of `size` bytes.
inline Mem at(const Mem& place, std::int64_t step, std::uint32_t size = 8) {
    Mem moved = place.cloneAdjusted(step);
    moved.setSize(size);
    return moved;
}

inline Mem at(const Gp& base, std::int64_t offset, std::uint32_t size = 8) {
    return x86::ptr(base, static_cast<std::int32_t>(offset), size);
}

inline Gp sized(const Gp& reg, std::uint32_t size) {
    return size == 8 ? Gp(reg.r64()) : size == 4 ? Gp(reg.r32()) : size == 2 ? Gp(reg.r16()) : Gp(reg.r8());
}

// An address that is baked into the code, with its name for listings.
struct Symbol {
    template <class T>
    Symbol(T* pointer, const char* text) : address(reinterpret_cast<std::uint64_t>(pointer)), name(text) {}

    std::uint64_t address;
    const char* name;
};

// An integer or pointer for a call. It must not depend on rax, or on a register that carries arguments.
struct Argument {
    Argument(const Gp& reg) : operand(reg) {}
    Argument(const Mem& loaded_from) : operand(loaded_from) {}
    Argument(std::int64_t number) : operand(asmjit::Imm(number)) {}
    Argument(const Symbol& symbol) : operand(asmjit::Imm(symbol.address)), name(symbol.name) {}

    static Argument address_of(const Mem& place) {
        Argument argument(place);
        argument.takes_address = true;
        return argument;
    }

    asmjit::Operand operand;
    const char* name = nullptr;
    bool takes_address = false;
};

// An assembler that knows the calling convention, the one frame shape, and the notes for listings.
// rax, rcx, rdx, r8 to r11 and xmm0 to xmm5 are scratch in both ABIs, and emitters use no others unsaved.
class Emitter : public x86::Assembler {
public:
    Emitter(Abi abi, bool annotate);
    ~Emitter() override;

    // Starts a function that C++ calls through a pointer, with up to four integer arguments.
    void begin_function();
    [[nodiscard]] Gp argument(std::size_t index) const;

    // Reserves 16-aligned stack space, before enter().
    Mem reserve(std::uint32_t size);
    // The prologue. The code that follows leave() and its ret or jump has the frame again.
    void enter(std::span<const Gp> saved);
    void enter(std::initializer_list<Gp> saved) { enter(std::span(saved)); }
    void leave();
    void leave_and_return();

    // Both destroy the scratch registers. A jump has the arguments in place, and no frame.
    void call_function(const Argument& function, std::initializer_list<Argument> arguments);
    void jump_to_function(const Argument& function);
    void leave_and_jump_to_function(const Argument& function);

    void load(const Gp& reg, const Argument& value);
    // These three destroy rax and xmm0.
    void store(const Mem& place, const Argument& value);
    void zero_bytes(const Mem& place, std::uint32_t size);
    void copy_bytes(const Mem& to, const Mem& from, std::uint32_t size);

    // Emits a rarely taken block after the rest of the code, and returns its label.
    Label cold(std::function<void()> block);
    // Emits the cold blocks so far here, where the frame is the same as where they were asked for.
    void flush_cold();
    // What follows is no code.
    void begin_data();

    template <class... Arguments>
    void note(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        if (annotate_) {
            assembly_.notes.emplace_back(position(),
                                         fmt::vformat(format, fmt::make_format_args(arguments...)));
        }
    }

    // The two parts name the code.
    Assembly finish(std::string_view role = "routine", std::string_view subject = "");

private:
    [[nodiscard]] std::uint32_t position() const { return static_cast<std::uint32_t>(offset()); }
    void record_depth(std::size_t bytes);
    void load_target(const Argument& function);
    void jump_to_rax();

    Abi abi_;
    bool annotate_;
    asmjit::CodeHolder holder_;
    Assembly assembly_;
    std::uint32_t reserved_;
    std::vector<std::pair<Label, std::function<void()>>> cold_blocks_;
};

} // namespace uthunk::jit
