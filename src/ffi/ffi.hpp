#pragma once

// LuaJIT's `ffi` and `bit` for the rest of the runtime. A function that takes a lua_State opens the FFI there
// if need be, and so may raise a Lua error for lack of memory. Bad input throws Error, unless noted.

#include "uthunk/mode.hpp"

#include <cstddef>
#include <optional>
#include <string_view>

struct lua_State;

namespace uthunk::ffi {

// Enters both modules in package.preload. Call it after the standard libraries are open and before any script
// runs: `type`, `tonumber`, `ipairs` and `string.format` then learn of cdata when the FFI opens, even where a
// script already holds them, and until then they run as they were.
void preload(lua_State* L);

// The modules' loaders, which are lua_CFunctions.
int open_ffi(lua_State* L);
int open_bit(lua_State* L);

// Gives up two of Lua 5.4's conveniences for LuaJIT's ways: NULL is then cdata and not nil, and `tonumber`
// makes a float of a box beyond 2^53. Call it before any script runs. It reports by Lua errors.
void follow_luajit(lua_State* L);

// For a process whose Lua lacks jit/lua/equality.h. Call it before the FFI opens in any state.
void assume_stock_lua();

// Whom the profiler charges with the state's callbacks.
void set_owner(lua_State* L, std::string_view name);

// For every state, present and future, at once. Call it on the thread that runs them, and again after turning
// the profiler on or off.
void set_mode(Mode mode);

// As ffi.cdef.
void declare(lua_State* L, std::string_view declarations);
// As ffi.typeof.
void push_ctype(lua_State* L, std::string_view type_name);
// Pushes a pointer to the ctype at that index, or what stands for NULL.
void push_pointer(lua_State* L, int ctype_index, void* address);

struct Memory {
    void* address;
    // Of the struct or array, or of one element behind a pointer. None for void and incomplete types.
    std::optional<std::size_t> size;
    bool is_const;
};

// What a pointer, array, struct or function cdata refers to. None for any other value.
std::optional<Memory> to_memory(lua_State* L, int index);
// As ffi.istype.
bool is_instance(lua_State* L, int ctype_index, int index);

// The lua_CFunction detour(address, ct, fn), which reports by Lua errors. Calls of the native function on
// this thread run fn(original, ...), and calls on other threads run the original. Returns a table with
// `original` and `remove`. The detour lasts until it is removed or the state closes.
int detour(lua_State* L);

} // namespace uthunk::ffi
