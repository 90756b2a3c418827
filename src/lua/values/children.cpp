#include "lua/values/children.hpp"

#include "lua/core/objects.hpp"
#include "lua/values/owned.hpp"
#include "lua/values/sequences.hpp"
#include "lua/values/values.hpp"
#include "plan/containers.hpp"

#include <algorithm>

namespace uthunk::lua {
namespace {

namespace link = jit::link;
using plan::Kind;

constexpr int slots_per_child = 8;

std::vector<State*>& following_states() {
    static auto& states = *new std::vector<State*>;
    return states;
}

} // namespace

struct Children {
    explicit Children(State& its_state) : state(its_state) {
        if (!state.rules.has_loose_values) {
            following_states().push_back(&state);
        }
    }
    Children(const Children&) = delete;
    Children& operator=(const Children&) = delete;
    ~Children() { std::erase(following_states(), &state); }

    State& state;
    int weak_metatable = LUA_NOREF;
};

namespace {

View& view_at(lua_State* L, int index) {
    return *static_cast<View*>(lua_touserdata(L, index));
}

bool has_elements(const View* view) {
    return view != nullptr && view->value_type != nullptr && view->value_type->kind != Kind::structure;
}

lua_Integer number_of(std::uint64_t key) {
    return static_cast<lua_Integer>(key) + 1;
}

// Pushes the reference that the holder has under that key, or nothing.
View* push_known(lua_State* L, const Holder& holder, std::uint64_t key, std::uint32_t key_hash) {
    if (lua_getiuservalue(L, holder.index, link::children) == LUA_TTABLE) {
        lua_rawgeti(L, -1, number_of(key));
        lua_replace(L, -2);
    } else {
        while (!lua_isnil(L, -1) && view_at(L, -1).key != key) {
            lua_getiuservalue(L, -1, link::sibling);
            lua_replace(L, -2);
        }
    }
    auto* known = static_cast<View*>(lua_touserdata(L, -1));
    // A proxy may still have the references of an earlier call.
    const bool is_earlier = known != nullptr && !known->moves && holder.view != nullptr &&
                            known->expected != holder.view->expected;
    if (known == nullptr || is_earlier || known->key_hash != key_hash) {
        lua_pop(L, 1);
        return nullptr;
    }
    return known;
}

// With the new reference on top.
void remember(lua_State* L, const Holder& holder, const View& view) {
    const int found = lua_getiuservalue(L, holder.index, link::children);
    if (!has_elements(holder.view)) {
        found != LUA_TNIL&& view_at(L, -1).expected == view.expected
            ? void(lua_setiuservalue(L, -2, link::sibling))
            : lua_pop(L, 1);
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, holder.index, link::children);
        return;
    }
    if (found == LUA_TNIL) {
        lua_pop(L, 1);
        lua_newtable(L);
        // Those of a fixed array hold an address, so none may be missed when that changes.
        if (holder.view->value_type->kind != Kind::fixed_array) {
            push_anchored(L, State::of(L).children->weak_metatable);
            lua_setmetatable(L, -2);
        }
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, holder.index, link::children);
    }
    lua_pushvalue(L, -2);
    lua_rawseti(L, -2, number_of(view.key));
    lua_pop(L, 1);
}

// Takes the reference at `index` off its holder's list.
void forget(lua_State* L, int index) {
    const int top = lua_gettop(L);
    lua_getiuservalue(L, index, link::keeper);
    if (int next = link::children; lua_getiuservalue(L, -1, next) == LUA_TTABLE) {
        lua_pushnil(L);
        lua_rawseti(L, -2, number_of(view_at(L, index).key));
    } else {
        for (; lua_rawequal(L, -1, index) == 0; lua_getiuservalue(L, -1, next)) {
            lua_replace(L, -2);
            next = link::sibling;
        }
        lua_getiuservalue(L, index, link::sibling);
        lua_setiuservalue(L, -3, next);
        lua_pushnil(L);
        lua_setiuservalue(L, index, link::sibling);
    }
    lua_settop(L, top);
}

// Calls `visit` with the index of each reference to a part that lies within the bytes of the view at `index`,
// and with that part's offset. It may forget that reference.
template <class Visit>
void for_each_inner(lua_State* L, int index, Visit visit) {
    luaL_checkstack(L, slots_per_child, nullptr);
    const plan::Type& type = *view_at(L, index).value_type;
    const int top = lua_gettop(L);
    const int found = lua_getiuservalue(L, index, link::children);
    if (type.kind == Kind::fixed_array && found == LUA_TTABLE) {
        for (lua_pushnil(L); lua_next(L, top + 1) != 0; lua_pop(L, 1)) {
            visit(top + 3, static_cast<std::uint32_t>(view_at(L, -1).key) * type.element->size);
        }
    }
    for (; type.kind == Kind::structure && !lua_isnil(L, -1); lua_replace(L, -2)) {
        lua_getiuservalue(L, -1, link::sibling);
        visit(top + 1, static_cast<std::uint32_t>(view_at(L, top + 1).key));
    }
    lua_settop(L, top);
}

