#pragma once

// What follows from a function's bytecode alone.

#include "jit/compiler/lua_headers.hpp"

#include <bitset>
#include <map>
#include <vector>

namespace uthunk::jit::compiler {

using Registers = std::bitset<256>;

// An instruction that takes all values up to the top reads every register from its first on.
Registers registers_read(const Proto& function, int pc);

struct Loop {
    int last = 0; // the last instruction that jumps back to its start
    Registers assigned;
};

struct Bytecode {
    explicit Bytecode(const Proto& function);

    // Before each instruction. A local counts for its whole scope, since it keeps its value alive for as
    // long.
    std::vector<Registers> live;
    std::vector<std::uint8_t> local_counts;
    std::map<int, Loop> loops; // by their first instruction
};

} // namespace uthunk::jit::compiler
