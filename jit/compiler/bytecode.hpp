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

// The first instruction of its body. The one before it moves the extra arguments.
inline int start_of(const Proto& function) {
    return function.is_vararg != 0 ? 1 : 0;
}

// One past the last slot of its frame, which starts with the function itself.
inline int frame_end_of(const Proto& function) {
    return 1 + function.maxstacksize;
}

// Such a function does not tell for how long its locals keep their values alive.
inline bool is_stripped(const Proto& function) {
    return function.lineinfo == nullptr;
}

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
    // Before each instruction: those that a closure may share, so that Lua's stack has to hold them.
    std::vector<Registers> captured;
    bool declares_to_close = false;
    std::map<int, Loop> loops; // by their first instruction
};

} // namespace uthunk::jit::compiler
