// Lua 5.1's newproxy, which makes an empty userdata.

#include "luajit/parts.hpp"

namespace uthunk::luajit {
namespace {

constexpr int proxy_metatables = lua_upvalueindex(1);

// Gives the userdata at 2 the metatable at 3. Scripts add __gc afterwards, but Lua 5.4 finalizes only what
// had one when it got its metatable.
void set_finalizing_metatable(lua_State* L) {
    lua_pushliteral(L, "__gc");
    lua_pushvalue(L, -1);
    lua_rawget(L, 3);
    lua_pushvalue(L, -2);
    lua_pushboolean(L, 1);
    lua_rawset(L, 3);
    lua_pushvalue(L, 3);
    lua_setmetatable(L, 2);
    lua_rawset(L, 3);
}

bool push_proxy_metatable(lua_State* L, int index) {
    if (lua_getmetatable(L, index) == 0) {
        return false;
    }
    lua_pushvalue(L, -1);
    const bool is_known = lua_rawget(L, proxy_metatables) != LUA_TNIL;
    lua_pop(L, 1);
    return is_known;
}

// With true the proxy gets a new metatable, and with another proxy it shares that one's.
int new_proxy(lua_State* L) {
    lua_settop(L, 1);
    lua_newuserdatauv(L, 0, 0);
    if (lua_toboolean(L, 1) == 0) {
        return 1;
    }
    if (lua_isboolean(L, 1)) {
        lua_newtable(L);
        lua_pushvalue(L, 3);
        lua_pushboolean(L, 1);
        lua_rawset(L, proxy_metatables);
    } else if (!push_proxy_metatable(L, 1)) {
        return luaL_argerror(L, 1, "boolean or proxy expected");
    }
    set_finalizing_metatable(L);
    lua_settop(L, 2);
    return 1;
}

} // namespace

void add_proxies(lua_State* L) {
    push_weak_keyed_table(L);
    lua_pushcclosure(L, new_proxy, 1);
    lua_setglobal(L, "newproxy");
}

} // namespace uthunk::luajit
