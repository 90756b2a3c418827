#include "lua/calls/bodies.hpp"

#include "engine/in_use.hpp"
#include "lua/calls/compiled/body_root.hpp"
#include "lua/calls/listeners.hpp"
#include "lua/core/objects.hpp"
#include "lua/values/drafts.hpp"
#include "os/thread.hpp"
#include "plan/lifetime.hpp"

#include <atomic>

namespace uthunk::lua {
namespace {

using Actions = std::vector<std::function<void()>>;

// Its address is the registry's key.
constexpr char actions_key = 0;

struct BodyRun {
    const builder::Call& call;
    int function_anchor;
    const std::vector<bool>& is_input;
};

// Nil leaves an output as it is.
void assign_output(lua_State* L, int index, const plan::Field& field, std::byte* value) {
    try {
        if (!lua_isnil(L, index)) {
            assign(L, index, field.type, value);
        }
    } catch (const Error& error) {
        fail("bad value returned for '{}' ({}): {}", field.name, field.type.name, error.what());
    }
}

// The values that the body has returned follow its BodyRun.
int assign_outputs(lua_State* L) {
    const builder::Call& call = static_cast<const BodyRun*>(lua_touserdata(L, 1))->call;
    const plan::Function& function = call.function;
    int slot = 2;
    if (function.result) {
        lua_isnil(L, slot) ? plan::reset(function.result->type, call.result)
                           : assign_output(L, slot, *function.result, call.result);
        ++slot;
    }
    for (std::size_t index = 0; index < function.params.size(); ++index) {
        if (function.params[index].is_output()) {
            assign_output(L, slot++, function.params[index], call.arguments[index]);
        }
    }
    return 0;
}

int push_and_run_body(lua_State* L) {
    const auto& [call, function_anchor, is_input] = *static_cast<const BodyRun*>(lua_touserdata(L, 1));
    const plan::Function& function = call.function;
    const int most = static_cast<int>(function.params.size()) + 1;
    luaL_checkstack(L, most + LUA_MINSTACK, nullptr);
    push_anchored(L, function_anchor);
    push_object(L, engine::Object(call.self));
    for (std::size_t index = 0; index < function.params.size(); ++index) {
        if (is_input[index]) {
            push_copy(L, function.params[index].type, call.arguments[index]);
        }
    }
    lua_call(L, lua_gettop(L) - 2, most);
    return assign_outputs(L);
}

class LuaBody final : public builder::Body, BodyRoot::Interpreter {
public:
    // The closure is null for a C function.
    LuaBody(State& state, int anchor, const void* closure, std::vector<bool> is_input)
        : Body(state.name), state_(&state), anchor_(anchor), closure_(closure),
          is_input_(std::move(is_input)) {}
    LuaBody(const LuaBody&) = delete;
    LuaBody& operator=(const LuaBody&) = delete;
    ~LuaBody() override { released(); }

    void run(const builder::Call& call) override {
        if (!try_run(call) && call.function.result) {
            plan::reset(call.function.result->type, call.result);
        }
    }

    void released() override {
        if (const State* state = std::exchange(state_, nullptr)) {
            release_anchor(state->main_thread(), anchor_);
            if (compiled_) {
                compiled_->retire();
            }
        }
    }

private:
    bool try_run(const builder::Call& call) {
        if (os::thread_token() != engine::current().game_thread) {
            if (!warned_.exchange(true)) {
                base::log(base::Level::warning,
                          fmt::format("{} was called off the game thread, where its Lua does not run",
                                      call.function.path));
            }
            return false;
        }
        if (state_ == nullptr || state_->closing) {
            return false;
        }
        const engine::CountedCall counted(1); // bytecode may be the caller, whatever the function takes
        if (!compiled_ && closure_ != nullptr) {
            compiled_ = std::make_unique<BodyRoot>(*state_, call.function, closure_, is_input_,
                                                   static_cast<Interpreter&>(*this));
        }
        return compiled_ ? compiled_->run(call) : interpret(*state_, call);
    }

