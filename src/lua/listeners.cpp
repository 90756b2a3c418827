#include "lua/listeners.hpp"

#include "lua/members.hpp"
#include "lua/objects.hpp"
#include "lua/values.hpp"

#include <algorithm>
#include <unordered_set>

namespace uthunk::lua {
namespace {

using hooks::HookCall;
using hooks::Phase;

struct Proxy {
    ViewRef* view;
    int anchor;
};

struct LuaListener : hooks::Listener {
    explicit LuaListener(State& its_state);
    LuaListener(const LuaListener&) = delete;
    LuaListener& operator=(const LuaListener&) = delete;
    ~LuaListener() override;

    State* state; // null once the state is closed
    int function_anchor = LUA_NOREF;
    std::vector<Proxy> proxies; // as many as its calls have nested
};

} // namespace

struct Listeners {
    std::unordered_set<LuaListener*> all; // with those removed but not yet destroyed
};

namespace {

LuaListener::LuaListener(State& its_state) : state(&its_state) {
    state->listeners->all.insert(this);
}

LuaListener::~LuaListener() {
    if (state != nullptr) {
        state->listeners->all.erase(this);
        release_anchor(state->main_thread(), function_anchor);
        for (const Proxy& proxy : proxies) {
            release_anchor(state->main_thread(), proxy.anchor);
        }
    }
}

// One run of a listener by the interpreter.
struct Invocation {
    LuaListener& listener;
    HookCall& call;
    ViewRef* proxy = nullptr;
};

Invocation& invocation_at(lua_State* L) {
    return *static_cast<Invocation*>(lua_touserdata(L, 1));
}

// Not in use, and with stamps left: one that has wrapped around could revive a reference from long ago.
bool is_free(const Proxy& proxy) {
    return proxy.view->own_stamp > proxy.view->expected;
}

const Proxy& free_proxy(lua_State* L, LuaListener& listener) {
    const auto found = std::ranges::find_if(listener.proxies, is_free);
    if (found != listener.proxies.end()) {
        return *found;
    }
    ViewRef& view = push_proxy(L, members_of(*listener.state, listener.function));
    const Proxy& proxy = listener.proxies.emplace_back(Proxy{&view, luaL_ref(L, LUA_REGISTRYINDEX)});
    if (listener.lua.proxy == nullptr || listener.lua.proxy->own_stamp < 0) {
        listener.lua.proxy = &view;
    }
    return proxy;
}

// Pushes `args`, which is also what the references among the other arguments expire with.
Holder lend_proxy(lua_State* L, Invocation& invocation) {
    const Proxy proxy = free_proxy(L, invocation.listener);
    proxy.view->expected = proxy.view->own_stamp;
    proxy.view->data = reinterpret_cast<std::byte*>(&invocation.call);
    invocation.proxy = proxy.view;
    push_anchored(L, proxy.anchor);
    return holder_of(*proxy.view, lua_gettop(L));
}

int push_and_call(lua_State* L) {
    Invocation& invocation = invocation_at(L);
    const LuaListener& listener = invocation.listener;
    const plan::Function& function = *listener.function;
    auto* call = reinterpret_cast<std::byte*>(&invocation.call);
    if (listener.lua.watched_inputs > LUA_MINSTACK / 2) {
        luaL_checkstack(L, static_cast<int>(listener.lua.watched_inputs) + LUA_MINSTACK / 2, nullptr);
    }
    const Holder holder = lend_proxy(L, invocation);
    push_anchored(L, listener.function_anchor);
    push_object(L, engine::Object(invocation.call.self));
    int arguments = 1;
    if (listener.phase != Phase::watch) {
        lua_pushvalue(L, holder.keeper);
        ++arguments;
    }
    jit::for_each_operand(function, listener, [&](const plan::Field& field, jit::Place place) {
        push_live(L, field.type, place.in(call), holder);
        ++arguments;
    });
    lua_call(L, arguments, result_count(listener.phase));
    return result_count(listener.phase);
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

void finish(jit::Listener* base, HookCall* call, int status) {
    auto& listener = *static_cast<LuaListener*>(base);
    lua_State* L = listener.state->main_thread();
    if (status != LUA_OK) {
        listener.report("hook", text_at(L, -1));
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
    lua_pop(L, result_count(listener.phase) + 1);
}

void run(jit::Listener* base, HookCall* call) {
    auto& listener = *static_cast<LuaListener*>(base);
    lua_State* L = listener.state->main_thread();
    // The room stays, so a thunk that found too little finds enough next time.
    if (lua_checkstack(L, LUA_MINSTACK / 2 + static_cast<int>(listener.lua.watched_inputs)) == 0) {
        listener.report("hook", "stack overflow");
        return;
    }
    Invocation invocation{listener, *call};
    lua_pushcfunction(L, trace_error);
    lua_pushcfunction(L, guarded<push_and_call>);
    lua_pushlightuserdata(L, &invocation);
    finish(base, call, lua_pcall(L, 1, result_count(listener.phase), -3));
    if (ViewRef* proxy = invocation.proxy) {
        proxy->own_stamp = static_cast<std::int32_t>(static_cast<std::uint32_t>(proxy->own_stamp) + 1);
    }
}

std::uint32_t declared_inputs(lua_State* L, int index, const plan::Function& function) {
    lua_Debug shape;
    lua_pushvalue(L, index);
    lua_getinfo(L, ">u", &shape);
    const auto inputs = static_cast<int>(std::ranges::count_if(function.params, &plan::Param::is_input));
    return static_cast<std::uint32_t>(shape.isvararg != 0 ? inputs
                                                          : std::clamp(shape.nparams - 1, 0, inputs));
}

} // namespace

void open_listeners(State& state) {
    state.listeners = std::make_shared<Listeners>();
}

void close_listeners(State& state) {
    std::vector<hooks::Id> ids;
    for (LuaListener* listener : std::exchange(state.listeners->all, {})) {
        listener->state = nullptr;
        ids.push_back(listener->id);
    }
    hooks::remove(ids);
}

hooks::Id add_listener(lua_State* L, const std::shared_ptr<const plan::Function>& function, int index,
                       Phase phase, const hooks::Filter& filter) {
    State& state = State::of(L);
    if (state.closing) {
        fail("could not hook {}: the mod is being unloaded", function->path);
    }
    auto listener = std::make_shared<LuaListener>(state);
    listener->function = function;
    listener->owner = state.name;
    listener->phase = phase;
    listener->filter = filter;
    listener->run = run;
    listener->lua.finish = finish;
    listener->lua.watched_inputs = phase == Phase::watch ? declared_inputs(L, index, *function) : 0;
    free_proxy(L, *listener);
    lua_pushvalue(L, index);
    if (jit::lua_layout::holds()) {
        listener->lua.world = &state.world;
        listener->lua.function = jit::lua_layout::top_value(L);
    }
    listener->function_anchor = luaL_ref(L, LUA_REGISTRYINDEX);
    return hooks::add(listener);
}

void remove_listener(State& state, hooks::Id id) {
    if (std::ranges::any_of(state.listeners->all,
                            [&](const LuaListener* listener) { return listener->id == id; })) {
        hooks::remove({&id, 1});
    }
}

std::vector<HookStats> hook_stats(const State& state) {
    std::vector<HookStats> stats;
    for (const LuaListener* listener : state.listeners->all) {
        if (!listener->progress.removed && listener->id != 0) {
            stats.push_back({listener->id, listener->function, listener->progress.calls, listener->errors});
        }
    }
    return stats;
}

} // namespace uthunk::lua
