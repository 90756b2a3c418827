// Loops. A loop has a version for each way in which its values are typed.
//
// The first round through a version shows what the loop leaves alone. Later rounds run in a copy that relies
// on that, which takes their loads and guards out of the loop. A path that spoils any of it goes back to the
// first.

#include "jit/compiler/compiler.hpp"
#include "jit/compiler/front/outline.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

// Each is entered from the one before. Copies do not count.
constexpr std::size_t most_loop_versions = 4;
// A copy must spare that many operations, and is made only while the graph is small.
constexpr std::size_t least_invariants = 4;
constexpr std::size_t most_operations_before_copy = 4000;
constexpr std::int64_t rounds_between_charges = 4096; // of a loop that has only spared allocations

} // namespace

struct Translator::LoopVersion {
    static const Fact* find_same_place(const Path& path, const Fact& place) {
        const auto found = std::ranges::find_if(path.facts, [&](const Fact& it) {
            return it.memory == Memory::foreign && it.left == place.left && it.number == place.number &&
                   it.variant == place.variant;
        });
        return found != path.facts.end() ? &*found : nullptr;
    }

    [[nodiscard]] bool takes(const Outline& outline, const Path& path) const {
        const auto fits = [](const Outline::Leaf& leaf, Types types) {
            return types.empty() || leaf.value->is(types);
        };
        return shape == outline.shape && std::ranges::equal(outline.leaves, carried, fits) &&
               std::ranges::all_of(stored,
                                   [&](const Fact& it) { return find_same_place(path, it) != nullptr; }) &&
               std::ranges::includes(path.facts, facts, {}, &Fact::serial) &&
               std::ranges::includes(path.cells, cells, {}, &Cell::serial);
    }

    std::size_t block;
    std::size_t depth; // of its frame
    const Context* context;
    int first;
    int last;
    std::vector<std::int64_t> shape;
    std::vector<Types> carried = {}; // for each leaf; none if the loop leaves it alone
    bool is_copy = false;
    std::size_t first_operation = 0;
    std::uint32_t serial = 0;
    // The serials of what it relies on.
    std::vector<std::uint32_t> facts = {};
    std::vector<std::uint32_t> cells = {};
    // The places in foreign memory whose values each round passes on to the next.
    std::vector<Fact> stored = {};
};

void Translator::leave_loops() {
    const std::vector<Frame>& frames = path.lua.frames;
    std::erase_if(path.loops, [&](std::size_t number) {
        const LoopVersion& loop = *loop_versions_[number];
        return loop.depth >= frames.size() || frames[loop.depth].context != loop.context ||
               frames[loop.depth].pc < loop.first || frames[loop.depth].pc > loop.last;
    });
}

// The path goes on as the rare one on which the collector is due. Another repeats the instruction without.
void Translator::let_collector_run() {
    Condition is_due = always();
    if (path.has_allocated) {
        is_due = {Test::less, integer(0),
                  load(Width::i64, address(thread()->l_G), offsetof(global_State, GCdebt), Memory::scratch)};
    } else {
        const Ref counter = address(&compiler().rounds_without_garbage);
        const Ref count = offset_by(load(Width::i64, counter, 0, Memory::scratch), 1);
        store(Width::i64, counter, 0, count, Memory::scratch);
        is_due = !Condition{Test::any_bits, count, integer(rounds_between_charges - 1)};
    }
    path.has_allocated = path.has_spared = false;
    replays_.push_back(split(is_due));
    graph.blocks[path.block].heat = 0;
    // It is too rare to keep a copy of the loop from being made.
    const auto forgotten_before = forgotten_at_;
    unit_.is_framed() ? collect_in_real_frame() : step(Exit::Kind::collection);
    forgotten_at_ = forgotten_before;
    path.has_allocated = false;
}

// Returns false if the path has ended, in a jump back or otherwise.
bool Translator::enter_loop(const Loop& loop) {
    std::vector<const LoopVersion*> versions;
    std::size_t count = 0;
    for (const std::size_t number : path.loops) {
        const LoopVersion& version = *loop_versions_[number];
        if (version.depth + 1 == path.lua.frames.size() && version.first == frame().pc) {
            versions.insert(version.is_copy ? versions.begin() : versions.end(), &version);
            count += version.is_copy ? 0 : 1;
        }
    }
    make_all([](const Unmade& it) {
        return it.recipe != nullptr && it.recipe->lasts < Recipe::Lasts::until_call;
    });
    const auto find_version = [&] {
        const Outline outline(path.lua);
        drop_snapshot();
        return std::ranges::find_if(versions,
                                    [&](const LoopVersion* it) { return it->takes(outline, path); });
    };
    auto version = find_version();
    if (version == versions.end() && count >= 2) {
        make_all([](const Unmade&) { return true; });
        version = find_version();
    }
    if (has_ended()) {
        return false;
    }
    if (version != versions.end()) {
        return jump_back(loop, **version, count);
    }
    if (count == most_loop_versions) {
        leave(Exit::Kind::unsupported, "the values in this loop keep changing their kind");
        return false;
    }
    begin_loop_version(loop, count, false);
    return true;
}

