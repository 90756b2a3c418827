#include "lua/calls/listeners.hpp"

#include "jit/lua/inline_listener.hpp"
#include "lua/calls/compiled/hook_root.hpp"
#include "lua/calls/proxies.hpp"
#include "lua/calls/verify.hpp"
#include "lua/core/objects.hpp"
#include "lua/values/drafts.hpp"

#include <algorithm>
#include <unordered_set>

namespace uthunk::lua {
namespace {

using hooks::HookCall;
using hooks::Phase;

struct LuaHook : hooks::Subscription, std::enable_shared_from_this<LuaHook> {
    explicit LuaHook(State& its_state);
    LuaHook(const LuaHook&) = delete;
    LuaHook& operator=(const LuaHook&) = delete;
    ~LuaHook() override;

    std::shared_ptr<hooks::Listener> make_listener(const plan::Function& function) override;
    [[nodiscard]] const char* need_for_generic_path() const override {
        return state != nullptr && state->is_debugged ? debugged_reason : nullptr;
    }

    State* state; // null once the state is closed
    int function_anchor = LUA_NOREF;
    jit::lua_layout::Value function_value;
    std::size_t declared_inputs = 0;
    bool may_keep_args = false;
};

struct LuaListener : hooks::Listener {
    LuaListener() = default;
    LuaListener(const LuaListener&) = delete;
    LuaListener& operator=(const LuaListener&) = delete;
    ~LuaListener() override {
        if (hook().state != nullptr) {
            proxies.release(main_thread());
        }
    }

    [[nodiscard]] const LuaHook& hook() const { return static_cast<const LuaHook&>(*subscription); }
    [[nodiscard]] lua_State* main_thread() const { return hook().state->main_thread(); }

