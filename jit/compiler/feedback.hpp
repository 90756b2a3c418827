#pragma once

// What the interpreter has met at each instruction of one compiled function, and of the functions that it
// calls. It only guides the compiler: a guard checks whatever the code takes from it.
//
// It keeps nothing alive. A pointer to an object of Lua's is dropped before that is freed.

#include "jit/compiler/bytecode.hpp"
#include "jit/compiler/ir/values.hpp"

#include <deque>
#include <memory>
#include <optional>
#include <unordered_set>

namespace uthunk::jit::compiler {

// The few things that have occurred in one place.
struct Choices {
    struct Choice {
        Type type; // of the value that it belongs to
        const void* pointer;
    };

    static constexpr int most = 4;

    // Those of one type.
    [[nodiscard]] std::vector<const void*> of(Type type) const;

    std::vector<Choice> list;
    int added = 0;
    Types overflowed; // these have had more than the list shows
};

// In one register that an instruction reads.
struct Seen {
    static constexpr int indexed_upvalue = -1; // in place of a register

    int register_number = 0;
    Types types;
    // A table's or a userdata's metatable, a Lua function's prototype, or a C function or short string
    // itself.
    Choices identities;
    std::array<Choices, 2> shapes; // what each host makes of a userdata
};

// Where a key has been in its table's hash part.
struct NodeHint {
    static constexpr int unknown = -1;
    static constexpr int varies = -2;

    bool operator==(const NodeHint&) const = default;

    int log_size = 0;
    int index = unknown;
};

struct Site {
    static constexpr int most_fruitless = 2;

    [[nodiscard]] const Seen* operand(int register_number) const;

    bool has_run = false;
    // Of a key in the table that the instruction indexes, without metamethods.
    bool was_present = false;
    bool was_absent = false;
    bool has_refused_callee = false; // the limits have left no room for its context
    NodeHint node;
    Types results;        // of a read
    int result_count = 1; // of a call that takes all results, the last time
    int count_changes = 0;
    std::uint32_t extra_counts = 0; // a bit for each number of extra arguments. The last is for any more
    std::uint32_t runs = 0;         // in the calls that were observed from their start
    // How often an exit here has led to new code without teaching anything. At last the instruction is left
    // to Lua.
    int fruitless_compilations = 0;
    std::vector<Seen> operands;
};

// A function, as it is reached through one chain of calls.
struct Context {
    [[nodiscard]] Context* callee(int pc, const Proto* called) const;
    const Bytecode& analysis();
    // Whether no function that the instruction has called was turned away.
    [[nodiscard]] bool has_room_for(int pc) const {
        return !sites[static_cast<std::size_t>(pc)].has_refused_callee;
    }

    const Proto* function = nullptr; // null once it is freed
    int number = 0;                  // higher than its caller's
    int depth = 0;
    const Context* caller = nullptr;
    bool needs_own_frame = false; // so it is not inlined
    std::vector<Site> sites;
    std::vector<std::pair<int, Context*>> callees; // by the instruction that calls them
    std::shared_ptr<const Bytecode> bytecode;      // once analysis() has run
};

class Feedback {
public:
    static constexpr int most_instructions = 4000; // in one function
    static constexpr int most_instructions_around_loop = 30000;
    static constexpr int deepest_call = 16;

    // `entry` is the instruction at which code takes a frame over from the interpreter, if it does.
    Feedback(const Proto* function, std::optional<int> entry);

    [[nodiscard]] Context& root() { return contexts.front(); }
    // Null if the limits leave no room for it.
    Context* enter(Context& caller, int pc, const Proto* called);
    void add(Choices& choices, Type type, const void* pointer, bool is_object);

    template <class Fact>
    void update(Fact& fact, const Fact& now) {
        version += fact == now ? 0U : 1U;
        fact = now;
    }

    // A number that keeps changing is not followed, since no code could keep up.
    void note_result_count(Site& site, int count);

    // While the collector knows what is dead.
    void forget_dead();
    [[nodiscard]] const std::unordered_set<const void*>& objects() const { return objects_; }

    const std::optional<int> entry_pc;
    // What the frame has held there.
    std::vector<Types> entry_types;
    Choices closures;

    std::deque<Context> contexts;
    std::uint32_t version = 0; // goes up with whatever could change the code
    std::uint32_t observed_calls = 0;

private:
    Context& add_context(const Proto* function);
    [[nodiscard]] bool has_room(const Context& caller, const Proto& called) const;

    std::size_t site_count_ = 0;
    std::unordered_set<const void*> objects_;
};

inline bool is_dying(const void* object) {
    return iswhite(static_cast<const GCObject*>(object)) != 0;
}

} // namespace uthunk::jit::compiler
