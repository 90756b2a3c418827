#pragma once

// The `args` of one listener. A function that only indexes its `args` gets the same one in each call. Any
// other could keep it, and gets a new one, from a chain that is made ahead so that its thunk allocates
// nothing.

#include "jit/lua/inline_listener.hpp"
#include "lua/values/views.hpp"

#include <vector>

namespace uthunk::lua {

class Proxies {
public:
    // One with its stamps used up, so that the generic path runs the call and makes a real one.
    static ViewRef& none();

    // Pushes one that no call had, and leaves the callback with the one for its thunk.
    View& lend(lua_State* L, jit::LuaCallback& callback,
               const std::shared_ptr<const plan::Function>& function, hooks::HookCall& call);
    // When its call ends.
    static void expire(ViewRef& proxy) {
        proxy.own_stamp = static_cast<std::int32_t>(static_cast<std::uint32_t>(proxy.own_stamp) + 1);
    }
    void release(lua_State* L);

private:
    // The first proxy of a chain keeps the others in memory.
    struct Chain {
        View* first;
        int anchor;
    };

    View& push_free(lua_State* L, jit::LuaCallback& callback,
                    const std::shared_ptr<const plan::Function>& function);
    void add_chain(lua_State* L, const jit::AddressTable& members, int length);

    std::vector<Chain> chains_;
    int next_length_ = 1;
};

} // namespace uthunk::lua
