#pragma once

// One Lua function with one way into it: decides when it is observed, compiled, compiled again and given up.

#include "jit/compiler/host.hpp"
#include "jit/compiler/runtime/unit.hpp"

#include <chrono>

namespace uthunk::jit::compiler {

// In all states together, with what describes the code. A function that finds no room stays interpreted.
inline constexpr std::size_t most_code_bytes = 256 << 20;

class Candidate {
public:
    // It runs no Lua. The root keeps the function alive.
    Candidate(Compiler& compiler, Root& root, const LClosure* closure);
    // For any frame of the function that is at that instruction. It must be destroyed with the function.
    Candidate(Compiler& compiler, Gate& gate, const Proto* function, int pc);
    Candidate(const Candidate&) = delete;
    Candidate& operator=(const Candidate&) = delete;
    ~Candidate();

    // Returns whether it has run the call.
    bool warm_up(void* call) noexcept;
    // For the thread's innermost frame. Returns false if compiling has to wait.
    bool warm_up_frame(lua_State* L);
    [[nodiscard]] bool would_learn_from(const Exit& exit) const;
    // After a call has left the current code.
    void note_exit(Exit& exit) noexcept;

    void start_afresh();
    void forget_dead();
    // Adds those whose death it has to hear of.
    void list_objects(std::vector<const void*>& objects) const;
    void drop_code_with(const void* object);
    // Leaves it to the interpreter. `unit` is code that would have been no use.
    void give_up(std::string reason, std::unique_ptr<Unit> unit = nullptr);
    // For good, since the function or the compiler is going away. A call may still be running.
    void withdraw();

    // Compiles it once more, to be read. It returns null, and says why in `reason`, if that fails.
    std::unique_ptr<Unit> build(std::string& reason, std::string* ir = nullptr,
                                std::string* listing = nullptr);

    [[nodiscard]] const Proto* function() const { return function_; }
    // Null if it serves them all.
    [[nodiscard]] const LClosure* closure() const { return closure_; }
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
    [[nodiscard]] bool has_time() const;
    [[nodiscard]] bool gets_time();
    [[nodiscard]] bool should_compile_again(Exit& exit);
    [[nodiscard]] bool is_slowed_by_exits(const Exit& exit);
    [[nodiscard]] std::uint64_t calls() const { return root_ != nullptr ? root_->calls() : 0; }
    void prepare_feedback();
    void drop_feedback();

    Compiler* compiler_;
    Gate& gate_;
    const Proto* function_;
    // Either the first two, or the last.
    Root* root_ = nullptr;
    const LClosure* closure_ = nullptr;
    std::optional<int> entry_pc_;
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
    std::chrono::steady_clock::time_point judged_at_;
    bool was_refused_time_ = false;
};

// What is left under most_code_bytes. Tests shrink it.
std::size_t& code_room();
// Compiling waits while that moment is far in the future. Tests move it.
void set_compiling_paid_until(std::chrono::steady_clock::time_point moment);
// Has `filter` see, and change, each graph before it is optimised. Tests make guards fail with it.
void set_graph_filter(void (*filter)(Graph& graph));

} // namespace uthunk::jit::compiler
