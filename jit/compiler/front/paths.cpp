// The order in which paths are followed, and where they meet.

#include "jit/compiler/compiler.hpp"
#include "jit/compiler/front/translator.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

// Of one instruction. Beyond these, types are given up first, and then tables are made.
constexpr std::size_t most_versions = 4;
// Of a loop, each entered from the one before.
constexpr std::size_t most_loop_versions = 4;
// Looking for one takes time. Dropping the oldest only has a check done again.
constexpr std::size_t most_facts = 400;

// In nanoseconds.
constexpr int saving_of_entry = 18;
constexpr int saving_of_instruction = 2;
constexpr int cost_of_exit = -70;

// Both are sorted by their serials.
template <class Entry>
void keep_common(std::vector<Entry>& entries, const std::vector<Entry>& others) {
    std::erase_if(entries, [&, other = others.begin()](const Entry& entry) mutable {
        while (other != others.end() && other->serial < entry.serial) {
            ++other;
        }
        return other == others.end() || other->serial != entry.serial;
    });
}

bool is_unsettled(const Unmade& object) {
    return object.recipe != nullptr && object.recipe->lasts == Recipe::Lasts::until_next_instruction;
}

} // namespace

// A path's values, apart from their types and what computes them.
struct Translator::Outline {
    struct Leaf {
        Value* value;
        int slot; // -1 within an unmade value
        bool is_local;
    };

    explicit Outline(LuaStack& lua) {
        lua.compact();
        std::vector<bool> is_local(lua.slots.size());
        for (const Frame& frame : lua.frames) {
            shape.insert(shape.end(), {frame.function, frame.open_top, frame.is_tail_call});
            const int end =
                frame.base() + bytecode_of(*frame.context).local_counts[static_cast<std::size_t>(frame.pc)];
            std::fill(is_local.begin() + frame.function,
                      is_local.begin() + std::min(end, static_cast<int>(is_local.size())), true);
        }
        for (const ToClose& variable : lua.to_close) {
            shape.insert(shape.end(), {variable.slot, reinterpret_cast<std::int64_t>(variable.metatable)});
        }
        for (std::size_t slot = 0; slot < lua.slots.size(); ++slot) {
            add(lua.slots[slot], static_cast<int>(slot), is_local[slot]);
        }
        for (Unmade& object : lua.unmade) {
            shape.insert(shape.end(), {reinterpret_cast<std::int64_t>(object.recipe), object.array_size,
                                       object.hash_size, std::ssize(object.fields)});
            for (Unmade::Field& field : object.fields) {
                shape.insert(shape.end(),
                             {field.key.types.bits(), static_cast<std::int64_t>(field.key.payload)});
                add(field.value, -1, false);
            }
            shape.push_back(object.metatable.types.bits());
            add(object.metatable, -1, false);
        }
    }

    void add(Value& value, int slot, bool is_local) {
        if (!value.types.empty()) {
            shape.insert(shape.end(), {slot, value.unmade});
        }
        if (value.is_real()) {
            leaves.push_back({&value, slot, is_local});
        }
    }

    // A temporary is soon gone, so a version for each of its types costs little code.
    [[nodiscard]] std::vector<std::int64_t> shape_with_types() const {
        std::vector<std::int64_t> typed = shape;
        for (const Leaf& leaf : leaves) {
            typed.push_back(leaf.is_local ? 0 : leaf.value->types.bits());
        }
        return typed;
    }

    std::vector<std::int64_t> shape;
    std::vector<Leaf> leaves;
};

struct Translator::LoopVersion {
    std::size_t block;
    std::size_t depth; // of its frame
    const Context* context;
    int first;
    int last;
    std::vector<std::int64_t> shape;
    std::vector<Types> carried; // for each leaf; none if the loop leaves it alone
};

Translator::Translator(Unit& unit, const LClosure* function) : Builder(unit), closure_(function) {}

lua_State* Translator::thread() const {
    return compiler().thread;
}

