#pragma once

// References behave as Lua's tables do. A field or element has one reference while Lua holds it. That follows
// its element, and takes the old value with it when the place gets a whole new one.
//
// A field's reference lasts as long as its holder's, and an element's only while a script has it. Changes
// reach the references that every state has into the same object. Run all of this with the collector paused.

#include "lua/values/views.hpp"

#include <span>

namespace uthunk::lua {

void open_children(lua_State* L);

// Pushes a struct or container as its reference, and anything else as a copy.
void push_live(lua_State* L, const Spot& spot);

// A struct or container within a value. The depth tells a struct from its first field.
struct Part {
    std::uint32_t offset = 0;
    int depth = 0;

    auto operator<=>(const Part&) const = default;
};

// Call before those parts of the spot, which must be sorted, are replaced or destroyed.
void release_parts(lua_State* L, const Spot& spot, std::span<const Part> parts);
// The same for all of it.
void release_spot(lua_State* L, const Spot& spot);

// Whether any state has a reference to the field that these keys lead to, one struct after the other. It does
// not touch Lua's stack.
bool has_reference(engine::Object object, std::span<const std::uint64_t> keys);

// Call these once an array has changed. Its elements count from 0, and it now has `count`.
void follow_insertion(lua_State* L, const Holder& array, std::size_t index, std::size_t count);
void follow_removal(lua_State* L, const Holder& array, std::size_t index, std::size_t count);
// Each element came from the index that `sources` has for it.
void follow_sorting(lua_State* L, const Holder& array, std::span<const std::size_t> sources);

} // namespace uthunk::lua
