#pragma once

// A Lua hook on one function, as the compiler sees it.

#include "hook/listener.hpp"
#include "jit/compiler/candidate.hpp"
#include "jit/lua/inline_listener.hpp"
#include "lua/calls/proxies.hpp"

namespace uthunk::lua {

class HookRoot final : public jit::compiler::Root {
public:
    // The listener's `attempt` becomes `warm`, which must call warm_up().
    HookRoot(State& state, hooks::Listener& listener, jit::LuaCallback& callback, Proxies& proxies,
             decltype(hooks::Listener::attempt) warm);

    bool warm_up(hooks::HookCall* call) { return candidate_.warm_up(call); }

    [[nodiscard]] std::string name() const override { return listener_.function->path; }
    [[nodiscard]] const char* obstacle() const override;
    [[nodiscard]] std::uint64_t calls() const override { return listener_.progress->calls; }
    [[nodiscard]] int wanted_results() const override { return jit::result_count(listener_.phase); }
    [[nodiscard]] bool has_c_frame() const override { return false; }
    void set_route(Route route, const void* code) override;

    std::vector<jit::compiler::Value> translate_arguments(jit::compiler::Translator& t,
                                                          jit::compiler::Ref call) override;
    bool translate_results(jit::compiler::Translator& t, jit::compiler::Ref call,
                           std::span<jit::compiler::Value> results) override;

    void interpret(void* call) override { listener_.run(&listener_, static_cast<hooks::HookCall*>(call)); }
    void finish(void* call, int status) override {
        callback_.finish(&listener_, static_cast<hooks::HookCall*>(call), status);
    }
    void end(void* kept) override { Proxies::expire(*static_cast<ViewRef*>(kept)); }

private:
    static int make_args(lua_State* L);
    jit::compiler::Value unmade_args(jit::compiler::Translator& t, jit::compiler::Ref call);

    State& state_;
    hooks::Listener& listener_;
    jit::LuaCallback& callback_;
    Proxies& proxies_;
    decltype(hooks::Listener::attempt) warm_;
    jit::compiler::Candidate candidate_;
};

// Why nothing may be compiled in that mode, or for that function. Else null.
const char* mode_obstacle(const State& state, Mode mode);
const char* mode_obstacle(const State& state, const plan::Function& function);

} // namespace uthunk::lua
