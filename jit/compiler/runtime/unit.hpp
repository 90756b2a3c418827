#pragma once

// One function's compiled code, and one running call of it.

#include "jit/compiler/feedback.hpp"
#include "jit/compiler/ir/graph.hpp"

namespace uthunk::jit::compiler {

class Candidate;
class Compiler;
class Root;

// A new table with its keys in place, so that making one is a copy.
struct TableImage {
    unsigned array_size = 0;
    lu_byte log_node_count = 0;
    lu_byte flags = 0;
    std::ptrdiff_t last_free = 0;
    std::vector<Node> nodes;
    Node* shared_nodes = nullptr; // Lua has one empty node for all tables without a hash part
};

// Where a result of the IR is while its code is at an exit.
struct Location {
    enum class Kind : std::uint8_t { constant, in_frame, frame_address };

    Kind kind = Kind::constant;
    std::int64_t number = 0; // the bits, or an offset from the Activation
};

struct Unit {
    // What a call adds to Lua's count of C calls, so that recursion ends where the interpreter's does.
    [[nodiscard]] std::uint32_t c_calls() const { return nyci + (has_c_frame ? 1 : 0); }

    // Whether it runs in a frame that the interpreter has made. That frame is its snapshots' first.
    [[nodiscard]] bool is_framed() const { return root == nullptr; }

    Compiler& compiler;
    Candidate* candidate; // null once it has other code, or none
    Root* root;
    std::shared_ptr<Feedback> feedback;
    std::uint32_t feedback_version;
    int deepest_inlining;

    Code code = {};
    std::size_t code_size = 0;
    std::size_t footprint = 0; // roughly, with the snapshots and the feedback
    std::uint32_t frame_bytes = 0;
    bool is_linked = false;
    bool must_end = false;
    bool has_c_frame = false;
    std::vector<Exit> exits = {};
    std::vector<LuaStack> snapshots = {};
    std::vector<Location> locations = {}; // by Ref
    std::deque<Recipe> recipes = {};
    std::deque<TableImage> images = {};
    std::vector<std::shared_ptr<const void>> attachments = {}; // whatever else the code points to
    // The objects whose addresses are in the code. It is dropped when one of them dies.
    std::vector<const void*> objects = {};
    // An estimate of the nanoseconds that a call saves against the interpreter.
    double gain = 0;
};

// Lies in the code's own frame. Unless the unit is linked, the code sets only `call` and `thread`.
struct alignas(16) Activation {
    static constexpr std::size_t register_count = 32; // the general ones by their numbers, then xmm0 on

    Activation* outer;
    Unit* unit;
    std::int32_t exit;            // that it is at, whenever the collector can run
    bool is_shown;                // its frames are on Lua's stack, or it has none any more
    bool has_left;                // Lua's stack has all its values
    void* call;                   // the root's record, or the CallInfo
    lua_State* thread;            // of code that runs in a frame
    void* kept;                   // the root's
    std::array<TValue, 8> values; // what the code and its helpers pass each other
    std::array<std::uint64_t, register_count> registers;
};

constexpr std::int32_t value_offset(std::size_t index) {
    return static_cast<std::int32_t>(offsetof(Activation, values) + index * sizeof(TValue));
}

} // namespace uthunk::jit::compiler
