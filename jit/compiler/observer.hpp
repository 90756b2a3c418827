#pragma once

#include "jit/compiler/feedback.hpp"

namespace uthunk::jit::compiler {

class Compiler;

// While it lives, the interpreter reports each instruction of one call, and of the Lua functions that this
// calls directly. Observers nest, and only the innermost listens.
class Observer {
public:
    // For a call that is about to start, unless resume() follows.
    Observer(Compiler& compiler, std::shared_ptr<Feedback> feedback);
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    ~Observer();

    // Observes the thread's innermost calls, which are these, until the outermost returns or nothing new
    // comes. It takes the place of the last observer that was started so, and any other comes before it.
    static void follow(Compiler& compiler, std::shared_ptr<Feedback> feedback, lua_State* thread,
                       const std::vector<Frame>& frames);

    // The thread's innermost calls are these.
    void resume(const std::vector<Frame>& frames) noexcept;

    // What Lua calls.
    static void observe(lua_State* L, const Instruction* pc) noexcept;
    // Deafens those that add to that feedback, which has been given up and no longer hears of what is freed.
    static void stop_all(Compiler& compiler, const Feedback* feedback);
    static bool is_adding_to(const Feedback* feedback);

private:
    struct Call {
        const CallInfo* frame;
        Context* context;
        int pc = -1; // of the last instruction that it has started
    };

    Observer(Compiler& compiler, std::shared_ptr<Feedback> feedback, lua_State* thread);

    static Observer* listener_of(lua_State* L);
    [[nodiscard]] const CallInfo* caller_of(const CallInfo* frame) const;
    // Null if the instruction is none of this observer's.
    Call* find_call(const CallInfo* frame, const Proto* function);
    void note_results(const Call& call);
    void note_operands(Site& site, const Registers& registers, const StackValue* base, int count);
    void note_value(Site& site, int register_number, const TValue* value);
    void note_lookup(Site& site, Decoded instruction, const CallInfo* frame);
    void note_entry(const CallInfo* frame);
    void note_in_frame(const Call& call, int pc);
    void note(const Call& call, int pc);
    void stop();

    lua_State* thread_; // one that follow() was given may have been freed
    Compiler& compiler_;
    std::shared_ptr<Feedback> feedback_;
    Observer* outer_ = nullptr;
    bool had_bit_ = false;
    bool is_from_start_ = true;
    int instructions_left_;
    int last_news_; // how many were left then
    std::vector<Call> calls_;
};

} // namespace uthunk::jit::compiler
