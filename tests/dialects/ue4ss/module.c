/* A native Lua module, as a mod ships one. With GAME defined, it is instead a game's own, different Lua. */

typedef struct lua_State lua_State;

#ifdef GAME
void abort(void);

void lua_pushinteger(lua_State* L, long long number) {
    abort();
}
#else
void lua_pushinteger(lua_State* L, long long number);
long long luaL_checkinteger(lua_State* L, int index);
void lua_pushcclosure(lua_State* L, int (*function)(lua_State*), int upvalues);

static int twice(lua_State* L) {
    lua_pushinteger(L, 2 * luaL_checkinteger(L, 1));
    return 1;
}

int luaopen_twice_core(lua_State* L) {
    lua_pushcclosure(L, twice, 0);
    return 1;
}
#endif
