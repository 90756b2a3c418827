#include "jit/compiler/back/operands.hpp"

#include "jit/compiler/runtime/unit.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

bool is_float_register(Home home) {
    return home.kind == Home::Kind::in_register && home.number >= int{first_float_register};
}

Gp general_register(Home home) {
    return x86::gpq(static_cast<std::uint32_t>(home.number));
}

x86::Xmm float_register(Home home) {
    return x86::xmm(static_cast<std::uint32_t>(home.number) - first_float_register);
}

Home home_in(const Gp& reg) {
    return {Home::Kind::in_register, static_cast<std::int32_t>(reg.id())};
}

Home home_in(const x86::Xmm& reg) {
    return {Home::Kind::in_register, static_cast<std::int32_t>(reg.id() + first_float_register)};
}

} // namespace

std::int32_t saved_offset(std::int32_t register_number) {
    return static_cast<std::int32_t>(offsetof(Activation, registers)) + 8 * register_number;
}

std::optional<std::int32_t> Operands::immediate(Ref ref) const {
    const Operation& operation = graph_[ref];
    return operation.op == Op::constant && std::in_range<std::int32_t>(operation.number)
               ? std::optional(static_cast<std::int32_t>(operation.number))
               : std::nullopt;
}

Argument Operands::argument(Ref ref) const {
    const Operation& operation = graph_[ref];
    if (is_literal(operation)) {
        return operation.op == Op::constant ? Argument(operation.number)
                                            : Argument::address_of(in_frame(operation.number));
    }
    const Home home = home_of(ref);
    return home.kind == Home::Kind::in_register ? Argument(general_register(home))
                                                : Argument(in_frame(home.number));
}

void Operands::move(Home to, Home from) const {
    if (to == from || to.kind == Home::Kind::none) {
        return;
    }
    if (to.kind == Home::Kind::in_frame && from.kind == Home::Kind::in_frame) {
        a.mov(x86::r11, in_frame(from.number));
        a.mov(in_frame(to.number), x86::r11);
    } else if (to.kind == Home::Kind::in_frame) {
        is_float_register(from) ? a.movsd(in_frame(to.number), float_register(from))
                                : a.mov(in_frame(to.number), general_register(from));
    } else if (from.kind == Home::Kind::in_frame) {
        is_float_register(to) ? a.movsd(float_register(to), in_frame(from.number))
                              : a.mov(general_register(to), in_frame(from.number));
    } else {
        is_float_register(to) ? a.movaps(float_register(to), float_register(from))
                              : a.mov(general_register(to), general_register(from));
    }
}

void Operands::move_literal(Home to, Ref literal) {
    if (is_float_register(to)) {
        graph_[literal].number == 0 ? a.xorps(float_register(to), float_register(to))
                                    : a.emit(x86::Inst::kIdMovsd, float_register(to), float_source(literal));
    } else if (to.kind == Home::Kind::in_register) {
        a.load(general_register(to), argument(literal));
    } else if (const auto small = immediate(literal)) {
        a.mov(in_frame(to.number), *small);
    } else {
        a.store(in_frame(to.number), argument(literal));
    }
}

void Operands::copy_to(const Gp& to, Ref ref) const {
    is_literal(graph_[ref]) ? a.load(to, argument(ref)) : move(home_in(to), home_of(ref));
}

void Operands::copy_to(const x86::Xmm& to, Ref ref) {
    is_literal(graph_[ref]) ? move_literal(home_in(to), ref) : move(home_in(to), home_of(ref));
}

Gp Operands::target(Ref ref, const Gp& spare) const {
    return home_of(ref).kind == Home::Kind::in_register ? general_register(home_of(ref)) : spare;
}

x86::Xmm Operands::target(Ref ref, const x86::Xmm& spare) const {
    return home_of(ref).kind == Home::Kind::in_register ? float_register(home_of(ref)) : spare;
}

void Operands::set(Ref ref, const Gp& from) const {
    move(home_of(ref), home_in(from));
}

void Operands::set(Ref ref, const x86::Xmm& from) const {
    move(home_of(ref), home_in(from));
}

Gp Operands::in_register(Ref ref, const Gp& spare) const {
    copy_to(target(ref, spare), ref);
    return target(ref, spare);
}

x86::Xmm Operands::in_register(Ref ref, const x86::Xmm& spare) {
    copy_to(target(ref, spare), ref);
    return target(ref, spare);
}

asmjit::Operand Operands::integer_source(Ref ref, const Gp& spare) const {
    if (const auto small = immediate(ref)) {
        return asmjit::Imm(*small);
    }
    return is_literal(graph_[ref]) ? asmjit::Operand(in_register(ref, spare)) : argument(ref).operand;
}

asmjit::Operand Operands::float_source(Ref ref) {
    if (graph_[ref].op == Op::constant) {
        const auto [entry, is_new] = constants_.try_emplace(graph_[ref].number);
        entry->second = is_new ? a.newLabel() : entry->second;
        return x86::qword_ptr(entry->second);
    }
    const Home home = home_of(ref);
    return home.kind == Home::Kind::in_register ? asmjit::Operand(float_register(home))
                                                : in_frame(home.number);
}

Mem Operands::memory(Ref base, std::int64_t offset, std::uint32_t size, const Gp& spare) const {
    return graph_[base].op == Op::frame_address ? at(frame_, graph_[base].number + offset, size)
                                                : at(in_register(base, spare), offset, size);
}

void Operands::move_all(std::span<const Ref> sources, std::span<const Home> targets) {
    struct Move {
        Home to;
        Home from;
        bool is_float;
    };
    std::vector<Move> moves;
    for (std::size_t index = 0; index < sources.size(); ++index) {
        if (const Ref source = sources[index];
            !is_literal(graph_[source]) && home_of(source) != targets[index]) {
            moves.push_back({targets[index], home_of(source), graph_[source].is_float});
        }
    }
    while (!moves.empty()) {
        const auto ready = std::ranges::find_if(moves, [&](const Move& it) {
            return std::ranges::find(moves, it.to, &Move::from) == moves.end();
        });
        if (ready != moves.end()) {
            move(ready->to, ready->from);
            moves.erase(ready);
            continue;
        }
        // All that is left are cycles. Putting one value aside opens its cycle.
        const Home blocked = moves.front().from;
        const Home aside = moves.front().is_float ? home_in(x86::xmm0) : home_in(x86::rax);
        move(aside, blocked);
        for (Move& it : moves) {
            it.from = it.from == blocked ? aside : it.from;
        }
    }
    for (std::size_t index = 0; index < sources.size(); ++index) {
        if (is_literal(graph_[sources[index]]) && targets[index].kind != Home::Kind::none) {
            move_literal(targets[index], sources[index]);
        }
    }
}

void Operands::save(RegisterMask registers) const {
    for (; registers != 0; registers &= registers - 1) {
        const int number = std::countr_zero(registers);
        move({Home::Kind::in_frame, saved_offset(number)}, {Home::Kind::in_register, number});
    }
}

void Operands::restore(RegisterMask registers) const {
    for (; registers != 0; registers &= registers - 1) {
        const int number = std::countr_zero(registers);
        move({Home::Kind::in_register, number}, {Home::Kind::in_frame, saved_offset(number)});
    }
}

void Operands::emit_constants() {
    a.begin_data();
    for (const auto& [bits, label] : constants_) {
        a.bind(label);
        a.embedInt64(bits);
    }
}

} // namespace uthunk::jit::compiler
