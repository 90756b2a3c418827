#include "jit/x64/emitter.hpp"

#include "base/log.hpp"

#include <array>

namespace uthunk::jit {
namespace {

using namespace x86::regs;

constexpr std::uint32_t page_size = 4096;
constexpr std::size_t max_arguments = 6;
constexpr std::uint32_t max_unrolled_bytes = 256;

class ThrowOnError : public asmjit::ErrorHandler {
public:
    void handleError(asmjit::Error, const char* message, asmjit::BaseEmitter*) override {
        fail("could not assemble a thunk: {}", message);
    }
};

// The shadow space and the stack arguments of the largest call.
std::uint32_t outgoing_size(Abi abi) {
    const Convention& rules = convention(abi);
    return static_cast<std::uint32_t>(rules.shadow_space) +
           8 * static_cast<std::uint32_t>(max_arguments - rules.integer_arguments.size());
}

// Covers `size` bytes with pieces of 16, 8, 4, 2 and 1. They never overlap, so stores forward to loads.
template <class Piece>
void for_each_piece(std::uint32_t size, Piece piece) {
    for (std::uint32_t done = 0, step = 16; done < size; done += step) {
        while (step > size - done) {
            step /= 2;
        }
        piece(done, step);
    }
}

Mem indexed(const Mem& place, const Gp& index) {
    Mem result = at(place, 0, 16);
    result.setIndex(index);
    return result;
}

} // namespace

Emitter::Emitter(Abi abi, bool annotate) : abi_(abi), annotate_(annotate), reserved_(outgoing_size(abi)) {
    static auto& handler = *new ThrowOnError;
    holder_.init(asmjit::Environment(asmjit::Arch::kX64));
    holder_.setErrorHandler(&handler);
    holder_.attach(this);
    if (annotate || abi != host_abi) {
        addDiagnosticOptions(asmjit::DiagnosticOptions::kValidateAssembler);
    }
}

Emitter::~Emitter() {
    holder_.detach(this);
}

void Emitter::begin_function() {
    if (abi_ != host_abi) {
        const Label body = newLabel();
        lea(x86::gpq(convention(host_abi).integer_arguments[4]), x86::ptr(body));
        load(rax, Symbol(foreign_bridge().enter, "enter the foreign ABI"));
        jmp(rax);
        bind(body);
    }
}

Gp Emitter::argument(std::size_t index) const {
    return x86::gpq(convention(abi_).integer_arguments[index]);
}

Mem Emitter::reserve(std::uint32_t size) {
    const Mem place = at(rsp, reserved_);
    reserved_ += (size + 15) & ~15U;
    return place;
}

void Emitter::record_depth(std::size_t bytes) {
    assembly_.frame.depths.push_back({position(), static_cast<std::uint32_t>(bytes)});
}

void Emitter::enter(std::span<const Gp> saved) {
    StackFrame& frame = assembly_.frame;
    // The return address and the pushes leave rsp 16-aligned or 8 off.
    frame.allocation = reserved_ + (saved.size() % 2 == 0 ? 8 : 0);
    // The stack grows through a guard page, which must be touched and not jumped over.
    for (std::uint32_t depth = page_size; depth <= frame.allocation + 8 * saved.size(); depth += page_size) {
        test(at(rsp, -std::int64_t{depth}, 4), eax);
    }
    frame.prologue_begin = position();
    for (const Gp& reg : saved) {
        push(reg);
        frame.pushes.push_back({position(), static_cast<Register>(reg.id())});
        record_depth(8 * frame.pushes.size());
    }
    sub(rsp, frame.allocation);
    frame.prologue_end = position();
    record_depth(8 * saved.size() + frame.allocation);
}

void Emitter::leave() {
    const StackFrame& frame = assembly_.frame;
    add(rsp, frame.allocation);
    for (std::size_t left = frame.pushes.size(); left > 0; --left) {
        record_depth(8 * left);
        pop(x86::gpq(frame.pushes[left - 1].saved));
    }
    record_depth(0);
}

void Emitter::leave_and_return() {
    leave();
    ret();
    record_depth(8 * assembly_.frame.pushes.size() + assembly_.frame.allocation);
}

void Emitter::load(const Gp& reg, const Argument& value) {
    if (value.takes_address) {
        lea(reg, value.operand.as<Mem>());
    } else if (!value.operand.isImm()) {
        emit(x86::Inst::kIdMov, reg, value.operand);
    } else {
        const auto number = value.operand.as<asmjit::Imm>().valueAs<std::uint64_t>();
        mov(number <= UINT32_MAX ? Gp(reg.r32()) : reg, number);
        if (annotate_ && value.name != nullptr && number != 0) {
            assembly_.symbols.emplace_back(number, value.name);
        }
    }
}

void Emitter::store(const Mem& place, const Argument& value) {
    if (value.operand.isReg()) {
        mov(at(place, 0), value.operand.as<Gp>());
    } else {
        load(rax, value);
        mov(at(place, 0), rax);
    }
}

void Emitter::load_target(const Argument& function) {
    load(rax, function);
    if (abi_ != host_abi) {
        load(r11, Symbol(foreign_bridge().target, "the bridge's target"));
        mov(at(r11, 0), rax);
        load(rax, Symbol(foreign_bridge().leave, "leave the foreign ABI"));
    }
}

void Emitter::call_function(const Argument& function, std::initializer_list<Argument> arguments) {
    const Convention& rules = convention(abi_);
    std::size_t index = 0;
    for (const Argument& value : arguments) {
        if (index < rules.integer_arguments.size()) {
            load(argument(index), value);
        } else {
            const auto position = static_cast<std::int64_t>(index - rules.integer_arguments.size());
            store(at(rsp, rules.shadow_space + 8 * position), value);
        }
        ++index;
    }
    load_target(function);
    call(rax);
}

void Emitter::jump_to_rax() {
    // Windows takes only the REX.W form for the end of an epilogue.
    constexpr std::array<std::uint8_t, 3> jump{0x48, 0xFF, 0xE0};
    embed(jump.data(), jump.size());
}

void Emitter::jump_to_function(const Argument& function) {
    load_target(function);
    jump_to_rax();
}

void Emitter::leave_and_jump_to_function(const Argument& function) {
    load_target(function);
    leave();
    jump_to_rax();
    record_depth(8 * assembly_.frame.pushes.size() + assembly_.frame.allocation);
}

void Emitter::zero_bytes(const Mem& place, std::uint32_t size) {
    if (size >= 16) {
        xorps(xmm0, xmm0);
    }
    const std::uint32_t looped = size > max_unrolled_bytes ? size / 64 * 64 : 0;
    if (looped != 0) {
        const Label again = newLabel();
        xor_(eax, eax);
        bind(again);
        for_each_piece(
            64, [&](std::uint32_t done, std::uint32_t) { movups(indexed(at(place, done), rax), xmm0); });
        add(eax, 64);
        cmp(eax, looped);
        jb(again);
    }
    for_each_piece(size - looped, [&](std::uint32_t done, std::uint32_t step) {
        const Mem piece = at(place, looped + done, step);
        step == 16 ? movups(piece, xmm0) : mov(piece, 0);
    });
}

void Emitter::copy_bytes(const Mem& to, const Mem& from, std::uint32_t size) {
    const std::uint32_t looped = size > max_unrolled_bytes ? size / 16 * 16 : 0;
    if (looped != 0) {
        const Label again = newLabel();
        xor_(eax, eax);
        bind(again);
        movups(xmm0, indexed(from, rax));
        movups(indexed(to, rax), xmm0);
        add(eax, 16);
        cmp(eax, looped);
        jb(again);
    }
    for_each_piece(size - looped, [&](std::uint32_t done, std::uint32_t step) {
        if (step == 16) {
            movups(xmm0, at(from, looped + done, step));
            movups(at(to, looped + done, step), xmm0);
        } else {
            mov(sized(rax, step), at(from, looped + done, step));
            mov(at(to, looped + done, step), sized(rax, step));
        }
    });
}

Label Emitter::cold(std::function<void()> block) {
    return cold_blocks_.emplace_back(newLabel(), std::move(block)).first;
}

void Emitter::flush_cold() {
    // A cold block may ask for more.
    while (!cold_blocks_.empty()) {
        for (const auto& [label, block] : std::exchange(cold_blocks_, {})) {
            bind(label);
            block();
        }
    }
}

void Emitter::begin_data() {
    flush_cold();
    assembly_.data_begin = position();
    align(asmjit::AlignMode::kZero, 8);
}

Assembly Emitter::finish(std::string_view role, std::string_view subject) {
    assembly_.label.name = fmt::format("uthunk {}{}{}", role, subject.empty() ? "" : " ", subject);
    flush_cold();
    if (holder_.hasUnresolvedLinks()) {
        fail("could not assemble a thunk: it jumps to a label that is nowhere");
    }
    const auto* bytes = reinterpret_cast<const std::byte*>(bufferData());
    assembly_.bytes.assign(bytes, bytes + offset());
    return std::move(assembly_);
}

} // namespace uthunk::jit
