// What is left to do once the builder has folded constants, reused results and dropped repeated guards.

#include "jit/compiler/ir/graph.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

bool only_exits(const Graph& graph, const BasicBlock& block) {
    return graph[block.body.back()].op == Op::exit && block.body.size() == 1;
}

// A branch's successors have no other predecessor, so the one that goes on can join the block.
void turn_branches_into_guards(Graph& graph) {
    for (BasicBlock& block : graph.blocks) {
        while (!block.body.empty() && graph[block.body.back()].op == Op::branch) {
            const bool exits_if_true = only_exits(graph, graph.blocks[block.successors[0]]);
            const BasicBlock& leaving = graph.blocks[block.successors[exits_if_true ? 0 : 1]];
            if (!only_exits(graph, leaving)) {
                break;
            }
            Operation& guard = graph[block.body.back()];
            guard.op = Op::guard;
            guard.is_negated = guard.is_negated != exits_if_true;
            guard.exit = graph[leaving.body.back()].exit;
            BasicBlock rest = std::exchange(graph.blocks[block.successors[exits_if_true ? 1 : 0]], {});
            block.body.insert(block.body.end(), rest.body.begin(), rest.body.end());
            block.successors = std::move(rest.successors);
            block.passed = std::move(rest.passed);
            block.heat = std::max(block.heat, rest.heat);
        }
    }
}

// In reverse post-order, with the hotter successor straight after its branch.
void order_blocks(Graph& graph) {
    std::vector<bool> is_reached(graph.blocks.size());
    std::vector<std::size_t> way{0};
    is_reached[0] = true;
    while (!way.empty()) {
        const auto colder = [&](std::size_t left, std::size_t right) {
            return std::pair<bool, std::uint32_t>(is_reached[left], graph.blocks[left].heat) <=
                   std::pair<bool, std::uint32_t>(is_reached[right], graph.blocks[right].heat);
        };
        const std::vector<std::size_t>& successors = graph.blocks[way.back()].successors;
        if (std::ranges::all_of(successors, [&](std::size_t it) { return bool(is_reached[it]); })) {
            graph.order.push_back(way.back());
            way.pop_back();
        } else {
            way.push_back(colder(successors.back(), successors.front()) ? successors.back()
                                                                        : successors.front());
            is_reached[way.back()] = true;
        }
    }
    std::ranges::reverse(graph.order);
}

// What each phi is given, by its Ref.
std::vector<std::vector<Ref>> inputs_of_phis(const Graph& graph) {
    std::vector<std::vector<Ref>> inputs(graph.operations.size());
    for (const std::size_t number : graph.order) {
        const BasicBlock& block = graph.blocks[number];
        for (std::size_t index = 0; index < block.passed.size(); ++index) {
            inputs[number_of(graph.blocks[block.successors[0]].phis[index])].push_back(block.passed[index]);
        }
    }
    return inputs;
}

// A loop gets a phi for all that it might change, and most keep their value.
void bypass_constant_phis(Graph& graph) {
    const auto inputs = inputs_of_phis(graph);
    std::vector<Ref> replacements(graph.operations.size());
    const auto resolve = [&](Ref& ref) {
        while (replacements[number_of(ref)] != Ref::none) {
            ref = replacements[number_of(ref)];
        }
    };
    bool has_replaced = false;
    for (bool has_changed = true; std::exchange(has_changed, false);) {
        for (const std::size_t number : graph.order) {
            for (const Ref phi : graph.blocks[number].phis) {
                Ref only = Ref::none;
                const auto is_same = [&](Ref input) {
                    resolve(input);
                    return input == phi || input == (only = only == Ref::none ? input : only);
                };
                if (replacements[number_of(phi)] == Ref::none &&
                    std::ranges::all_of(inputs[number_of(phi)], is_same)) {
                    replacements[number_of(phi)] = only;
                    has_changed = has_replaced = true;
                }
            }
        }
    }
    if (!has_replaced) {
        return;
    }
    for (Operation& operation : graph.operations) {
        std::ranges::for_each(operation.operands, resolve);
    }
    for (BasicBlock& block : graph.blocks) {
        std::ranges::for_each(block.passed, resolve);
    }
    for (LuaStack& snapshot : graph.snapshots) {
        snapshot.for_each_value([&](Value& value) {
            resolve(value.tag);
            resolve(value.payload);
        });
    }
}