// Returns true if the path goes on in a copy of the version after all.
bool Translator::jump_back(const Loop& loop, const LoopVersion& version, std::size_t earlier_versions) {
    if (path.has_allocated || path.has_spared) {
        let_collector_run();
        return !has_ended() && enter_loop(loop);
    }
    // If a later version has begun, this one has an inner loop or a copy already.
    if (!version.is_copy && &version == loop_versions_.back().get() && graph.blocks[path.block].heat > 0 &&
        graph.operations.size() < most_operations_before_copy && keep_invariants(version)) {
        begin_loop_version(loop, earlier_versions - 1, true);
        return true;
    }
    const Outline outline(path.lua);
    for (std::size_t leaf = 0; leaf < outline.leaves.size(); ++leaf) {
        if (!version.carried[leaf].empty()) {
            pass_to_loop(*outline.leaves[leaf].value, version.carried[leaf]);
        }
    }
    for (const Fact& place : version.stored) {
        graph.blocks[path.block].passed.push_back(LoopVersion::find_same_place(path, place)->result);
    }
    terminate({.op = Op::jump}, {version.block});
    return false;
}

// Drops what the next round would have to find out anew. Returns whether much is left.
bool Translator::keep_invariants(const LoopVersion& version) {
    std::vector<bool> varies(graph.operations.size());
    const auto is_varying = [&](Ref ref) { return bool(varies[number_of(ref)]); };
    for (std::size_t number = version.first_operation; number < varies.size(); ++number) {
        const Operation& operation = graph.operations[number];
        varies[number] = operation.op == Op::phi || (operation.has_effect() && operation.op != Op::native) ||
                         std::ranges::any_of(operation.operands, is_varying);
    }
    const auto is_lost = [&](Memory memory) {
        return forgotten_at_.at(static_cast<std::size_t>(memory)) > version.serial;
    };
    // Another thread may write memory that is not Lua's, and a loop that only reads it may be waiting for
    // that.
    std::erase_if(path.facts, [&](const Fact& fact) {
        return is_varying(fact.left) || is_varying(fact.right) || fact.memory == Memory::host ||
               is_lost(fact.memory) || (fact.memory == Memory::foreign && !fact.is_stored);
    });
    std::erase_if(path.cells, [&](const Cell& cell) {
        return is_varying(cell.base) || is_lost(Memory::table_layout) ||
               std::ranges::any_of(written_cells_, [&](const Cell& it) {
                   return it.serial > version.serial && may_be_same(cell, it);
               });
    });
    const auto is_spared = [&](const Fact& fact) {
        return fact.serial > version.serial && fact.memory != Memory::fixed;
    };
    return std::ranges::any_of(path.facts, &Fact::is_stored) ||
           static_cast<std::size_t>(std::ranges::count_if(path.facts, is_spared)) + 2 * path.cells.size() >=
               least_invariants;
}

void Translator::pass_to_loop(const Value& value, Types carried) {
    const Ref payload = carried == Type::number ? value.payload : boxed(value);
    std::vector<Ref>& passed = graph.blocks[path.block].passed;
    passed.insert(passed.end(), {value.tag, payload});
}

void Translator::begin_loop_version(const Loop& loop, std::size_t earlier_versions, bool keeps_facts) {
    const Outline outline(path.lua);
    const auto version = std::make_shared<LoopVersion>(LoopVersion{
        add_block(), path.lua.frames.size() - 1, frame().context, frame().pc, loop.last, outline.shape});
    version->first_operation = graph.operations.size();
    for (const Outline::Leaf& leaf : outline.leaves) {
        const int number = leaf.slot - frame().base();
        const bool is_carried =
            leaf.slot < 0 || (number >= 0 && loop.assigned[static_cast<std::size_t>(number)]);
        // The second version is for a sum that starts as an integer. A third takes anything.
        const Types types = !is_carried                               ? Types()
                            : earlier_versions >= 2 && leaf.slot >= 0 ? Types::all()
                                                                      : leaf.value->types;
        version->carried.push_back(types);
        if (is_carried) {
            pass_to_loop(*leaf.value, types);
            const Ref tag = add_phi(version->block, false);
            const Ref payload = add_phi(version->block, types == Type::number);
            *leaf.value = types.is_single() ? value_of(types.first(), payload) : Value{tag, payload, types};
        }
    }
    for (Fact& fact : path.facts) {
        if (keeps_facts && fact.is_stored) {
            graph.blocks[path.block].passed.push_back(fact.result);
            fact.result = add_phi(version->block, graph[fact.result].is_float);
            version->stored.push_back(fact);
        }
    }
    terminate({.op = Op::jump}, {version->block});
    path.block = version->block;
    path.loops.push_back(loop_versions_.size());
    loop_versions_.push_back(version);
    path.is_past_loop_start = true;
    if (!keeps_facts) {
        forget(Memory::until_call);
    }
    version->is_copy = keeps_facts;
    version->serial = next_serial();
    for (const Fact& fact : path.facts) {
        if (fact.memory != Memory::fixed && !fact.is_stored) {
            version->facts.push_back(fact.serial);
        }
    }
    std::ranges::transform(path.cells, std::back_inserter(version->cells), &Cell::serial);
    drop_snapshot();
    poll(false);
}

} // namespace uthunk::jit::compiler
