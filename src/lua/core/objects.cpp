#include "lua/core/objects.hpp"

#include "lua/core/member_tables.hpp"

#include <algorithm>

namespace uthunk::lua {
namespace {

constexpr std::uint32_t slots_swept_per_frame = 512;

void push_new_reference(lua_State* L, State& state, engine::Object object) {
    luaL_checkstack(L, 3, nullptr);
    auto& references = state.object_references;
    const auto index = static_cast<std::size_t>(object.index());
    if (index >= references.size()) {
        // Room for the whole game at once, since moving a large table would cost a frame.
        if (index >= references.capacity()) {
            references.reserve(2 * std::max(index + 1, static_cast<std::size_t>(engine::object_count())));
        }
        references.resize(index + 1);
        state.world.objects = {references.data(), static_cast<std::uint32_t>(references.size())};
    }
    const ObjectRef made{object.handle(), &members_of(state, object.type()), LUA_NOREF};
    auto* reference = new (lua_newuserdatauv(L, sizeof made, jit::link::in_object)) ObjectRef(made);
    // Allocating can run a finalizer, which may have met the same object.
    if (const ObjectRef* other = references[index]; other != nullptr && engine::exists(other->handle)) {
        lua_pop(L, 1);
        push_anchored(L, other->anchor);
        return;
    }
    push_anchored(L, state.object_metatable);
    lua_setmetatable(L, -2);
    reference->anchor = anchor_top(L);
    if (const ObjectRef* earlier = std::exchange(references[index], reference)) {
        release_anchor(L, earlier->anchor);
    }
}

} // namespace

void push_object(lua_State* L, engine::Object object) {
    if (!object) {
        lua_pushnil(L);
        return;
    }
    State& state = State::of(L);
    const auto index = static_cast<std::uint32_t>(object.index());
    const ObjectRef* known =
        index < state.world.objects.count ? state.world.objects.references[index] : nullptr;
    if (known != nullptr && engine::exists(known->handle)) {
        push_anchored(L, known->anchor);
    } else if (index < static_cast<std::uint32_t>(engine::object_count()) &&
               engine::object_at(object.index()) == object) {
        push_new_reference(L, state, object);
    } else {
        lua_pushnil(L); // a native's argument, which a collection during the call did not see
    }
}

ObjectRef& check_reference(lua_State* L, int index) {
    ObjectRef* reference = test_object(L, index);
    if (reference == nullptr) {
        fail("expected an engine object, got {}", type_name(L, index));
    }
    return *reference;
}

void fail_dead(const void* object) {
    fail("engine object {} is no longer valid", object);
}

engine::Object to_object(lua_State* L, int index, int depth) {
    if (lua_isnoneornil(L, index)) {
        return {};
    }
    const ObjectRef& reference = check_reference(L, index);
    // The collector clears such references in the engine's own structs and containers too.
    return depth > 0 && !engine::is_alive(reference.handle) ? engine::Object() : live_object(reference);
}

void sweep_objects(State& state) {
    auto& references = state.object_references;
    for (std::size_t left = std::min<std::size_t>(slots_swept_per_frame, references.size()); left > 0;
         --left) {
        state.sweep_position = state.sweep_position + 1 < references.size() ? state.sweep_position + 1 : 0;
        ObjectRef*& reference = references[state.sweep_position];
        if (reference != nullptr && !engine::exists(reference->handle)) {
            release_anchor(state.main_thread(), std::exchange(reference, nullptr)->anchor);
        }
    }
}

} // namespace uthunk::lua
