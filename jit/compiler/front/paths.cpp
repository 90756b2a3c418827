// The order in which paths are followed, and where they meet.

#include "jit/compiler/compiler.hpp"
#include "jit/compiler/front/outline.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

// Of one instruction. Beyond these, types are given up first, and then tables are made.
constexpr std::size_t most_versions = 4;
// Looking for one takes time. Dropping the oldest only has a check done again.
constexpr std::size_t most_facts = 400;

// In nanoseconds.
constexpr int saving_of_entry = 18;
constexpr int cost_of_taking_frame = -6;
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

Translator::Translator(Unit& unit, const LClosure* closure) : Builder(unit), closure_(closure) {}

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
    store_captured(false);
    Registers live = frame().context->analysis().live[static_cast<std::size_t>(frame().pc)];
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
    if (unit_.is_framed()) {
        enter_real_frame();
    } else {
        const std::vector<Value> arguments = unit_.root->translate_arguments(*this, call_);
        enter_root(value_of(Type::lua_function, object(closure_)), arguments);
    }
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
    unit_.gain = (unit_.is_framed() ? cost_of_taking_frame : saving_of_entry) +
                 saved / std::max(unit_.feedback->observed_calls, 1U);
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
    if (!unit_.is_framed()) {
        graph.is_linked = true;
        guard(
            equals(load(Width::u8, address(&hub), offsetof(uthunk_compiler, must_stop), Memory::scratch), 0),
            Exit::Kind::interrupt, cause);
    } else if (after_call) {
        guard(!equals(load(Width::i64, address(&unit_.candidate), 0, Memory::scratch), 0),
              Exit::Kind::interrupt, cause);
    }
    if (after_call || unit_.is_framed()) {
        guard(equals(load(Width::u32, running_thread(), offsetof(lua_State, hookmask), Memory::scratch), 0),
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
            const Value settled = compiler()
                                      .hosts.at(object.recipe->host)
                                      ->settle(*this, {.types = object.recipe->types, .unmade = number});
            for (Value& slot : path.lua.slots) {
                slot = slot.unmade == number ? settled : slot;
            }
            path.lua.unmade[static_cast<std::size_t>(number)].made = value_of(Type::nil);
            drop_snapshot();
        }
    }
    store_captured(true);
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
    const auto& loops = frame().context->analysis().loops;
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
        joined.is_in_stack = true;
        for (const Outline& outline : outlines) {
            joined.is_in_stack = joined.is_in_stack && outline.leaves[leaf].value->is_in_stack;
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
            first.has_spared = first.has_spared || it->has_spared;
            first.has_allocated = first.has_allocated || it->has_allocated;
        }
    }
    first.block = block;
}

} // namespace uthunk::jit::compiler
