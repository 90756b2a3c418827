#include "jit/compiler/back/source_lines.hpp"

#include "jit/compiler/lua_headers.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

// A chunk that is loaded from a string has all of that for its name.
constexpr std::size_t longest_source = 512;

} // namespace

void SourceLines::add(std::size_t offset, const Context* context, int pc) {
    if (context == nullptr || context->function == nullptr) {
        return;
    }
    const CodeLabel::Line line{static_cast<std::uint32_t>(offset), number_of(*context),
                               luaG_getfuncline(context->function, pc)};
    if (lines_.empty() || lines_.back().function != line.function || lines_.back().number != line.number) {
        lines_.push_back(line);
    }
}

void SourceLines::move_into(CodeLabel& label) {
    label.functions = std::move(functions_);
    label.lines = std::move(lines_);
}

int SourceLines::number_of(const Context& context) {
    if (const auto known = numbers_.find(&context); known != numbers_.end()) {
        return known->second;
    }
    const TString* source = context.function->source;
    CodeLabel::Function function{
        source != nullptr ? std::string(getstr(source), std::min(tsslen(source), longest_source)) : "=?"};
    if (const Context* caller = context.caller; caller != nullptr && caller->function != nullptr) {
        const auto call = std::ranges::find(caller->callees, &context, &std::pair<int, Context*>::second);
        function.caller = number_of(*caller);
        function.caller_line =
            call != caller->callees.end() ? luaG_getfuncline(caller->function, call->first) : 0;
    }
    functions_.push_back(std::move(function));
    return numbers_[&context] = static_cast<int>(functions_.size()) - 1;
}

} // namespace uthunk::jit::compiler
