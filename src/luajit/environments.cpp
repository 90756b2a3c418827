// Lua 5.1's environments. That of a Lua function is its upvalue _ENV. Anything else keeps the one that it was
// given in a weak table, which is the upvalue of each function here.

#include "luajit/parts.hpp"

#include <string_view>

namespace uthunk::luajit {
namespace {

constexpr int given_environments = lua_upvalueindex(1);

// Zero for a function that names no global, and for any other value.
int environment_upvalue(lua_State* L, int index) {
    if (!lua_isfunction(L, index) || lua_iscfunction(L, index) != 0) {
        return 0;
    }
    for (int number = 1; const char* name = lua_getupvalue(L, index, number); ++number) {
        lua_pop(L, 1);
        if (std::string_view(name) == "_ENV") {
            return number;
        }
    }
    return 0;
}

// What was given no environment has the main thread's, and that starts as the globals.
void push_environment(lua_State* L, int index) {
    if (const int number = environment_upvalue(L, index)) {
        lua_getupvalue(L, index, number);
        return;
    }
    lua_pushvalue(L, index);
    if (lua_rawget(L, given_environments) == LUA_TNIL) {
        lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
        if (lua_rawget(L, given_environments) == LUA_TNIL) {
            lua_pushglobaltable(L);
        }
    }
}

// The table is at 2.
void give_environment(lua_State* L, int index) {
    const int number = environment_upvalue(L, index);
    if (number == 0) {
        lua_pushvalue(L, index);
        lua_pushvalue(L, 2);
        lua_rawset(L, given_environments);
        return;
    }
    // All functions of a chunk share one _ENV, so this one takes that of a new, empty chunk.
    if (luaL_loadstring(L, "") != LUA_OK) {
        lua_error(L);
    }
    lua_pushvalue(L, 2);
    lua_setupvalue(L, -2, 1);
    lua_upvaluejoin(L, index, number, -1, 1);
    lua_pop(L, 1);
}

// Replaces a level at 1 with the function that runs there. Level 0 is the running thread.
void resolve_level(lua_State* L) {
    if (lua_isfunction(L, 1)) {
        return;
    }
    const lua_Integer level = luaL_checkinteger(L, 1);
    lua_Debug frame;
    if (level == 0) {
        lua_pushthread(L);
    } else if (level > 0 && level <= INT_MAX && lua_getstack(L, static_cast<int>(level), &frame) != 0) {
        lua_getinfo(L, "f", &frame);
    } else {
        luaL_argerror(L, 1, "invalid level");
    }
    lua_replace(L, 1);
}

int get_by_level(lua_State* L) {
    if (lua_isnoneornil(L, 1)) {
        lua_settop(L, 0);
        lua_pushinteger(L, 1);
    }
    resolve_level(L);
    push_environment(L, 1);
    return 1;
}

int set_by_level(lua_State* L) {
    luaL_checktype(L, 2, LUA_TTABLE);
    resolve_level(L);
    if (lua_iscfunction(L, 1) != 0) {
        return luaL_error(L, "'setfenv' cannot change environment of given object: it is a C function");
    }
    give_environment(L, 1);
    lua_settop(L, lua_isthread(L, 1) ? 0 : 1);
    return lua_gettop(L);
}

bool has_environment(lua_State* L, int index) {
    const int type = lua_type(L, index);
    return type == LUA_TFUNCTION || type == LUA_TUSERDATA || type == LUA_TTHREAD;
}

int get_of_object(lua_State* L) {
    luaL_checkany(L, 1);
    has_environment(L, 1) ? push_environment(L, 1) : lua_pushnil(L);
    return 1;
}

int set_of_object(lua_State* L) {
    luaL_checktype(L, 2, LUA_TTABLE);
    if (!has_environment(L, 1)) {
        return luaL_error(L, "'setfenv' cannot change environment of given object: it is a %s",
                          luaL_typename(L, 1));
    }
    give_environment(L, 1);
    lua_settop(L, 1);
    return 1;
}

} // namespace

void add_environments(lua_State* L) {
    constexpr luaL_Reg globals[] = {{"getfenv", get_by_level}, {"setfenv", set_by_level}, {}};
    constexpr luaL_Reg in_debug[] = {{"getfenv", get_of_object}, {"setfenv", set_of_object}, {}};
    push_weak_keyed_table(L);
    lua_pushglobaltable(L);
    lua_pushvalue(L, -2);
    luaL_setfuncs(L, globals, 1);
    lua_getfield(L, -1, LUA_DBLIBNAME);
    lua_pushvalue(L, -3);
    luaL_setfuncs(L, in_debug, 1);
    lua_pop(L, 3);
}

} // namespace uthunk::luajit
