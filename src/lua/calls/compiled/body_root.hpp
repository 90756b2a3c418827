#pragma once

// The Lua body of a new function, as the compiler sees it.

#include "builder/functions.hpp"
#include "jit/compiler/candidate.hpp"
#include "lua/core/state.hpp"

namespace uthunk::lua {

class BodyRoot final : public jit::compiler::Root {
public:
    // Each returns whether the call has succeeded.
    class Interpreter {
    public:
        virtual bool interpret(const State& state, const builder::Call& call) = 0;
        // As Root::finish().
        virtual bool finish(const State& state, const builder::Call& call, int status) = 0;

    protected:
        ~Interpreter() = default;
    };

    BodyRoot(const State& state, const plan::Function& function, const void* closure,
             const std::vector<bool>& is_input, Interpreter& interpreter);

    // Returns whether the call has succeeded.
    bool run(const builder::Call& call);
    // Once nothing keeps the Lua function alive. Calls of it may still be running.
    void retire() { candidate_.withdraw(); }

    [[nodiscard]] std::string name() const override { return function_.path; }
    [[nodiscard]] const char* obstacle() const override;
    [[nodiscard]] std::uint64_t calls() const override { return calls_; }
    [[nodiscard]] int wanted_results() const override {
        return static_cast<int>(function_.params.size()) + 1;
    }
    [[nodiscard]] bool has_c_frame() const override { return true; }
    void set_route(Route route, const void* code) override;

    std::vector<jit::compiler::Value> translate_arguments(jit::compiler::Translator& t,
                                                          jit::compiler::Ref call) override;
    bool translate_results(jit::compiler::Translator& t, jit::compiler::Ref call,
                           std::span<jit::compiler::Value> results) override;

    void interpret(void* call) override;
    void finish(void* call, int status) override;
    void end(void* /*kept*/) override {}

private:
    const State& state_;
    const plan::Function& function_;
    const std::vector<bool>& is_input_;
    Interpreter& interpreter_;
    Route route_ = Route::warming;
    bool (*code_)(void*, void*) = nullptr;
    std::uint64_t calls_ = 0;
    jit::compiler::Candidate candidate_;
};

} // namespace uthunk::lua
