#pragma once

// What has become of a Lua function, for its author.

#include "jit/compiler/compiler.hpp"

namespace uthunk::jit::compiler {

struct Explanation {
    // A place at which the code leaves work to Lua.
    struct Exit {
        int line;
        std::string cause;
        const char* kind;
        std::uint64_t count; // how often it has handed over the rest of a call
    };

    bool is_compiled = false;
    std::string reason;
    std::string ir;
    std::string listing;
    std::size_t code_size = 0;
    std::vector<Exit> exits;
};

// A function that is inlined into another's code is explained by that code.
Explanation explain(Compiler& compiler, const LClosure* function);

} // namespace uthunk::jit::compiler
