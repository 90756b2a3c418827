#include "jit/compiler/explanation.hpp"

#include "jit/compiler/candidate.hpp"
#include "jit/compiler/policy.hpp"

#include <algorithm>
#include <ranges>

namespace uthunk::jit::compiler {
namespace {

// The higher, the better it explains the function. 0 if it has nothing to do with it.
int relevance(const Candidate& candidate, const LClosure* function) {
    const bool has_code = candidate.unit() != nullptr;
    const Feedback* feedback = candidate.feedback();
    if (candidate.closure() == function) {
        return has_code ? 7 : 4;
    }
    if (candidate.closure() == nullptr && candidate.function() == function->p) {
        return !has_code ? 2 : feedback->entry_pc == start_of(*function->p) ? 6 : 5;
    }
    const bool calls_it = feedback != nullptr &&
                          std::ranges::any_of(feedback->contexts | std::views::drop(1),
                                              [&](const Context& it) { return it.function == function->p; });
    return !calls_it ? 0 : has_code ? 3 : 1;
}

bool is_in_code(const Unit& unit, const Proto* function) {
    return std::ranges::find(unit.objects, function) != unit.objects.end();
}

// In the function's own file, if the exit is within a call from there.
int line_of(const LuaStack& snapshot, const Proto& function) {
    const auto frames = std::views::reverse(snapshot.frames);
    const auto own = std::ranges::find(frames, function.source,
                                       [](const Frame& it) { return it.context->function->source; });
    return own != frames.end() ? luaG_getfuncline(own->context->function, own->pc) : function.linedefined;
}

std::vector<Explanation::Exit> exits_of(const Unit& unit, const Proto& function) {
    constexpr std::array kinds{"guard", "unseen", "unsupported", "interrupt", "call"};
    std::vector<Explanation::Exit> exits;
    for (const Exit& exit : unit.exits) {
        if (!exit.is_in_code || exit.kind > Exit::Kind::step) {
            continue;
        }
        const int line = line_of(unit.snapshots[exit.snapshot], function);
        const auto same = std::ranges::find_if(
            exits, [&](const Explanation::Exit& it) { return it.line == line && it.cause == exit.cause; });
        if (same != exits.end()) {
            same->count += exit.count;
        } else {
            exits.push_back({line, exit.cause, kinds.at(static_cast<std::size_t>(exit.kind)), exit.count});
        }
    }
    std::ranges::sort(exits, {}, [](const Explanation::Exit& it) { return std::tie(it.line, it.cause); });
    return exits;
}

std::string reason_with_lines(const Candidate& candidate) {
    std::string reason = candidate.reason();
    if (const Unit* rejected = candidate.rejected()) {
        for (const Explanation::Exit& exit : exits_of(*rejected, *candidate.function())) {
            if (const std::string_view kind = exit.kind; kind == "unsupported" || kind == "call") {
                reason += fmt::format("; line {}: {}", exit.line, exit.cause);
            }
        }
    }
    return reason;
}

} // namespace

Explanation explain(Compiler& compiler, const LClosure* function) {
    Explanation explanation;
    const auto best = std::ranges::max_element(compiler.candidates, {},
                                               [&](const Candidate* it) { return relevance(*it, function); });
    if (best == compiler.candidates.end() || relevance(**best, function) == 0) {
        explanation.reason =
            policy() == Policy::off ? "the compiler is off" : "it has not run often enough yet";
        return explanation;
    }
    Candidate& candidate = **best;
    const Unit* unit = candidate.unit();
    if (unit != nullptr && !is_in_code(*unit, function->p)) {
        explanation.reason = "the compiled function that calls it has not inlined it";
    } else if (unit != nullptr) {
        explanation.is_compiled = true;
        explanation.code_size = unit->code_size;
        explanation.exits = exits_of(*unit, *function->p);
        candidate.build(explanation.reason, &explanation.ir, &explanation.listing);
        explanation.reason = candidate.function() != function->p ? "it is inlined into its caller"
                             : unit->feedback->entry_pc > start_of(*function->p)
                                 ? "it is compiled from a loop on"
                                 : "it is compiled";
        for (const Candidate* hook : compiler.candidates) {
            if (candidate.closure() == nullptr && hook->closure() == function &&
                hook->feedback() != nullptr) {
                explanation.reason = "it is compiled, but not into its hook: " + reason_with_lines(*hook);
            }
        }
    } else {
        explanation.reason = reason_with_lines(candidate);
        if (const Unit* rejected = candidate.rejected()) {
            explanation.exits = exits_of(*rejected, *function->p);
        }
    }
    return explanation;
}

} // namespace uthunk::jit::compiler
