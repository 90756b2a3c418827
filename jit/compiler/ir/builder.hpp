#pragma once

// Appends operations to one path through the code. It folds constants, and leaves out whatever the path has
// already computed, loaded or checked.
//
// A path that ends, as at a guard that cannot hold, takes further operations and drops them.

#include "jit/compiler/runtime/unit.hpp"

#include <optional>
#include <unordered_map>

namespace uthunk::jit::compiler {

// What can change the memory that a load reads.
enum class Memory : std::uint8_t {
    fixed,         // nothing
    until_call,    // only a call into the engine or Lua
    table_layout,  // that, a new key, or a new metatable
    table_length,  // that, or a write to an element
    stack_address, // a call, or making a value, since Lua's stack may move
    host,          // a call, or a store to such memory
    foreign,       // the same, and a load of what has just been stored gives that
    scratch,       // anything, so no branch may depend on it within the instruction that has loaded it
};

// The result of an operation, or with Op::guard the truth of a condition.
struct Fact {
    std::uint32_t serial;
    Op op;
    std::uint8_t variant; // the width or the test
    Memory memory;
    bool holds;
    Ref left;
    Ref right;
    Ref result;
    std::int64_t number;
    bool is_stored = false; // the code has put the result there itself
};

// A place that holds a Lua value, and that value.
struct Cell {
    // Cells with different families are different places. Null may be any of a table's.
    const void* family;
    Ref base;
    std::int32_t offset;
    Value value = {};
    std::uint32_t serial = 0;
};

struct Path {
    static constexpr std::size_t ended = SIZE_MAX;

    std::size_t block = 0;
    LuaStack lua;
    std::vector<Fact> facts; // both by their serials
    std::vector<Cell> cells;
    std::vector<std::size_t> loops; // the versions of those that it is inside

    bool has_called = false;    // the host, since it last looked whether it must stop
    bool has_allocated = false; // since the collector last had its turn
    bool has_spared = false;    // an allocation since then, in code that runs in a frame
    bool is_past_loop_start = false;
};

// For a function that is beyond the compiler's limits.
struct TooLarge {};

class Builder {
public:
    explicit Builder(Unit& unit);

    Ref integer(std::int64_t number);
    Ref number(double value);
    Ref address(const void* pointer) { return integer(reinterpret_cast<std::int64_t>(pointer)); }
    // The address of an object of Lua's.
    Ref object(const void* pointer);
    Ref frame_address(std::int64_t offset);
    // Room in the code's frame, aligned to 16 bytes.
    std::int32_t reserve(std::uint32_t size);
    // The bits of a constant, or of a result that a guard has compared with one.
    [[nodiscard]] std::optional<std::int64_t> known(Ref ref) const;

    Ref apply(Op op, Ref left, Ref right = Ref::none);
    Ref offset_by(Ref base, std::int64_t offset) { return apply(Op::add, base, integer(offset)); }
    Ref narrow(Width width, Ref value);
    Ref to_boolean(Condition condition);
    Ref load(Width width, Ref base, std::int64_t offset, Memory memory);
    // For a field that the path has not loaded, and knows the value of.
    void assume(Width width, Ref base, std::int64_t offset, Memory memory, Ref value);
    void store(Width width, Ref base, std::int64_t offset, Ref value, Memory memory);
    Ref find(Op op, Ref table, Ref key, std::int64_t key_tag = 0);

    // A function of up to two words whose result depends only on them and on that memory.
    Ref compute(const Symbol& function, Ref first, Ref second, Memory memory);
    Ref call(const Symbol& function, std::initializer_list<Ref> arguments);
    // With a `cause` it may leave. A routine must do the same whenever its name and `variant` are the same.
    Ref native(Routine routine, std::int64_t variant, Ref first, Ref second, Memory memory,
               const char* cause = nullptr);

    Condition equals(Ref left, Ref right) { return {Test::equal, left, right}; }
    Condition equals(Ref left, std::int64_t right) { return equals(left, integer(right)); }
    Condition always(bool holds = true) { return equals(integer(0), holds ? 0 : 1); }
    [[nodiscard]] std::optional<bool> decide(Condition condition) const;
    // An exit runs the whole instruction in the interpreter, so none of its effects may come before these.
    void guard(Condition condition, const char* cause);
    void leave(Exit::Kind kind, const char* cause);
    // Returns which way this path goes. Another path translates the instruction again for the other way.
    bool branch(Condition condition);
    [[nodiscard]] bool has_ended() const { return path.block == Path::ended; }

    void forget(Memory memory);

    Graph graph;

protected:
    Ref append(const Operation& operation);
    std::size_t add_block();
    Ref add_phi(std::size_t block, bool is_float);
    int add_exit(Exit::Kind kind, const char* cause);
    void terminate(const Operation& operation, std::vector<std::size_t> successors);
    // Returns the path on which the condition fails. It must not be decided.
    Path split(Condition condition);
    void guard(Condition condition, Exit::Kind kind, const char* cause);
    // Call after changing the path's Lua stack.
    void drop_snapshot() { snapshot_.reset(); }
    std::uint32_t next_serial() { return ++serial_; }
    const Routine* keep(Routine routine) { return &graph.routines.emplace_back(std::move(routine)); }

    Unit& unit_;
    Path path;
    std::array<std::uint32_t, static_cast<std::size_t>(Memory::scratch)> forgotten_at_{}; // a serial for each
    std::vector<Path> replays_; // each is at the start of the instruction that has branched

private:
    Ref literal(Op op, bool is_float, std::int64_t bits);
    std::optional<Ref> fold(Op op, Ref left, Ref right);
    [[nodiscard]] Condition simplify(Condition condition) const;
    Ref reuse_or_append(const Operation& operation, Memory memory, std::int64_t variant);
    void learn(Condition condition);
    Operation at_address(Op op, Width width, Ref base, std::int64_t offset);

    std::array<std::unordered_map<std::int64_t, Ref>, 3> literals_;
    std::optional<std::size_t> snapshot_;
    std::uint32_t serial_ = 0;
    std::size_t snapshot_values_ = 0;
};

} // namespace uthunk::jit::compiler
