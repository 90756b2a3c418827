#pragma once

// The two baselines for calls and properties: what a careful engineer writes for one function with Lua's
// public API, and the floor, which converts and checks nothing.

struct lua_State;

namespace uthunk::bench::handwritten {

// Sets the globals `hand` and `floor`.
void open(lua_State* L);

// Pushes the one userdata that stands for the object.
void push_object(lua_State* L, void* object);

} // namespace uthunk::bench::handwritten
