#include "lua/calls/proxies.hpp"

#include "lua/core/member_tables.hpp"

#include <algorithm>

namespace uthunk::lua {
namespace {

constexpr int longest_chain = 64;
constexpr int proxy_payload = jit::lua_layout::userdata_payload(jit::link::in_view);

// Not in use, and with stamps left: one that has wrapped around could revive a reference from long ago.
bool is_free(const ViewRef& proxy) {
    return proxy.own_stamp > proxy.expected;
}

View* next_proxy(const ViewRef& proxy) {
    const jit::lua_layout::Value next =
        jit::lua_layout::value_in(reinterpret_cast<const std::byte*>(&proxy) - proxy_payload +
                                  jit::lua_layout::user_value(jit::link::sibling));
    return next.tag == jit::lua_layout::tag::userdata
               ? reinterpret_cast<View*>(static_cast<std::byte*>(const_cast<void*>(next.payload)) +
                                         proxy_payload)
               : nullptr;
}

bool has_one_in_use(const View* proxy) {
    while (proxy != nullptr && proxy->own_stamp != proxy->expected) {
        proxy = next_proxy(*proxy);
    }
    return proxy != nullptr;
}

View& push_existing(lua_State* L, ViewRef& proxy) {
    jit::lua_layout::push(
        L, {reinterpret_cast<std::byte*>(&proxy) - proxy_payload, jit::lua_layout::tag::userdata});
    return static_cast<View&>(proxy);
}

} // namespace

ViewRef& Proxies::none() {
    static ViewRef used_up{.own_stamp = -1};
    return used_up;
}

void Proxies::add_chain(lua_State* L, const jit::AddressTable& members, int length) {
    const CollectorPause pause(L); // a finalizer could run the same hook
    View* first = &push_proxy(L, members);
    first->own_stamp = length > 1 ? -1 : first->own_stamp;
    for (int made = 1; made < length; ++made) {
        first = &push_proxy(L, members);
        lua_insert(L, -2);
        lua_setiuservalue(L, -2, jit::link::sibling);
    }
    chains_.push_back({first, luaL_ref(L, LUA_REGISTRYINDEX)});
}

View& Proxies::push_free(lua_State* L, jit::LuaCallback& callback,
                         const std::shared_ptr<const plan::Function>& function) {
    if (!callback.may_keep_args) {
        auto found = std::ranges::find_if(chains_, [](const Chain& chain) { return is_free(*chain.first); });
        if (found == chains_.end()) {
            add_chain(L, members_of(State::of(L), function), 1);
            found = chains_.end() - 1;
        }
        callback.proxy = callback.proxy->own_stamp < 0 ? found->first : callback.proxy;
        return push_existing(L, *found->first);
    }
    if (!is_free(*callback.proxy)) {
        callback.proxy = &none();
        std::erase_if(chains_, [&](const Chain& chain) {
            return !has_one_in_use(chain.first) && (release_anchor(L, chain.anchor), true);
        });
        next_length_ = std::min(2 * next_length_, longest_chain);
        add_chain(L, members_of(State::of(L), function), next_length_);
        callback.proxy = chains_.back().first;
    }
    return push_existing(L, *std::exchange(callback.proxy, next_proxy(*callback.proxy)));
}

View& Proxies::lend(lua_State* L, jit::LuaCallback& callback,
                    const std::shared_ptr<const plan::Function>& function, hooks::HookCall& call) {
    View& proxy = push_free(L, callback, function);
    proxy.expected = proxy.own_stamp;
    proxy.data = reinterpret_cast<std::byte*>(&call);
    return proxy;
}

void Proxies::release(lua_State* L) {
    for (const Chain& chain : std::exchange(chains_, {})) {
        release_anchor(L, chain.anchor);
    }
}

} // namespace uthunk::lua
