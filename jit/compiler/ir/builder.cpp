#include "jit/compiler/ir/builder.hpp"

#include <algorithm>
#include <ranges>

namespace uthunk::jit::compiler {
namespace {

constexpr std::size_t most_operations = 12000;
constexpr std::size_t most_snapshot_values = 200000;
constexpr std::uint32_t most_frame_bytes = 32 << 10;

bool gives_float(Op op) {
    return (op >= Op::float_add && op <= Op::to_float) || op == Op::from_bits || op == Op::to_number;
}

Operation testing(Op op, Condition condition) {
    return {.op = op,
            .test = condition.test,
            .is_negated = condition.is_negated,
            .operands = {condition.left, condition.right}};
}

bool evaluate(Test test, std::int64_t left, std::int64_t right) {
    switch (test) {
    case Test::equal:
        return left == right;
    case Test::less:
        return left < right;
    case Test::below:
        return static_cast<std::uint64_t>(left) < static_cast<std::uint64_t>(right);
    case Test::any_bits:
        return (left & right) != 0;
    case Test::float_equal:
        return std::bit_cast<double>(left) == std::bit_cast<double>(right);
    case Test::float_less:
        return std::bit_cast<double>(left) < std::bit_cast<double>(right);
    case Test::float_at_most:
        break;
    }
    return std::bit_cast<double>(left) <= std::bit_cast<double>(right);
}

std::optional<std::uint64_t> evaluate(Op op, std::uint64_t left, std::uint64_t right) {
    switch (op) {
    case Op::add:
        return left + right;
    case Op::subtract:
        return left - right;
    case Op::multiply:
        return left * right;
    case Op::bit_and:
        return left & right;
    case Op::bit_or:
        return left | right;
    case Op::bit_xor:
        return left ^ right;
    case Op::shift_left:
        return left << (right % 64);
    case Op::shift_right:
        return left >> (right % 64);
    default:
        return std::nullopt;
    }
}

} // namespace

Gp NativeSite::operand(std::size_t index, const Gp& spare) const {
    const Argument& given = operands.at(index);
    if (given.operand.isReg()) {
        return given.operand.as<Gp>();
    }
    a.load(spare, given);
    return spare;
}

Builder::Builder(Unit& unit) : unit_(unit) {
    graph.frame_bytes = sizeof(Activation);
    graph.operations.reserve(512);
    add_block();
}

Ref Builder::literal(Op op, bool is_float, std::int64_t bits) {
    Ref& known = literals_.at(op == Op::frame_address ? 2 : is_float ? 1 : 0)[bits];
    if (known == Ref::none) {
        known = static_cast<Ref>(graph.operations.size());
        graph.operations.push_back({.op = op, .is_float = is_float, .number = bits});
    }
    return known;
}

Ref Builder::integer(std::int64_t number) {
    return literal(Op::constant, false, number);
}

Ref Builder::number(double value) {
    return literal(Op::constant, true, std::bit_cast<std::int64_t>(value));
}

Ref Builder::object(const void* pointer) {
    if (pointer != nullptr && std::ranges::find(unit_.objects, pointer) == unit_.objects.end()) {
        unit_.objects.push_back(pointer);
    }
    return address(pointer);
}

Ref Builder::frame_address(std::int64_t offset) {
    return literal(Op::frame_address, false, offset);
}

std::int32_t Builder::reserve(std::uint32_t size) {
    const std::uint32_t offset = std::exchange(graph.frame_bytes, graph.frame_bytes + (size + 15) / 16 * 16);
    if (graph.frame_bytes > most_frame_bytes) {
        throw TooLarge();
    }
    return static_cast<std::int32_t>(offset);
}

std::optional<std::int64_t> Builder::known(Ref ref) const {
    if (graph[ref].op == Op::constant) {
        return graph[ref].number;
    }
    for (const Fact& fact : path.facts) {
        if (fact.left == ref && fact.op == Op::guard && fact.holds && Test{fact.variant} == Test::equal &&
            graph[fact.right].op == Op::constant) {
            return graph[fact.right].number;
        }
    }
    return std::nullopt;
}

Ref Builder::append(const Operation& operation) {
    if (graph.operations.size() > most_operations) {
        throw TooLarge();
    }
    const auto ref = static_cast<Ref>(graph.operations.size());
    graph.operations.push_back(operation);
    if (!path.lua.frames.empty()) {
        graph.operations.back().context = path.lua.frames.back().context;
        graph.operations.back().pc = path.lua.frames.back().pc;
    }
    if (!has_ended()) {
        graph.blocks[path.block].body.push_back(ref);
    }
    return ref;
}

std::size_t Builder::add_block() {
    const std::uint32_t heat = graph.blocks.empty() || has_ended() ? 0 : graph.blocks[path.block].heat;
    graph.blocks.emplace_back().heat = heat;
    return graph.blocks.size() - 1;
}

Ref Builder::add_phi(std::size_t block, bool is_float) {
    graph.operations.push_back({.op = Op::phi, .is_float = is_float});
    return graph.blocks[block].phis.emplace_back(static_cast<Ref>(graph.operations.size() - 1));
}

Ref Builder::reuse_or_append(const Operation& operation, Memory memory, std::int64_t variant) {
    if (memory == Memory::scratch) {
        return append(operation);
    }
    const auto width = static_cast<std::uint8_t>(operation.width);
    const auto [left, right, third, fourth] = operation.operands;
    for (const Fact& fact : std::views::reverse(path.facts)) {
        if (fact.left == left && fact.op == operation.op && fact.right == right && fact.number == variant &&
            fact.variant == width &&
            (operation.op != Op::native || graph[fact.result].routine->name == operation.routine->name)) {
            return fact.result;
        }
    }
    const Ref result = append(operation);
    path.facts.push_back({next_serial(), operation.op, width, memory, true, left, right, result, variant});
    return result;
}

std::optional<Ref> Builder::fold(Op op, Ref left, Ref right) {
    const Operation first = graph[left];
    const Operation second = graph[right];
    if ((op == Op::bits_of && first.op == Op::from_bits) ||
        (op == Op::from_bits && first.op == Op::bits_of)) {
        return first.operands[0];
    }
    if (first.op == Op::constant && (op == Op::bits_of || op == Op::from_bits)) {
        return literal(Op::constant, op == Op::from_bits, first.number);
    }
    if (first.op == Op::constant && op == Op::to_float) {
        return number(static_cast<double>(first.number));
    }
    if (right == Ref::none || second.op != Op::constant) {
        return std::nullopt;
    }
    if (first.op == Op::constant) {
        const auto result =
            evaluate(op, static_cast<std::uint64_t>(first.number), static_cast<std::uint64_t>(second.number));
        return result ? std::optional(integer(static_cast<std::int64_t>(*result))) : std::nullopt;
    }
    if (op == Op::add && first.op == Op::frame_address) {
        return frame_address(first.number + second.number);
    }
    const bool changes_nothing =
        op == Op::multiply ? second.number == 1 : op == Op::add && second.number == 0;
    return changes_nothing ? std::optional(left) : std::nullopt;
}

Ref Builder::apply(Op op, Ref left, Ref right) {
    if (const auto folded = fold(op, left, right)) {
        return *folded;
    }
    return reuse_or_append({.op = op, .is_float = gives_float(op), .operands = {left, right}}, Memory::fixed,
                           0);
}

Ref Builder::narrow(Width width, Ref value) {
    const Operation& source = graph[value];
    const bool is_small =
        source.op == Op::constant && !source.is_float && source.number >= 0 && source.number <= INT8_MAX;
    if (width == Width::i64 || width == Width::f64 || is_small ||
        ((source.op == Op::load || source.op == Op::narrow) && source.width == width)) {
        return value;
    }
    return reuse_or_append(
        {.op = Op::narrow, .is_float = width == Width::f32, .width = width, .operands = {value}},
        Memory::fixed, 0);
}

Ref Builder::to_boolean(Condition condition) {
    if (const auto holds = decide(condition)) {
        return integer(*holds ? LUA_VTRUE : LUA_VFALSE);
    }
    condition = simplify(condition);
    return reuse_or_append(testing(Op::to_boolean, condition), Memory::fixed,
                           2 * static_cast<int>(condition.test) + (condition.is_negated ? 1 : 0));
}

Operation Builder::at_address(Op op, Width width, Ref base, std::int64_t offset) {
    constexpr std::int64_t farthest = 1 << 28;
    for (Operation sum = graph[base];
         sum.op == Op::add && graph[sum.operands[1]].op == Op::constant &&
         graph[sum.operands[1]].number < farthest && graph[sum.operands[1]].number > -farthest &&
         offset < farthest && offset > -farthest;
         sum = graph[base]) {
        offset += graph[sum.operands[1]].number;
        base = sum.operands[0];
    }
    return {.op = op,
            .is_float = op == Op::load && width >= Width::f32,
            .width = width,
            .operands = {base},
            .number = offset};
}

Ref Builder::load(Width width, Ref base, std::int64_t offset, Memory memory) {
    const Operation operation = at_address(Op::load, width, base, offset);
    return reuse_or_append(operation, memory, operation.number);
}

void Builder::assume(Width width, Ref base, std::int64_t offset, Memory memory, Ref value) {
    path.facts.push_back({next_serial(), Op::load, static_cast<std::uint8_t>(width), memory, true, base,
                          Ref::none, value, offset});
}

void Builder::store(Width width, Ref base, std::int64_t offset, Ref value, Memory memory) {
    Operation operation = at_address(Op::store, width, base, offset);
    operation.operands[1] = value;
    append(operation);
    if (memory == Memory::foreign) {
        const auto may_overlap = [&](const Fact& fact) {
            return fact.left != operation.operands[0] ||
                   (fact.number < operation.number + size_of(width) &&
                    operation.number < fact.number + size_of(Width{fact.variant}));
        };
        std::erase_if(path.facts, [&](const Fact& fact) {
            return fact.memory == Memory::host || (fact.memory == memory && may_overlap(fact));
        });
        assume(width, operation.operands[0], operation.number, memory, narrow(width, value));
        path.facts.back().is_stored = true;
    } else if (memory != Memory::scratch) {
        forget(memory);
    }
}

Ref Builder::find(Op op, Ref table, Ref key, std::int64_t key_tag) {
    return reuse_or_append({.op = op, .operands = {table, key}, .number = key_tag}, Memory::table_layout,
                           key_tag);
}

Ref Builder::compute(const Symbol& function, Ref first, Ref second, Memory memory) {
    const Routine* routine = keep({function.name, reinterpret_cast<const void*>(function.address)});
    return reuse_or_append({.op = Op::compute, .operands = {first, second}, .routine = routine}, memory,
                           static_cast<std::int64_t>(function.address));
}

Ref Builder::call(const Symbol& function, std::initializer_list<Ref> arguments) {
    Operation operation{.op = Op::call,
                        .routine = keep({function.name, reinterpret_cast<const void*>(function.address)})};
    std::ranges::copy(arguments, operation.operands.begin());
    return append(operation);
}

Ref Builder::native(Routine routine, std::int64_t variant, Ref first, Ref second, Memory memory,
                    const char* cause) {
    const std::size_t earlier = graph.operations.size();
    const Ref result =
        reuse_or_append({.op = Op::native, .operands = {first, second}, .routine = keep(std::move(routine))},
                        memory, variant);
    if (cause != nullptr && number_of(result) >= earlier) {
        const int exit = add_exit(Exit::Kind::guard, cause);
        graph[result].exit = exit;
    }
    return result;
}

Condition Builder::simplify(Condition condition) const {
    const Operation& left = graph[condition.left];
    const Operation& right = graph[condition.right];
    if (condition.test == Test::equal && left.op == Op::constant && right.op != Op::constant) {
        return simplify({Test::equal, condition.right, condition.left, condition.is_negated});
    }
    if (condition.test == Test::equal && left.op == Op::to_boolean && right.op == Op::constant &&
        (right.number == LUA_VTRUE || right.number == LUA_VFALSE)) {
        const Condition inner{left.test, left.operands[0], left.operands[1], left.is_negated};
        return condition.is_negated == (right.number == LUA_VFALSE) ? inner : !inner;
    }
    return condition;
}

std::optional<bool> Builder::decide(Condition condition) const {
    const auto [test, left, right, is_negated] = simplify(condition);
    if (left == right && test == Test::equal) {
        return !is_negated;
    }
    if (const auto first = graph[right].op == Op::constant ? known(left) : std::nullopt) {
        return evaluate(test, *first, graph[right].number) != is_negated;
    }
    for (const Fact& fact : path.facts) {
        if (fact.left == left && fact.op == Op::guard && fact.right == right && Test{fact.variant} == test) {
            return fact.holds != is_negated;
        }
    }
    return std::nullopt;
}

void Builder::learn(Condition condition) {
    path.facts.push_back({next_serial(), Op::guard, static_cast<std::uint8_t>(condition.test), Memory::fixed,
                          !condition.is_negated, condition.left, condition.right, Ref::none, 0});
}

int Builder::add_exit(Exit::Kind kind, const char* cause) {
    if (!snapshot_) {
        snapshot_ = graph.snapshots.size();
        LuaStack& snapshot = graph.snapshots.emplace_back(path.lua);
        std::ranges::replace_if(snapshot.slots, &Value::is_in_stack, Value());
        snapshot.compact();
        snapshot_values_ += path.lua.slots.size();
        if (snapshot_values_ > most_snapshot_values) {
            throw TooLarge();
        }
    }
    const std::size_t snapshot = *snapshot_;
    for (std::size_t end = graph.exits.size(); end > 0 && graph.exits[end - 1].snapshot == snapshot; --end) {
        if (kind == Exit::Kind::guard && graph.exits[end - 1].cause == cause) {
            return static_cast<int>(end - 1);
        }
    }
    graph.exits.push_back({kind, cause, snapshot});
    return static_cast<int>(graph.exits.size() - 1);
}

void Builder::terminate(const Operation& operation, std::vector<std::size_t> successors) {
    append(operation);
    if (!has_ended()) {
        graph.blocks[std::exchange(path.block, Path::ended)].successors = std::move(successors);
    }
}

void Builder::leave(Exit::Kind kind, const char* cause) {
    if (!has_ended()) {
        terminate({.op = Op::exit, .exit = add_exit(kind, cause)}, {});
    }
}

void Builder::guard(Condition condition, const char* cause) {
    guard(condition, Exit::Kind::guard, cause);
}

void Builder::guard(Condition condition, Exit::Kind kind, const char* cause) {
    if (const auto holds = decide(condition); holds || has_ended()) {
        return holds.value_or(true) ? void() : leave(kind, cause);
    }
    condition = simplify(condition);
    Operation operation = testing(Op::guard, condition);
    operation.exit = add_exit(kind, cause);
    append(operation);
    learn(condition);
}

Path Builder::split(Condition condition) {
    condition = simplify(condition);
    const std::size_t taken = add_block();
    const std::size_t other = add_block();
    terminate(testing(Op::branch, condition), {taken, other});
    learn(!condition);
    Path failing = path;
    failing.block = other;
    path.facts.pop_back();
    learn(condition);
    path.block = taken;
    return failing;
}

bool Builder::branch(Condition condition) {
    if (const auto holds = decide(condition); holds || has_ended()) {
        return holds.value_or(true);
    }
    replays_.push_back(split(condition));
    return true;
}

void Builder::forget(Memory memory) {
    const bool is_all = memory == Memory::until_call;
    const auto is_lost = [&](Memory it) {
        return is_all ? it != Memory::fixed
                      : it == memory || (it == Memory::table_length && memory == Memory::table_layout) ||
                            (it == Memory::foreign && memory == Memory::host);
    };
    std::erase_if(path.facts, [&](const Fact& fact) { return is_lost(fact.memory); });
    for (std::size_t index = 0; index < forgotten_at_.size(); ++index) {
        forgotten_at_.at(index) =
            is_lost(static_cast<Memory>(index)) && !has_ended() ? next_serial() : forgotten_at_.at(index);
    }
    if (is_all || memory == Memory::table_layout) {
        path.cells.clear();
    }
}

} // namespace uthunk::jit::compiler
