#pragma once

// What Lua's public API cannot ask or do. Only for uthunk's own Lua.

#include <lua.hpp>

#include <cstddef>

namespace uthunk::jit::lua_internals {

// Whether the main thread is in a call, which may be a compiled one. Fit for a signal handler.
bool is_running(const lua_State* main_thread);

// Stops the collector. Returns the size of the heap at which its next step is due, or 0 if it was not
// running.
std::ptrdiff_t pause_collector(lua_State* state);
// Takes what that returned. Lua would forget what was allocated meanwhile, and so might never collect it.
void resume_collector(lua_State* state, std::ptrdiff_t next_step);

// Has the collector count memory that lies outside Lua's heap. A negative number takes it back.
void charge_collector(lua_State* state, std::ptrdiff_t bytes);

// The keys of a table, by their kind.
struct Keys {
    lua_Integer last_index = 0; // the highest positive integer
    std::size_t strings = 0;
    std::size_t others = 0; // neither a string nor a positive integer
};

// Takes the table's address.
Keys keys_of(const void* table);

// In a __newindex whose value is nil: whether the script has written `= nil`, and not assigned a value that
// happens to be nil. An assignment from C counts as written.
bool is_nil_written_out(lua_State* state);

// Whether the function at `index` can do more with that parameter, counted from 0, than index it.
bool may_keep_parameter(lua_State* state, int index, int parameter);

} // namespace uthunk::jit::lua_internals