    bool interpret(const State& state, const builder::Call& call) override {
        lua_State* L = state.main_thread();
        if (lua_checkstack(L, 3) == 0) {
            report(state, call, "stack overflow");
            return false;
        }
        BodyRun invocation{call, anchor_, is_input_};
        lua_pushcfunction(L, trace_error);
        lua_pushcfunction(L, guarded<push_and_run_body>);
        lua_pushlightuserdata(L, &invocation);
        return conclude(state, call, lua_pcall(L, 1, 0, -3));
    }

    bool finish(const State& state, const builder::Call& call, int status) override {
        lua_State* L = state.main_thread();
        const int results = static_cast<int>(call.function.params.size()) + 1;
        if (status != LUA_OK) {
            return conclude(state, call, status);
        }
        if (lua_checkstack(L, 2) == 0) {
            report(state, call, "stack overflow");
            lua_pop(L, results + 1);
            return false;
        }
        BodyRun invocation{call, anchor_, is_input_};
        lua_pushcfunction(L, guarded<assign_outputs>);
        lua_pushlightuserdata(L, &invocation);
        lua_rotate(L, -results - 2, 2);
        return conclude(state, call, lua_pcall(L, results + 1, 0, -results - 3));
    }

    // Pops the error, if there is one, and its handler.
    bool conclude(const State& state, const builder::Call& call, int status) {
        lua_State* L = state.main_thread();
        if (status != LUA_OK) {
            report(state, call, text_at(L, -1));
            if (text_at(L, -1).find(time_limit_message) != std::string_view::npos) {
                released();
            }
        }
        lua_pop(L, status == LUA_OK ? 1 : 2);
        return status == LUA_OK;
    }

    void report(const State& state, const builder::Call& call, std::string_view message) {
        builder::report_failure(errors_, state.name, call.function.path, message);
    }

    State* state_;
    int anchor_;
    const void* closure_;
    std::vector<bool> is_input_;
    std::unique_ptr<BodyRoot> compiled_; // from its first call on, when the function has a plan
    std::uint64_t errors_ = 0;
    std::atomic<bool> warned_ = false;
};

int run_actions(lua_State* L) {
    Actions actions = std::move(*static_cast<Actions*>(lua_touserdata(L, 1)));
    for (; !actions.empty(); actions.pop_back()) {
        actions.back()();
    }
    return 0;
}

Actions& actions_of(lua_State* L) {
    if (State::of(L).closing) {
        fail("the mod is being unloaded");
    }
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &actions_key) == LUA_TNIL) {
        lua_pop(L, 1);
        new (lua_newuserdatauv(L, sizeof(Actions), 0)) Actions;
        push_metatable(L, "actions", {{"__gc", guarded<run_actions>}});
        lua_setmetatable(L, -2);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &actions_key);
    }
    auto* actions = static_cast<Actions*>(lua_touserdata(L, -1));
    lua_pop(L, 1);
    return *actions;
}

} // namespace

std::unique_ptr<builder::Body> make_body(lua_State* L, int index,
                                         const builder::FunctionDescription& function) {
    if (!lua_isfunction(L, index)) {
        fail_expected(L, index, "function");
    }
    actions_of(L); // so that at_close() cannot fail once the body has an owner
    // The plan will not do, since in UE3 every output goes in too.
    std::vector<bool> is_input;
    for (const builder::PropertyDescription& param : function.params) {
        if ((param.flags & CPF_ReturnParm) == 0) {
            is_input.push_back((param.flags & (CPF_OutParm | CPF_ReferenceParm | CPF_ConstParm)) !=
                               CPF_OutParm);
        }
    }
    lua_pushvalue(L, index);
    const int anchor = luaL_ref(L, LUA_REGISTRYINDEX);
    return std::make_unique<LuaBody>(State::of(L), anchor,
                                     lua_iscfunction(L, index) != 0 ? nullptr : lua_topointer(L, index),
                                     std::move(is_input));
}

void at_close(lua_State* L, std::function<void()> action) {
    actions_of(L).push_back(std::move(action));
}

} // namespace uthunk::lua
