#pragma once

#include "jit/compiler/feedback.hpp"
#include "jit/x64/code.hpp"

#include <map>

namespace uthunk::jit::compiler {

// Notes which line of Lua each part of the code stands for, so that a crash there can name it.
class SourceLines {
public:
    // The code from that offset on is for that instruction. The context may be null.
    void add(std::size_t offset, const Context* context, int pc);
    void move_into(CodeLabel& label);

private:
    int number_of(const Context& context);

    std::map<const Context*, int> numbers_;
    std::vector<CodeLabel::Function> functions_;
    std::vector<CodeLabel::Line> lines_;
};

} // namespace uthunk::jit::compiler