// Returns how often each result that stays is used.
std::vector<std::uint32_t> remove_unused(Graph& graph) {
    const auto inputs = inputs_of_phis(graph);
    std::vector<std::uint32_t> uses(graph.operations.size());
    std::vector<bool> is_counted(graph.snapshots.size());
    std::vector<Ref> pending;
    const auto use = [&](Ref ref) {
        if (ref != Ref::none && uses[number_of(ref)]++ == 0 && !graph[ref].has_effect()) {
            pending.push_back(ref);
        }
    };
    for (const std::size_t number : graph.order) {
        std::ranges::copy_if(graph.blocks[number].body, std::back_inserter(pending),
                             [&](Ref ref) { return graph[ref].has_effect(); });
    }
    while (!pending.empty()) {
        const Ref ref = pending.back();
        pending.pop_back();
        const Operation& operation = graph[ref];
        std::ranges::for_each(operation.operands, use);
        std::ranges::for_each(inputs[number_of(ref)], use);
        if (operation.exit != Operation::no_exit) {
            const std::size_t snapshot = graph.exits[static_cast<std::size_t>(operation.exit)].snapshot;
            if (!is_counted[snapshot]) {
                is_counted[snapshot] = true;
                graph.for_each_kept(operation, use);
            }
        }
    }
    const auto is_unused = [&](Ref ref) { return uses[number_of(ref)] == 0 && !graph[ref].has_effect(); };
    for (const std::size_t number : graph.order) {
        BasicBlock& block = graph.blocks[number];
        std::erase_if(block.body, is_unused);
        for (std::size_t index = block.passed.size(); index-- > 0;) {
            if (is_unused(graph.blocks[block.successors[0]].phis[index])) {
                block.passed.erase(block.passed.begin() + static_cast<std::ptrdiff_t>(index));
            }
        }
    }
    for (const std::size_t number : graph.order) {
        std::erase_if(graph.blocks[number].phis, is_unused);
    }
    return uses;
}

// Whether x64 gives the same answer on the narrow value in memory as on the loaded one.
bool can_test_in_memory(const Operation& load, const Operation& test, const Operation& right) {
    if (test.test >= Test::float_equal) {
        return false;
    }
    const std::int64_t most = load.width == Width::u8    ? UINT8_MAX
                              : load.width == Width::u16 ? UINT16_MAX
                              : load.width == Width::u32 ? INT32_MAX
                                                         : -1;
    return load.width == Width::i64 ||
           (test.test != Test::less && right.op == Op::constant && right.number >= 0 && right.number <= most);
}

void fold_loads_into_tests(Graph& graph, const std::vector<std::uint32_t>& uses) {
    for (const std::size_t number : graph.order) {
        std::vector<Ref>& body = graph.blocks[number].body;
        for (std::size_t index = 1; index < body.size(); ++index) {
            Operation& test = graph[body[index]];
            const Ref before = body[index - 1];
            const Operation& load = graph[before];
            if ((test.op == Op::guard || test.op == Op::branch) && test.operands[0] == before &&
                load.op == Op::load && uses[number_of(before)] == 1 &&
                can_test_in_memory(load, test, graph[test.operands[1]])) {
                test.tests_memory = true;
                test.operands[0] = load.operands[0];
                test.number = load.number;
                test.width = load.width;
                body[index - 1] = Ref::none;
            }
        }
        std::erase(body, Ref::none);
    }
}

} // namespace

void optimise(Graph& graph) {
    turn_branches_into_guards(graph);
    order_blocks(graph);
    bypass_constant_phis(graph);
    fold_loads_into_tests(graph, remove_unused(graph));
}

} // namespace uthunk::jit::compiler
