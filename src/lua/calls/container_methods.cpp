#include "lua/calls/container_methods.hpp"

#include "base/suggest.hpp"
#include "jit/lua/suggest.h"
#include "lua/calls/multicast_methods.hpp"
#include "lua/values/containers.hpp"
#include "lua/values/copies.hpp"
#include "lua/values/delegates.hpp"
#include "lua/values/drafts.hpp"
#include "lua/values/owned.hpp"
#include "plan/containers.hpp"

namespace uthunk::lua {
namespace {

bool is_array(const Container& container) {
    return container.type.kind == plan::Kind::array;
}

bool is_map(const Container& container) {
    return plan::is_hashed(container.type.kind);
}

lua_Integer length_of(const Container& container) {
    if (is_map(container)) {
        return plan::set_of(container.type, container.value).count();
    }
    return static_cast<lua_Integer>(
        is_array(container) ? count_of(container) : open_multicast(*container.holder.view).bindings().size());
}

std::size_t index_of(lua_Integer number) {
    return static_cast<std::size_t>(number - 1);
}

template <int (*operation)(lua_State*, const Container&)>
int on_container(lua_State* L) {
    collect_if_crowded(L);
    const Container container = Container::at(L, 1);
    lua_settop(L, 3);
    return without_finalizers(L, [&] { return operation(L, container); });
}

int push_element(lua_State* L, const Container& array, lua_Integer number) {
    if (number < 1 || number > length_of(array)) {
        return 0;
    }
    push_live(L, element_of(array, index_of(number)));
    return 1;
}

void require_array(const Container& container) {
    if (!is_array(container)) {
        fail("array expected, got {}", container.type.name);
    }
}

int add(lua_State* L, const Container& array) {
    require_array(array);
    insert_value(L, array, count_of(array), 2);
    lua_pushinteger(L, length_of(array));
    return 1;
}

int remove(lua_State* L, const Container& array) {
    require_array(array);
    const lua_Integer number = check_integer(L, 2);
    if (number < 1 || number > length_of(array)) {
        fail("array index out of range: {} is not in 1..{}", number, length_of(array));
    }
    remove_element(L, array, index_of(number));
    return 0;
}

int index(lua_State* L, const Container& container) {
    if (!is_array(container)) {
        return is_map(container) ? index_map(L, container) : index_multicast(L);
    }
    if (lua_type(L, 2) == LUA_TNUMBER) {
        return push_element(L, container, lua_tointeger(L, 2));
    }
    return push_method(L, {{"add", guarded<on_container<add>>}, {"remove", guarded<on_container<remove>>}});
}

bool is_null(const Container& array, lua_Integer number) {
    const Spot element = element_of(array, index_of(number));
    return shows_nil(element.type, element.value) && !holds_more(element.type, element.value);
}

// As in a table, nil ends the array before its last element, and changes nothing past that. A null that is
// only being moved, as in a swap, must not cost the array a slot. Returns false if the nil is to be stored.
bool clear_element(lua_State* L, const Container& array, lua_Integer number) {
    const lua_Integer length = length_of(array);
    const bool takes_null = plan::is_nullable(array.type.element->kind);
    if (number > length) {
        return true;
    }
    if (!takes_null && number < length) {
        fail("only the last element can be set to nil; use table.remove, or assign {{}} to the array");
    }
    if (takes_null && !jit::lua_internals::is_nil_written_out(L)) {
        return false;
    }
    std::int32_t& from = array.holder.view->cleared_from;
    if (from == 0 || from >= number || !is_null(array, number - 1)) {
        from = static_cast<std::int32_t>(number);
    }
    if (number < length) {
        return false;
    }
    do {
        remove_element(L, array, count_of(array) - 1);
    } while (length_of(array) >= from && is_null(array, length_of(array)));
    from = 0;
    return true;
}

void assign_element(lua_State* L, const Container& array) {
    const Rules& rules = State::of(L).rules;
    const lua_Integer number = check_integer(L, 2);
    const lua_Integer length = length_of(array);
    if (lua_isnil(L, 3) && number >= 1 && !rules.has_loose_values && clear_element(L, array, number)) {
        return;
    }
    if (number < 1 || number > length + (rules.appends_by_index ? 1 : 0)) {
        fail("array index {} out of range (1..{}); use :add()", number, length);
    }
    number > length ? insert_value(L, array, index_of(number), 3)
                    : assign(L, 3, element_of(array, index_of(number)));
}

int new_index(lua_State* L, const Container& container) {
    try {
        if (is_map(container)) {
            assign_map(L, container);
        } else {
            require_array(container);
            assign_element(L, container);
        }
    } catch (const Error& error) {
        fail("cannot write into {}: {}", container.type.name, error.what());
    }
    return 0;
}

int length(lua_State* L) {
    lua_pushinteger(L, length_of(Container::at(L, 1)));
    return 1;
}

// The upvalue counts the positions that have been visited.
int next(lua_State* L, const Container& container) {
    auto position = static_cast<std::int32_t>(lua_tointeger(L, lua_upvalueindex(1)));
    int results = 0;
    if (is_map(container)) {
        results = next_in_map(L, container, position);
    } else if (require_array(container); position < length_of(container)) {
        lua_pushinteger(L, ++position);
        results = 1 + push_element(L, container, position);
    }
    lua_pushinteger(L, position);
    lua_replace(L, lua_upvalueindex(1));
    return results;
}

int suggest_container_method(lua_State* L) {
    const Container container = Container::at(L, 1);
    base::Suggestions suggestions(check_text(L, 2));
    if (!is_map(container)) {
        suggestions.consider("add");
        suggestions.consider("remove");
    }
    if (plan::is_multicast(container.type.kind)) {
        suggestions.consider("clear");
        suggestions.consider("broadcast");
    }
    push_text(L, suggestions.text());
    return 1;
}

int pairs(lua_State* L) {
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, guarded<on_container<next>>, 1);
    lua_pushvalue(L, 1);
    return 2;
}

} // namespace

void open_containers(lua_State* L) {
    State& state = State::of(L);
    state.container_metatable_address = push_metatable(L, "container reference",
                                                       {{"__index", guarded<on_container<index>>},
                                                        {"__newindex", guarded<on_container<new_index>>},
                                                        {"__len", guarded<length>},
                                                        {"__pairs", pairs},
                                                        {UTHUNK_SUGGEST, guarded<suggest_container_method>},
                                                        {"__tostring", guarded<view_to_string>}});
    state.container_metatable = luaL_ref(L, LUA_REGISTRYINDEX);
}

} // namespace uthunk::lua
