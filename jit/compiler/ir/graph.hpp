#pragma once

// The IR: operations on 64-bit integers and floats, in blocks, with each result assigned once.

#include "jit/compiler/ir/values.hpp"
#include "jit/x64/emitter.hpp"

#include <deque>
#include <span>
#include <string>

namespace uthunk::jit::compiler {

class Translator;

enum class Op : std::uint8_t {
    // These two lie in no block. `number` has the bits, or an offset from the Activation.
    constant,
    frame_address,

    argument, // the root's record of the call, or the frame
    phi,

    add,
    subtract,
    multiply,
    bit_and,
    bit_or,
    bit_xor,
    shift_left, // both by 0 to 63
    shift_right,
    floor_divide, // both by neither 0 nor -1
    floor_modulo,

    float_add,
    float_subtract,
    float_multiply,
    float_divide,
    minimum, // the first operand if it is less, and else the second
    maximum,
    square_root,

    to_float,
    truncate,
    narrow, // what storing it with that width and loading it again would give
    bits_of,
    from_bits,
    to_number,  // of the tag and the payload of an integer or a float
    to_boolean, // the tag for a condition

    load, // at the first operand plus `number`
    // These give the address of a table's value for a key, which may be an empty one that is no table's.
    find_string,
    find_pointer, // `number` has the key's tag
    find_integer,
    compute, // a routine without effects

    // From here on an operation stays even if nothing uses its result.
    store,
    backward_barrier, // both take the object, the tag and payload that it has been given, and the thread
    forward_barrier,
    guard,
    call,      // a routine that runs no Lua and raises nothing
    native,    // a routine's own code, which may leave by the exit
    make,      // a recipe's value, from the Activation's `values`, or null
    step,      // has Lua run the instruction of its exit. In a frame, `number` has the FramedStep
    host_call, // a routine's own code, which may do anything

    jump,
    branch, // to the first successor if the condition holds
    exit,
    finish, // code that runs in a frame returns `number`
};

enum class Width : std::uint8_t { u8, i8, u16, i16, u32, i32, i64, f32, f64 };

constexpr std::uint32_t size_of(Width width) {
    constexpr std::array<std::uint32_t, 9> sizes{1, 1, 2, 2, 4, 4, 8, 4, 8};
    return sizes.at(static_cast<std::size_t>(width));
}

enum class Test : std::uint8_t { equal, less, below, any_bits, float_equal, float_less, float_at_most };

struct Condition {
    Test test;
    Ref left;
    Ref right;
    bool is_negated = false;

    Condition operator!() const { return {test, left, right, !is_negated}; }
};

// Where a routine's own code goes. It may destroy rax, rcx, rdx, r8, r11, xmm0 and xmm1, and leaves its
// result in rcx. A host call may destroy whatever a function may.
struct NativeSite {
    // The operand's own register, which must not be changed, or else `spare` with the operand in it.
    [[nodiscard]] Gp operand(std::size_t index, const Gp& spare) const;

    Emitter& a;
    std::array<Argument, 2> operands;
    Mem frame; // the Activation, from which frame addresses count
    Label fail;
};

struct Routine {
    std::string name;
    const void* function = nullptr;
    std::function<void(const NativeSite&)> emit = nullptr;
};

// How the host makes one kind of value that the compiler keeps unmade.
struct Recipe {
    // For how long its operands stand for it.
    enum class Lasts : std::uint8_t {
        until_next_instruction, // which has the host settle it
        until_loop_or_call,
        until_call, // into the engine or Lua
        to_the_end,
    };

    std::string name;
    lua_CFunction make = nullptr; // takes the operands
    Types types;
    Lasts lasts = Lasts::until_call;
    const Table* metatable = nullptr; // if the value always starts with it
    bool has_user_values = false;     // the operands after the first, which is the metatable
    bool must_end = false;            // the root has to hear of the call's end if it was made
    const void* detail = nullptr;     // the host's, which with `make` tells recipes apart
    std::uint64_t key = 0;
    std::size_t host = 0; // the number of the one that settles it
    bool is_new = false;  // making it gives an object that nothing else has
    // Optional: emits code that makes it more quickly than `make`, and gives its payload.
    std::function<Ref(Translator&, const Unmade&)> build = nullptr;
    // Optional: gives the payload of a value that exists already, from the first operand's.
    std::function<void(const NativeSite&)> find = nullptr;
};

struct Operation {
    static constexpr int no_exit = -1;

    [[nodiscard]] bool has_effect() const { return op >= Op::store; }

    Op op = Op::constant;
    bool is_float = false;
    Width width = Width::i64;
    Test test = Test::equal;
    bool is_negated = false;
    bool tests_memory = false; // a condition's left side is a load from the first operand
    std::array<Ref, 4> operands{};
    std::int64_t number = 0;
    int exit = no_exit;
    const Routine* routine = nullptr;
    const Recipe* recipe = nullptr;
    // The instruction that it was made for, if any.
    const Context* context = nullptr;
    int pc = 0;
};

// A point at which Lua's frames can be made.
struct Exit {
    enum class Kind : std::uint8_t {
        guard,       // something is not as it was when the code was compiled
        unseen,      // the code beyond had not run yet
        unsupported, // it is taken whenever it is reached
        interrupt,
        step,
        collection, // a step that gives the collector its turn
        host_call,
    };

    Kind kind;
    const char* cause;
    std::size_t snapshot;
    int results = 0; // of a step, that the code beyond expects; of a collection in a frame, the live slots
    std::uint32_t count = 0;
    bool is_in_code = false;
};

struct BasicBlock {
    std::vector<Ref> phis;
    std::vector<Ref> body;
    std::vector<std::size_t> successors;
    std::vector<Ref> passed; // to the successor's phis
    std::uint32_t heat = 0;  // how often it ran while it was observed
};

struct Graph {
    Operation& operator[](Ref ref) { return operations[static_cast<std::size_t>(ref)]; }
    const Operation& operator[](Ref ref) const { return operations[static_cast<std::size_t>(ref)]; }

    [[nodiscard]] LuaStack& snapshot_of(const Operation& operation) {
        return snapshots[exits[static_cast<std::size_t>(operation.exit)].snapshot];
    }

    // Calls `visit` with each result that the operation's exit needs.
    template <class Visit>
    void for_each_kept(const Operation& operation, Visit visit) {
        if (operation.exit != Operation::no_exit) {
            snapshot_of(operation).for_each_value([&](Value& value) {
                if (value.is_real()) {
                    visit(value.tag);
                    visit(value.payload);
                }
            });
        }
    }

    std::vector<Operation> operations{1}; // the first is Ref::none's
    std::vector<BasicBlock> blocks;
    std::vector<std::size_t> order; // of the blocks in the code, once the passes have run
    std::vector<Exit> exits;
    std::vector<LuaStack> snapshots;
    std::deque<Routine> routines;
    std::uint32_t frame_bytes = 0;

    bool is_linked = false; // it needs its Activation on the state's list
    bool allocates = false;
    bool must_end = false;
};

inline bool is_literal(const Operation& operation) {
    return operation.op == Op::constant || operation.op == Op::frame_address;
}

// One line for each operation of the blocks in `order`.
std::string print(const Graph& graph);
std::string print(const Graph& graph, Ref ref);

// Removes what is not needed, and orders the blocks so that the usual path runs straight on.
void optimise(Graph& graph);

} // namespace uthunk::jit::compiler