// Has the view at `index`, and those within it, show `data`, which lies in `storage`.
void move_view(lua_State* L, int index, const Storage& storage, std::byte* data) {
    View& view = view_at(L, index);
    view.moves = false;
    view.data = data;
    view.stamp = storage.stamp;
    view.expected = *storage.stamp;
    view.owner = storage.owner;
    view.root = Root::owned;
    for_each_inner(L, index,
                   [&](int inner, std::uint32_t offset) { move_view(L, inner, storage, data + offset); });
}

// Gives the view at `index` a value of its own, equal to the one that it shows.
void detach(lua_State* L, int index) {
    View& view = view_at(L, index);
    std::byte* value = read_view(view);
    const Storage storage = push_stored_copy(L, *view.value_type, value);
    // The references to a map's entries need its slots, which a copy may have in another order.
    if (!view.value_type->plain) {
        std::swap_ranges(value, value + view.value_type->size, storage.data);
    }
    forget(L, index);
    lua_setiuservalue(L, index, link::keeper);
    view.parent = nullptr;
    view.value_type = &storage.type;
    move_view(L, index, storage, storage.data);
}

void release_within(lua_State* L, int index, Part own, std::span<const Part> parts) {
    if (std::ranges::binary_search(parts, own)) {
        return detach(L, index);
    }
    for_each_inner(L, index, [&](int inner, std::uint32_t offset) {
        release_within(L, inner, {own.offset + offset, own.depth + 1}, parts);
    });
}

// Pushes this state's reference to what another's view shows, which lies in the object. Returns false if it
// has none.
bool push_twin(lua_State* L, const ObjectRef& object, const View* view, Holder& twin) {
    luaL_checkstack(L, slots_per_child, nullptr);
    if (view == nullptr) {
        push_anchored(L, object.anchor);
        twin = {lua_gettop(L), &object, nullptr};
        return true;
    }
    const View* found =
        push_twin(L, object, view->parent, twin) ? push_known(L, twin, view->key, view->key_hash) : nullptr;
    twin = {lua_gettop(L), nullptr, found};
    return found != nullptr;
}

// Calls `change` with the holder, and with the reference that each other state has to the same.
template <class Change>
void in_each_state(lua_State* L, const Holder& holder, Change change) {
    const State& own = State::of(L);
    if (!own.rules.has_loose_values) {
        luaL_checkstack(L, slots_per_child, nullptr);
        change(L, holder);
    }
    const Home home = holder.home();
    if (home.root != Root::object) {
        return;
    }
    const auto number = static_cast<std::size_t>(engine::Object(home.owner).index());
    for (const State* state : following_states()) {
        const ObjectRef* object = state != &own && !state->closing && number < state->object_references.size()
                                      ? state->object_references[number]
                                      : nullptr;
        if (object == nullptr || !engine::exists(object->handle)) {
            continue;
        }
        const CollectorPause pause(state->main_thread());
        state->run_protected([&](lua_State* other) {
            if (Holder twin{}; push_twin(other, *object, holder.view, twin)) {
                change(other, twin);
            }
        });
    }
}

// Calls `change` with each state that has references to the array's elements, and with their table on top.
template <class Change>
void renumber(lua_State* L, const Holder& array, Change change) {
    if (!plan::is_live(array.view->value_type->element->kind)) {
        return;
    }
    in_each_state(L, array, [&](lua_State* state, const Holder& holder) {
        if (lua_getiuservalue(state, holder.index, link::children) == LUA_TTABLE) {
            change(state);
        }
        lua_pop(state, 1);
    });
}

// Files the reference on top, or nil, under that index in the table below it.
void file_under(lua_State* L, std::size_t index) {
    if (!lua_isnil(L, -1)) {
        view_at(L, -1).key = index;
    }
    lua_rawseti(L, -2, number_of(index));
}

View& push_child(lua_State* L, const Spot& spot) {
    if (View* known = push_known(L, spot.holder, spot.key, spot.key_hash)) {
        return *known;
    }
    View& view = push_view(L, spot);
    remember(L, spot.holder, view);
    return view;
}

