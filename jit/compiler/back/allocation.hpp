#pragma once

// Gives each result of the IR one register, or one place in the frame, for its whole life.

#include "jit/compiler/ir/graph.hpp"

namespace uthunk::jit::compiler {

// Registers are numbered as in Activation::registers.
using RegisterMask = std::uint32_t;
inline constexpr unsigned first_float_register = 16;

struct Home {
    enum class Kind : std::uint8_t { none, in_register, in_frame };

    bool operator==(const Home&) const = default;

    Kind kind = Kind::none;  // for a literal, or a result that nothing uses
    std::int32_t number = 0; // the register's, or an offset from the Activation
};

struct Allocation {
    // Both by Ref.
    std::vector<Home> homes;
    std::vector<RegisterMask> live_across; // the registers whose values outlast the operation

    RegisterMask used = 0;
    RegisterMask preserved = 0; // those that a call leaves as they are
};

// Adds the places to the graph's frame.
Allocation allocate(Graph& graph, Abi abi);

} // namespace uthunk::jit::compiler
