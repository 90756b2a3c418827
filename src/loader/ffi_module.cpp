// ffi.so, the FFI for any Lua 5.4. It takes Lua's functions from its host.

#include "ffi/ffi.hpp"

#include <lua.hpp>

extern "C" [[gnu::visibility("default")]] int luaopen_ffi(lua_State* L) {
    luaL_checkversion(L);
    uthunk::ffi::assume_stock_lua();
    return uthunk::ffi::open_ffi(L);
}

extern "C" [[gnu::visibility("default")]] int luaopen_bit(lua_State* L) {
    luaL_checkversion(L);
    uthunk::ffi::assume_stock_lua();
    return uthunk::ffi::open_bit(L);
}