// A new table, whose elements are references. Scripts never see the reference to the array itself.
void push_fixed_structs(lua_State* L, const Spot& spot) {
    const plan::Elements elements = plan::elements_of(spot.type, spot.value);
    const View& array = push_child(L, spot);
    const Holder holder{lua_gettop(L), nullptr, &array};
    push_empty_sequence(L, elements.count);
    for (std::size_t index = 0; index < elements.count; ++index) {
        push_child(L, {holder, *spot.type.element, elements[index], index});
        lua_rawseti(L, -2, number_of(index));
    }
    lua_replace(L, -2);
}

} // namespace

void open_children(lua_State* L) {
    State& state = State::of(L);
    state.children = std::make_shared<Children>(state);
    lua_newtable(L);
    set_field(L, "__mode", "v");
    state.children->weak_metatable = luaL_ref(L, LUA_REGISTRYINDEX);
}

void push_live(lua_State* L, const Spot& spot) {
    const Kind kind = spot.type.kind;
    if (kind == Kind::fixed_array && spot.type.element->kind == Kind::structure) {
        push_fixed_structs(L, spot);
    } else if (kind == Kind::sparse_multicast && spot.holder.view != nullptr) {
        lua_pushnil(L); // the engine finds its bindings by the object that it is in
    } else if (plan::is_live(kind)) {
        push_child(L, spot);
    } else {
        before_read(spot.holder.home(), spot.type, spot.value);
        push_copy(L, spot.type, spot.value);
    }
}

void release_parts(lua_State* L, const Spot& spot, std::span<const Part> parts) {
    if (parts.empty()) {
        return;
    }
    in_each_state(L, spot.holder, [&](lua_State* state, const Holder& holder) {
        if (push_known(state, holder, spot.key, spot.key_hash) != nullptr) {
            release_within(state, lua_gettop(state), {}, parts);
            lua_pop(state, 1);
        }
    });
}

void release_spot(lua_State* L, const Spot& spot) {
    if (plan::is_live(spot.type.kind)) {
        release_parts(L, spot, std::array{Part{}});
    }
}

bool has_reference(engine::Object object, std::span<const std::uint64_t> keys) {
    namespace layout = jit::lua_layout;
    const auto linked = [](const void* userdata, int number) {
        const layout::Value next =
            layout::value_in(static_cast<const std::byte*>(userdata) + layout::user_value(number));
        return static_cast<const std::byte*>(next.tag == layout::tag::userdata ? next.payload : nullptr);
    };
    const auto number = static_cast<std::size_t>(object.index());
    return std::ranges::any_of(following_states(), [&](const State* state) {
        const ObjectRef* reference =
            number < state->object_references.size() ? state->object_references[number] : nullptr;
        if (reference == nullptr || !engine::exists(reference->handle)) {
            return false;
        }
        const std::byte* found =
            reinterpret_cast<const std::byte*>(reference) - layout::userdata_payload(link::in_object);
        for (auto key = keys.begin(); key != keys.end() && found != nullptr; ++key) {
            found = linked(found, link::children);
            while (found != nullptr &&
                   layout::read<std::uint64_t>(found, layout::userdata_payload(link::in_view) +
                                                          offsetof(ViewRef, key)) != *key) {
                found = linked(found, link::sibling);
            }
        }
        return found != nullptr;
    });
}

void follow_insertion(lua_State* L, const Holder& array, std::size_t index, std::size_t count) {
    renumber(L, array, [&](lua_State* state) {
        if (lua_rawgeti(state, -1, number_of(count - 1)) != LUA_TNIL) {
            view_at(state, -1).key = no_key; // it lay past the end, so the game has removed its element
        }
        lua_pop(state, 1);
        for (std::size_t to = count - 1; to > index; --to) {
            lua_rawgeti(state, -1, number_of(to - 1));
            file_under(state, to);
        }
        lua_pushnil(state);
        file_under(state, index);
    });
}

void follow_removal(lua_State* L, const Holder& array, std::size_t index, std::size_t count) {
    renumber(L, array, [&](lua_State* state) {
        for (std::size_t to = index; to < count; ++to) {
            lua_rawgeti(state, -1, number_of(to + 1));
            file_under(state, to);
        }
        lua_pushnil(state);
        file_under(state, count);
    });
}

void follow_sorting(lua_State* L, const Holder& array, std::span<const std::size_t> sources) {
    renumber(L, array, [&](lua_State* state) {
        const int table = lua_gettop(state);
        push_empty_sequence(state, sources.size());
        for (std::size_t to = 0; to < sources.size(); ++to) {
            lua_rawgeti(state, table, number_of(sources[to]));
            lua_rawseti(state, -2, number_of(to));
        }
        lua_pushvalue(state, table);
        for (std::size_t to = 0; to < sources.size(); ++to) {
            lua_rawgeti(state, -2, number_of(to));
            file_under(state, to);
        }
        lua_settop(state, table);
    });
}

} // namespace uthunk::lua