void Translator::weigh(int nanoseconds) {
    if (!has_ended()) {
        auto& [saving, cost] = weights_[&site()];
        saving = std::max(saving, nanoseconds);
        cost = std::min(cost, nanoseconds);
    }
}

Translator::Position Translator::position() const {
    Position position;
    position.reserve(2 * path.lua.frames.size());
    for (const Frame& frame : path.lua.frames) {
        position.insert(position.end(), {frame.context->number, frame.pc});
    }
    return position;
}

void Translator::enqueue() {
    if (has_ended()) {
        return;
    }
    Registers live = bytecode_of(*frame().context).live[static_cast<std::size_t>(frame().pc)];
    // A variable is closed after its scope has ended.
    for (const ToClose& variable : path.lua.to_close) {
        if (variable.slot >= frame().base()) {
            live.set(static_cast<std::size_t>(variable.slot - frame().base()));
        }
    }
    std::vector<Value>& slots = path.lua.slots;
    for (auto slot = static_cast<std::size_t>(frame().base()), number = std::size_t{0}; slot < slots.size();
         ++slot, ++number) {
        slots[slot] = number < live.size() && live[number] ? slots[slot] : Value();
    }
    while (slots.back().types.empty()) {
        slots.pop_back();
    }
    path.lua.compact();
    if (path.facts.size() > most_facts) {
        path.facts.erase(path.facts.begin(), path.facts.begin() + most_facts / 4);
    }
    path.is_past_loop_start = false;
    leave_loops();
    std::vector<Path>& paths = waiting_[position()];
    paths.push_back(std::move(path));
}

void Translator::run() {
    call_ = append({.op = Op::argument});
    TValue function;
    setclLvalue(thread(), &function, const_cast<LClosure*>(closure_));
    const std::vector<Value> arguments = unit_.root.translate_arguments(*this, call_);
    enter_root(constant(function), arguments);
    enqueue();
    while (!waiting_.empty()) {
        std::vector<Path> paths = std::move(waiting_.extract(waiting_.begin()).mapped());
        merge(paths);
        replays_ = std::move(paths);
        while (!replays_.empty()) {
            path = std::move(replays_.back());
            replays_.pop_back();
            drop_snapshot();
            advance();
        }
    }
    double saved = 0;
    for (const auto& [site, weight] : weights_) {
        saved += static_cast<double>(site->runs) * (weight.first + weight.second);
    }
    unit_.gain = saving_of_entry + saved / std::max(unit_.feedback->observed_calls, 1U);
}

void Translator::advance() {
    if (!has_ended() && prepare_instruction()) {
        weigh(saving_of_instruction);
        const Site& translated = site();
        translate();
        if (!graph.exits.empty() && has_ended() && graph.operations.back().op == Op::exit &&
            graph.exits.back().kind == Exit::Kind::unsupported) {
            weights_[&translated].second = cost_of_exit;
        }
        enqueue();
    }
}

void Translator::poll(bool after_call) {
    static const char* const cause =
        "the time limit, a debug hook or a change to the code needs the interpreter";
    const uthunk_compiler& hub = hub_of(thread());
    graph.is_linked = true;
    guard(equals(load(Width::u8, address(&hub), offsetof(uthunk_compiler, must_stop), Memory::scratch), 0),
          Exit::Kind::interrupt, cause);
    if (after_call) {
        guard(equals(load(Width::u32, address(thread()), offsetof(lua_State, hookmask), Memory::scratch), 0),
              Exit::Kind::interrupt, cause);
    }
}

