// The C++ API, as the engine bridge uses it.

#include "ffi/ffi.hpp"

#include <lua.hpp>

#include <cstdio>
#include <cstdlib>

namespace {

namespace ffi = uthunk::ffi;

void require(bool holds, const char* what) {
    if (!holds) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::exit(1);
    }
}

void run(lua_State* L, const char* script) {
    const bool succeeded = luaL_dostring(L, script) == LUA_OK;
    require(succeeded, lua_tostring(L, -1));
}

} // namespace

int main() {
    lua_State* L = luaL_newstate();
    luaL_openlibs(L);
    lua_getglobal(L, "type");
    const lua_CFunction own_type = lua_tocfunction(L, -1);
    ffi::preload(L);
    lua_getglobal(L, "type");
    require(lua_tocfunction(L, -1) == own_type && !ffi::to_memory(L, -1), "an unused FFI wraps nothing");
    run(L, "held = { type = type }");

    struct {
        int x = 1;
        int y = 2;
    } pair;
    ffi::declare(L, "struct pair { int x, y; };");
    ffi::push_ctype(L, "struct pair");
    ffi::push_pointer(L, -1, &pair);
    const auto memory = ffi::to_memory(L, -1);
    require(memory && memory->address == &pair && memory->size == sizeof pair, "to_memory");
    require(ffi::is_instance(L, -2, -1) && !ffi::is_instance(L, -2, 1), "is_instance");
    lua_setglobal(L, "pair");
    run(L, "assert(held.type(pair) == 'cdata'); pair.x = pair.y + 1; ffi = require 'ffi'");
    require(pair.x == 3, "a write through the pointer");

    ffi::set_mode(uthunk::Mode::generic);
    run(L, "assert(ffi.mode() == 'generic' and pair.x == 3)");
    ffi::set_mode(uthunk::Mode::jit);
    lua_register(L, "detour", ffi::detour);
    run(L, "assert(ffi.mode() == 'jit'); ffi.cdef 'long a64l(const char*);'"
           "detour(ffi.C.a64l, ffi.C.a64l, function(original, text) return original(text) + 100 end)");
    long (*volatile decode)(const char*) = a64l;
    require(decode("/") == 101, "a detour entered from outside Lua");
    lua_close(L);
    require(decode("/") == 1, "closing the state removes its detours");
}
