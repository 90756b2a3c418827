#pragma once

// Struct references: live views into an object, into a hook's parameters, or into a struct that Lua owns.

#include "lua/state.hpp"

namespace uthunk::lua {

using jit::Root;
using jit::ViewRef;

// What a value lies in. A view of the value is valid for as long as this is.
struct Holder {
    const std::int32_t* stamp;
    std::int32_t expected;
    void* owner;
    Root root;
    int keeper; // the stack index of the Lua value that keeps `stamp` in memory, or 0
};

Holder holder_of(const jit::ObjectRef& object);
Holder holder_of(const ViewRef& view, int index);

ViewRef& push_view(lua_State* L, const plan::Struct& type, std::byte* data, const Holder& holder);
// Pushes a zeroed struct that Lua owns.
ViewRef& push_owned(lua_State* L, const plan::Struct& type);
// Pushes an `args` proxy that no call has yet.
ViewRef& push_proxy(lua_State* L, const jit::AddressTable& members);

inline ViewRef* test_view(lua_State* L, int index) {
    return static_cast<ViewRef*>(test_userdata(L, index, State::of(L).world.view_metatable));
}

inline bool is_valid(const ViewRef& view) {
    return *view.stamp == view.expected;
}

// The view's memory, ready to use. Throws if the view has expired.
std::byte* open_view(const ViewRef& view);
// Call after changing that memory.
void note_write(const ViewRef& view);

// Takes a view of that type or a derived one.
void copy_from_view(const ViewRef& view, const plan::Struct& type, std::byte* data);
// Takes a valid view.
void copy_to_view(const ViewRef& view, const std::byte* data);

} // namespace uthunk::lua