// Each part records that it is done, since a branch has all of this run again.
bool Translator::prepare_instruction() {
    if (std::exchange(path.has_called, false)) {
        poll(true);
    }
    for (int number = 0; number < std::ssize(path.lua.unmade); ++number) {
        const Unmade& object = path.lua.unmade[static_cast<std::size_t>(number)];
        if (is_unsettled(object) && object.made.types.empty()) {
            const Value settled =
                compiler().host->settle(*this, {.types = object.recipe->types, .unmade = number});
            for (Value& slot : path.lua.slots) {
                slot = slot.unmade == number ? settled : slot;
            }
            path.lua.unmade[static_cast<std::size_t>(number)].made = value_of(Type::nil);
            drop_snapshot();
        }
    }
    // The interpreter does the work of these without a report.
    const OpCode op = instruction().op;
    const bool is_silent = op == OP_JMP || op == OP_TFORCALL || op == OP_TFORLOOP ||
                           (frame().pc > 0 && instruction(-1).op == OP_TAILCALL);
    if (!site().has_run && !is_silent) {
        leave(Exit::Kind::unseen, "this code had not run yet");
    }
    if (has_ended()) {
        return false;
    }
    if (site().has_run) {
        graph.blocks[path.block].heat = site().runs;
    }
    const auto& loops = bytecode_of(*frame().context).loops;
    if (const auto loop = loops.find(frame().pc); loop != loops.end() && !path.is_past_loop_start) {
        return enter_loop(loop->second);
    }
    return true;
}

void Translator::make_all(bool (*is_wanted)(const Unmade&)) {
    path.lua.compact();
    drop_snapshot();
    for (int number = 0; number < std::ssize(path.lua.unmade); ++number) {
        if (const Unmade& object = path.lua.unmade[static_cast<std::size_t>(number)];
            !is_unsettled(object) && is_wanted(object)) {
            make({.types = Type::table, .unmade = number});
        }
    }
}

void Translator::merge(std::vector<Path>& paths) {
    if (paths.size() == 1) {
        return;
    }
    std::map<std::pair<std::vector<std::int64_t>, std::vector<std::size_t>>, std::vector<Path*>> groups;
    const auto regroup = [&](bool by_types) {
        groups.clear();
        for (Path& it : paths) {
            if (it.block != Path::ended) {
                const Outline outline(it.lua);
                // Paths in different versions of a loop stay apart, or neither could jump back to its own.
                groups[{by_types ? outline.shape_with_types() : outline.shape, it.loops}].push_back(&it);
            }
        }
        return groups.size() <= most_versions;
    };
    if (!regroup(true) && !regroup(false)) {
        for (Path& it : paths) {
            std::swap(path, it);
            make_all([](const Unmade&) { return true; });
            std::swap(path, it);
        }
        regroup(false);
    }
    std::vector<std::vector<Path*>> in_order;
    in_order.reserve(groups.size());
    for (auto& [shape, group] : groups) {
        in_order.push_back(std::move(group));
    }
    std::ranges::sort(in_order); // so that the code does not depend on addresses
    std::vector<Path> merged;
    for (std::vector<Path*>& group : in_order) {
        merge_group(group);
        merged.push_back(std::move(*group.front()));
    }
    paths = std::move(merged);
}

