#pragma once

// One Lua function with one way into it: decides when it is observed, compiled, compiled again and given up.

#include "jit/compiler/host.hpp"
#include "jit/compiler/runtime/unit.hpp"

#include <chrono>

namespace uthunk::jit::compiler {

// In all states together. A function that finds no room stays interpreted.
inline constexpr std::size_t most_code_bytes = 32 << 20;

class Candidate {
public:
    // It runs no Lua. The root keeps the function alive.
    Candidate(Compiler& compiler, Root& root, const LClosure* function);
    Candidate(const Candidate&) = delete;
    Candidate& operator=(const Candidate&) = delete;
    ~Candidate();

    // Returns whether it has run the call.
    bool warm_up(void* call) noexcept;
    [[nodiscard]] bool would_learn_from(const Exit& exit) const;
    // Once the interpreter has finished a call that left the current code.
    void note_exit(Exit& exit) noexcept;

    void start_afresh();
    void forget_dead();
    void drop_code_with(const void* object);
    // Leaves it to the interpreter. `unit` is code that would have been no use.
    void give_up(std::string reason, std::unique_ptr<Unit> unit = nullptr);
    // For good, since the function or the compiler is going away. A call may still be running.
    void withdraw();

    // Compiles it once more, to be read. It returns null, and says why in `reason`, if that fails.
    std::unique_ptr<Unit> build(std::string& reason, std::string* ir = nullptr,
                                std::string* listing = nullptr);

    [[nodiscard]] const LClosure* function() const { return function_; }
    [[nodiscard]] const Unit* unit() const { return unit_.get(); }
    [[nodiscard]] const Feedback* feedback() const { return feedback_.get(); }
    // Why it has no code.
    [[nodiscard]] std::string reason() const;
    // The code that it has been given up with, for its exits.
    [[nodiscard]] const Unit* rejected() const { return rejected_.get(); }

private:
    [[nodiscard]] const char* obstacle() const;
    void compile();
    void drop_code();
    void warm_up_again();
    [[nodiscard]] bool gets_time();
    [[nodiscard]] bool should_compile_again(Exit& exit);

    Compiler* compiler_;
    Root& root_;
    const LClosure* function_;
    std::shared_ptr<Feedback> feedback_;
    std::unique_ptr<Unit> unit_;
    std::unique_ptr<Unit> rejected_;
    std::string reason_;
    std::uint32_t warm_calls_ = 0;
    bool is_waiting_ = false; // for the time to compile it, after it has been observed
    std::uint32_t compilations_ = 0;
    std::uint64_t calls_at_compilation_ = 0;
    // Since the code was made, or last judged.
    std::uint32_t exits_taken_ = 0;
    std::uint64_t calls_before_ = 0;
    bool was_refused_time_ = false;
};

// What is left under most_code_bytes. Tests shrink it.
std::size_t& code_room();
// Compiling waits while this is far in the future. Tests move it.
std::chrono::steady_clock::time_point& compiling_is_paid_until();
// Has `filter` see, and change, each graph before it is optimised. Tests make guards fail with it.
void set_graph_filter(void (*filter)(Graph& graph));

} // namespace uthunk::jit::compiler