    jit::LuaCallback lua;
    Proxies proxies;
    std::optional<HookRoot> compiled; // for a Lua function
};

} // namespace

struct Listeners {
    std::unordered_set<LuaHook*> all; // with those removed but not yet destroyed
};

namespace {

LuaHook::LuaHook(State& its_state) : state(&its_state) {
    state->listeners->all.insert(this);
}

LuaHook::~LuaHook() {
    if (state != nullptr) {
        state->listeners->all.erase(this);
        release_anchor(state->main_thread(), function_anchor);
    }
}

// One run of a listener by the generic path.
struct Invocation {
    LuaListener& listener;
    HookCall& call;
    ViewRef* proxy = nullptr;
};

Invocation& invocation_at(lua_State* L) {
    return *static_cast<Invocation*>(lua_touserdata(L, 1));
}

// Pushes `args`, which is also what the references among the other arguments expire with.
Holder lend_proxy(lua_State* L, Invocation& invocation) {
    LuaListener& listener = invocation.listener;
    View& proxy = listener.proxies.lend(L, listener.lua, listener.function, invocation.call);
    invocation.proxy = &proxy;
    lua_pushliteral(L, ""); // gives the collector its turn, which a hook that allocates nothing would not
    lua_pop(L, 1);
    return {lua_gettop(L), nullptr, &proxy};
}

// Returns `args`, which the references among the arguments lie in, then the function and its arguments.
int push_call(lua_State* L) {
    Invocation& invocation = invocation_at(L);
    const LuaListener& listener = invocation.listener;
    const plan::Function& function = *listener.function;
    auto* call = reinterpret_cast<std::byte*>(&invocation.call);
    if (listener.lua.watched_inputs > LUA_MINSTACK / 2) {
        luaL_checkstack(L, static_cast<int>(listener.lua.watched_inputs) + LUA_MINSTACK / 2, nullptr);
    }
    const Holder holder = lend_proxy(L, invocation);
    push_anchored(L, listener.hook().function_anchor);
    push_object(L, engine::Object(invocation.call.self));
    if (listener.phase != Phase::watch) {
        lua_pushvalue(L, holder.index);
    }
    listener.lua.for_each_operand(function, listener.phase, [&](const plan::Field& field, plan::Place place) {
        push_live(L, {holder, field.type, place.in(call), jit::key_of(place)});
    });
    return lua_gettop(L) - 1;
}

int assign_result(lua_State* L) {
    const Invocation& invocation = invocation_at(L);
    if (const auto& result = invocation.listener.function->result) {
        try {
            assign(L, 2, result->type, invocation.call.result);
        } catch (const Error& error) {
            fail("bad result ({}): {}", result->type.name, error.what());
        }
    }
    return 0;
}

// With the value on top, which stays there.
void replace_result(lua_State* L, LuaListener& listener, HookCall& call) {
    if (lua_checkstack(L, 3) == 0) {
        listener.report("hook return", "stack overflow");
        return;
    }
    Invocation invocation{listener, call};
    lua_pushcfunction(L, guarded<assign_result>);
    lua_pushlightuserdata(L, &invocation);
    lua_pushvalue(L, -3);
    if (lua_pcall(L, 2, 0, 0) != LUA_OK) {
        listener.report("hook return", text_at(L, -1));
        lua_pop(L, 1);
    }
}

void finish(hooks::Listener* base, HookCall* call, int status) {
    auto& listener = *static_cast<LuaListener*>(base);
    lua_State* L = listener.main_thread();
    if (status != LUA_OK) {
        listener.report("hook", text_at(L, -1));
        if (text_at(L, -1).find(time_limit_message) != std::string_view::npos) {
            hooks::remove({&listener.subscription->id, 1});
        }
        lua_pop(L, 2);
        return;
    }
    const bool blocks = listener.phase == Phase::pre && lua_isboolean(L, -2) && lua_toboolean(L, -2) != 0;
    if (blocks) {
        hooks::block(*listener.function, *call);
    }
    if ((blocks || listener.phase == Phase::post) && !lua_isnil(L, -1)) {
        replace_result(L, listener, *call);
    }
    lua_pop(L, jit::result_count(listener.phase) + 1);
}

void run(hooks::Listener* base, HookCall* call) {
    auto& listener = *static_cast<LuaListener*>(base);
    lua_State* L = listener.main_thread();
    // The room stays, so a thunk that found too little finds enough next time.
    if (lua_checkstack(L, LUA_MINSTACK / 2 + static_cast<int>(listener.lua.watched_inputs)) == 0) {
        listener.report("hook", "stack overflow");
        return;
    }
    Invocation invocation{listener, *call};
    const int top = lua_gettop(L);
    lua_pushcfunction(L, trace_error);
    lua_pushcfunction(L, guarded<push_call>);
    lua_pushlightuserdata(L, &invocation);
    int status = lua_pcall(L, 1, LUA_MULTRET, top + 1);
    // In a call of its own, so that a traceback is the same as from a thunk or from compiled code.
    if (status == LUA_OK) {
        status = lua_pcall(L, lua_gettop(L) - top - 3, jit::result_count(listener.phase), top + 1);
    }
    finish(base, call, status);
    if (invocation.proxy != nullptr) {
        Proxies::expire(*invocation.proxy);
    }
    lua_settop(L, top);
}

bool warm_up(hooks::Listener* listener, HookCall* call) {
    auto& compiled = static_cast<LuaListener*>(listener)->compiled;
    return compiled && compiled->warm_up(call);
}

// The thunk has pushed these without allocating, so the generic path will not allocate either.
void verify(hooks::Listener* base, HookCall* call) {
    const auto& listener = *static_cast<LuaListener*>(base);
    const plan::Function& function = *listener.function;
    lua_State* L = listener.main_thread();
    if (lua_checkstack(L, 4) == 0) {
        return;
    }
    int slot = lua_gettop(L);
    listener.lua.for_each_operand(function, listener.phase, [&](const plan::Field&, plan::Place) { --slot; });
    push_object(L, engine::Object(call->self));
    compare_with_top(L, listener.phase == Phase::watch ? slot : slot - 1, "a hook's self", function.path);
    listener.lua.for_each_operand(function, listener.phase, [&](const plan::Field& field, plan::Place place) {
        push_copy(L, field.type, place.in(reinterpret_cast<std::byte*>(call)));
        compare_with_top(L, ++slot, field.name, function.path);
    });
}

std::shared_ptr<hooks::Listener> LuaHook::make_listener(const plan::Function& function) {
    const auto inputs =
        static_cast<std::size_t>(std::ranges::count_if(function.params, &plan::Param::is_input));
    auto listener = std::make_shared<LuaListener>();
    listener->run = run;
    jit::LuaCallback& callback = listener->lua;
    callback.world = &state->world;
    callback.function = function_value;
    callback.watched_inputs =
        static_cast<std::uint32_t>(phase == Phase::watch ? std::min(inputs, declared_inputs) : 0);
    callback.may_keep_args = may_keep_args && phase != Phase::watch;
    callback.proxy = &Proxies::none();
    callback.finish = finish;
    callback.verify = verify;
    if (!jit::lua_layout::holds()) {
        listener->why_generic = "Lua's internals are not as expected";
    } else if (callback.allocates(function, phase)) {
        listener->why_generic = "a hook takes a value that Lua has to allocate";
    } else {
        listener->inline_body = &callback;
    }
    if (function_value.tag == jit::compiler::tag_for(jit::compiler::Type::lua_function)) {
        listener->compiled.emplace(*state, *listener, callback, listener->proxies, warm_up);
    }
    return listener;
}

} // namespace

void open_listeners(State& state) {
    state.listeners = std::make_shared<Listeners>();
}

void close_listeners(State& state) {
    std::vector<hooks::Id> ids;
    for (LuaHook* hook : std::exchange(state.listeners->all, {})) {
        hook->state = nullptr;
        ids.push_back(hook->id);
    }
    hooks::remove(ids);
}

std::shared_ptr<hooks::Subscription> make_hook(lua_State* L, int index) {
    State& state = State::of(L);
    if (state.closing) {
        fail("the mod is being unloaded");
    }
    lua_Debug shape;
    lua_pushvalue(L, index);
    lua_getinfo(L, ">u", &shape);
    lua_pushvalue(L, index);
    const auto value = jit::lua_layout::holds() ? jit::lua_layout::top_value(L) : jit::lua_layout::Value{};
    const int anchor = luaL_ref(L, LUA_REGISTRYINDEX);

    auto hook = std::make_shared<LuaHook>(state);
    hook->owner = state.name;
    hook->function_anchor = anchor;
    hook->function_value = value;
    hook->declared_inputs = shape.isvararg != 0 ? SIZE_MAX : std::max<std::size_t>(shape.nparams, 1) - 1;
    hook->may_keep_args = !state.rules.reuses_args && jit::lua_internals::may_keep_parameter(L, index, 1);
    return hook;
}

void remove_hook(State& state, hooks::Id id) {
    if (const auto* hook = dynamic_cast<const LuaHook*>(hooks::find(id));
        hook != nullptr && hook->state == &state) {
        hooks::remove({&id, 1});
    }
}

std::vector<std::shared_ptr<hooks::Subscription>> hooks_of(const State& state) {
    std::vector<std::shared_ptr<hooks::Subscription>> added;
    for (LuaHook* hook : state.listeners->all) {
        if (!hook->progress.removed && hook->id != 0) {
            added.push_back(hook->shared_from_this());
        }
    }
    return added;
}

} // namespace uthunk::lua