void Translator::merge_group(std::vector<Path*>& group) {
    if (group.size() == 1) {
        return;
    }
    std::vector<Outline> outlines;
    outlines.reserve(group.size());
    for (Path* it : group) {
        outlines.emplace_back(it->lua);
    }
    const std::size_t block = graph.blocks.size();
    graph.blocks.emplace_back();
    // Returns the one result that all paths have, or a phi for theirs.
    const auto join = [&](auto result_of) {
        std::vector<Ref> results;
        for (std::size_t index = 0; index < group.size(); ++index) {
            std::swap(path, *group[index]);
            results.push_back(result_of(outlines[index]));
            std::swap(path, *group[index]);
        }
        if (std::ranges::count(results, results.front()) == std::ssize(results)) {
            return results.front();
        }
        for (std::size_t index = 0; index < group.size(); ++index) {
            graph.blocks[group[index]->block].passed.push_back(results[index]);
        }
        return add_phi(block, graph[results.front()].is_float);
    };
    for (std::size_t leaf = 0; leaf < outlines.front().leaves.size(); ++leaf) {
        Value joined;
        for (const Outline& outline : outlines) {
            joined.types = joined.types | outline.leaves[leaf].value->types;
        }
        joined.tag = join([&](const Outline& outline) { return outline.leaves[leaf].value->tag; });
        joined.payload = join([&](const Outline& outline) {
            const Value& value = *outline.leaves[leaf].value;
            return joined.types == Type::number ? value.payload : boxed(value);
        });
        *outlines.front().leaves[leaf].value = joined;
    }
    Path& first = *group.front();
    for (Path* it : group) {
        graph.blocks[block].heat = std::max(graph.blocks[block].heat, graph.blocks[it->block].heat);
        std::swap(path, *it);
        terminate({.op = Op::jump}, {block});
        std::swap(path, *it);
        if (it != &first) {
            keep_common(first.facts, it->facts);
            keep_common(first.cells, it->cells);
            first.has_called = first.has_called || it->has_called;
            first.has_allocated = first.has_allocated || it->has_allocated;
        }
    }
    first.block = block;
}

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
    path.has_allocated = false;
    const Ref debt =
        load(Width::i64, address(thread()->l_G), offsetof(global_State, GCdebt), Memory::scratch);
    replays_.push_back(split({Test::less, integer(0), debt}));
    graph.blocks[path.block].heat = 0;
    step(Exit::Kind::collection);
    path.has_allocated = false;
}

// Returns false if the path has ended, in a jump back or otherwise.
bool Translator::enter_loop(const Loop& loop) {
    std::vector<const LoopVersion*> versions;
    for (const std::size_t number : path.loops) {
        const LoopVersion& version = *loop_versions_[number];
        if (version.depth + 1 == path.lua.frames.size() && version.first == frame().pc) {
            versions.push_back(&version);
        }
    }
    if (versions.size() >= 2) {
        make_all([](const Unmade&) { return true; });
    } else {
        make_all([](const Unmade& it) {
            return it.recipe != nullptr && it.recipe->lasts < Recipe::Lasts::until_call;
        });
    }
    if (has_ended()) {
        return false;
    }
    const Outline outline(path.lua);
    drop_snapshot();
    for (const LoopVersion* version : versions) {
        const auto fits = [](const Outline::Leaf& leaf, Types carried) {
            return carried.empty() || leaf.value->is(carried);
        };
        if (version->shape != outline.shape || !std::ranges::equal(outline.leaves, version->carried, fits)) {
            continue;
        }
        if (path.has_allocated) {
            let_collector_run();
            return enter_loop(loop);
        }
        for (std::size_t leaf = 0; leaf < outline.leaves.size(); ++leaf) {
            if (!version->carried[leaf].empty()) {
                pass_to_loop(*outline.leaves[leaf].value, version->carried[leaf]);
            }
        }
        terminate({.op = Op::jump}, {version->block});
        return false;
    }
    if (versions.size() == most_loop_versions) {
        leave(Exit::Kind::unsupported, "the values in this loop keep changing their kind");
        return false;
    }
    begin_loop_version(loop, versions.size());
    return true;
}

void Translator::pass_to_loop(const Value& value, Types carried) {
    const Ref payload = carried == Type::number ? value.payload : boxed(value);
    std::vector<Ref>& passed = graph.blocks[path.block].passed;
    passed.insert(passed.end(), {value.tag, payload});
}

void Translator::begin_loop_version(const Loop& loop, std::size_t earlier_versions) {
    const Outline outline(path.lua);
    const auto version = std::make_shared<LoopVersion>(LoopVersion{
        add_block(), path.lua.frames.size() - 1, frame().context, frame().pc, loop.last, outline.shape, {}});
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
    terminate({.op = Op::jump}, {version->block});
    path.block = version->block;
    path.loops.push_back(loop_versions_.size());
    loop_versions_.push_back(version);
    path.is_past_loop_start = true;
    forget(Memory::until_call);
    drop_snapshot();
    poll(false);
}

} // namespace uthunk::jit::compiler
