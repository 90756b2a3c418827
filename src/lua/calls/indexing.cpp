#include "lua/calls/indexing.hpp"

#include "engine/ue3/states.hpp"
#include "jit/lua/suggest.h"
#include "lua/calls/functions.hpp"
#include "lua/calls/member_resolution.hpp"
#include "lua/calls/verify.hpp"
#include "lua/core/objects.hpp"
#include "lua/values/drafts.hpp"
#include "lua/values/owned.hpp"
#include "plan/describe.hpp"
#include "plan/entry_points.hpp"
#include "plan/mode.hpp"

namespace uthunk::lua {
namespace {

using jit::Access;
using jit::Subject;

struct Metamethod {
    const char* name;
    Subject subject;
    Access access;
    lua_CFunction generic_path;
};

constexpr std::array metamethods{
    Metamethod{"__index", Subject::object, Access::get, guarded<index_object>},
    Metamethod{"__newindex", Subject::object, Access::set, guarded<assign_object>},
    Metamethod{"__index", Subject::view, Access::get, guarded<index_view>},
    Metamethod{"__newindex", Subject::view, Access::set, guarded<assign_view>},
};
static_assert(metamethods.size() == std::tuple_size_v<decltype(Members::dispatchers)>);

Member* learn_key(lua_State* L, MemberTable& table, std::uint64_t address) {
    const CollectorPause pause(L); // a finalizer could move the value that the caller has opened
    const std::string_view key = text_at(L, 2);
    Member* member = resolve_member(L, table, key, Access::get);
    if (member != nullptr && key.size() <= jit::lua_layout::max_short_string) {
        lua_pushvalue(L, 2);
        State::of(L).keep_top(L);
        lua_pop(L, 1);
        table.insert(address, member);
    }
    return member;
}

// What reading the key in slot 2 reaches, or null. From now on thunks find it too.
Member* member_of_key(lua_State* L, MemberTable& table) {
    if (lua_type(L, 2) != LUA_TSTRING) {
        return nullptr;
    }
    const auto address = reinterpret_cast<std::uint64_t>(lua_topointer(L, 2));
    const void* known = table.find(address);
    return known != nullptr ? static_cast<Member*>(const_cast<void*>(known)) : learn_key(L, table, address);
}

std::string name_of(const MemberTable& table) {
    return table.structure != nullptr ? table.structure->name : table.reflection().name();
}

[[noreturn]] void fail_no_member(lua_State* L, const MemberTable& table) {
    const std::string_view key = luaL_tolstring(L, 2, nullptr);
    fail("{} has no {} '{}'{}", name_of(table), table.subject() == Subject::object ? "property" : "field",
         key, suggest_member(table, key));
}

// Converting a single value cannot meet a finalizer halfway.
bool can_meet_finalizers(const Spot& spot) {
    const plan::Type& type = spot.type;
    return (spot.holder.view != nullptr && spot.holder.view->moves) || plan::is_composite(type.kind) ||
           (!type.plain && !plan::is_text(type.kind));
}

Spot spot_of(const Member& member, const plan::Field& field, std::byte* container, const Holder& holder) {
    return {holder, field.type, member.place.in(container), jit::key_of(member.place)};
}

int get(lua_State* L, MemberTable& table, std::byte* container, const Holder& holder) {
    Member* member = member_of_key(L, table);
    if (member == nullptr) {
        lua_pushnil(L);
    } else if (member->field) {
        const Spot spot = spot_of(*member, *member->field, container, holder);
        compile_accessor(State::of(L), table, *member, Access::get);
        const auto push = [&] {
            push_live(L, spot);
            return 1;
        };
        return can_meet_finalizers(spot) ? without_finalizers(L, push) : push();
    } else if (member->depends_on_state) {
        const auto function = engine::ue3::find_virtual_function(engine::Object(container), text_at(L, 2));
        function ? push_function(L, function) : lua_pushnil(L);
    } else {
        if (member->is_outdated) {
            renew_function_member(L, table, *member, text_at(L, 2));
        }
        push_anchored(L, member->function_anchor);
    }
    return 1;
}

void set(lua_State* L, MemberTable& table, std::byte* container, const Holder& holder) {
    Member* member = member_of_key(L, table);
    if (member != nullptr && !member->field) {
        member = resolve_member(L, table, text_at(L, 2), Access::set); // a property may share a method's name
    }
    if (member == nullptr || !member->field) {
        fail_no_member(L, table);
    }
    const plan::Field& field = *member->field;
    compile_accessor(State::of(L), table, *member, Access::set);
    const Spot spot = spot_of(*member, field, container, holder);
    const auto write = [&] {
        if (table.function && table.function->is_event_graph && field.offset == 0) {
            plan::check_entry_point(plan::reflection_of(*table.function), check_integer(L, 3));
        }
        assign(L, 3, spot);
        return 0;
    };
    try {
        can_meet_finalizers(spot) ? without_finalizers(L, write) : write();
    } catch (const Error& error) {
        fail("cannot set {}.{} ({}): {}", name_of(table), field.name, field.type.name, error.what());
    }
}

const View& check_view(lua_State* L) {
    const View* view = test_view(L, 1);
    if (view == nullptr) {
        fail_expected(L, 1, "struct reference");
    }
    return *view;
}

int object_to_string(lua_State* L) {
    const engine::Handle& handle = check_reference(L, 1).handle;
    push_text(L, engine::is_alive(handle) ? engine::Object(handle.object).full_name() : "<invalid object>");
    return 1;
}

int suggest_for_object(lua_State* L) {
    const ObjectRef& reference = check_reference(L, 1);
    push_text(L, engine::is_alive(reference.handle)
                     ? suggest_method(L, table_of(reference.members), check_text(L, 2))
                     : "");
    return 1;
}

int suggest_for_view(lua_State* L) {
    const View& view = check_view(L);
    push_text(L, view.type != nullptr ? suggest_method(L, table_of(view.members), check_text(L, 2)) : "");
    return 1;
}

void push_metamethod(lua_State* L, const Metamethod& method, const jit::Code& dispatcher) {
    if (!State::of(L).members->compiled) {
        lua_pushcfunction(L, method.generic_path);
        return;
    }
    lua_pushcfunction(L, dispatcher.entry<lua_CFunction>());
    if (plan::default_mode() == Mode::verify) {
        lua_pushcfunction(L, method.subject == Subject::object ? guarded<index_object> : guarded<index_view>);
        lua_pushcfunction(L, method.generic_path);
        lua_pushcclosure(L, method.access == Access::get ? guarded<verify_index> : guarded<verify_assignment>,
                         3);
    }
}

void set_metamethods(lua_State* L) {
    const State& state = State::of(L);
    Members& members = *state.members;
    members.compiled = !state.is_debugged && compiles(plan::default_mode());
    auto* dispatcher = members.dispatchers.data();
    for (const Metamethod& method : metamethods) {
        if (members.compiled && !*dispatcher) {
            *dispatcher = jit::Code(jit::assemble_dispatcher(state.world, method.subject, method.access));
            members.compiled = bool(*dispatcher);
        }
        push_anchored(L, method.subject == Subject::object ? state.object_metatable : state.view_metatable);
        push_metamethod(L, method, *dispatcher++);
        lua_setfield(L, -2, method.name);
    }
}

} // namespace

void open_indexing(lua_State* L, std::span<const luaL_Reg> methods) {
    State& state = State::of(L);
    state.members = std::make_shared<Members>();
    state.world.object_metatable = push_metatable(
        L, "engine object",
        {{"__tostring", guarded<object_to_string>}, {UTHUNK_SUGGEST, guarded<suggest_for_object>}});
    state.object_metatable = luaL_ref(L, LUA_REGISTRYINDEX);
    state.world.view_metatable = push_metatable(
        L, "struct reference",
        {{"__tostring", guarded<view_to_string>}, {UTHUNK_SUGGEST, guarded<suggest_for_view>}});
    state.view_metatable = luaL_ref(L, LUA_REGISTRYINDEX);
    add_object_methods(L, methods);
    choose_dispatchers(state);
}

void choose_dispatchers(State& state) {
    // The state may not be the one that is running, so nothing else would catch its errors.
    state.run_protected(set_metamethods);
}

Spot field_spot(lua_State* L) {
    const ObjectRef* object = test_object(L, 1);
    const View* view = object == nullptr ? &check_view(L) : nullptr;
    std::byte* container = object != nullptr ? live_object(*object).address() : open_view(*view);
    MemberTable& table = table_of(object != nullptr ? object->members : view->members);
    const Member* member = resolve_member(L, table, check_text(L, 2), Access::set);
    if (member == nullptr || !member->field) {
        fail_no_member(L, table);
    }
    return spot_of(*member, *member->field, container, {1, object, view});
}

int index_object(lua_State* L) {
    const ObjectRef& reference = check_reference(L, 1);
    if (engine::is_alive(reference.handle)) {
        return get(L, table_of(reference.members), reference.handle.object, {1, &reference, nullptr});
    }
    if (lua_type(L, 2) != LUA_TSTRING || text_at(L, 2) != "is_valid") {
        fail_dead(reference.handle.object);
    }
    push_anchored(L, State::of(L).members->methods.at("is_valid").function_anchor);
    return 1;
}

int assign_object(lua_State* L) {
    collect_if_crowded(L);
    const ObjectRef& reference = check_reference(L, 1);
    std::byte* object = live_object(reference).address();
    set(L, table_of(reference.members), object, {1, &reference, nullptr});
    return 0;
}

int index_view(lua_State* L) {
    const View& view = check_view(L);
    std::byte* data = open_view(view);
    return get(L, table_of(view.members), data, {1, nullptr, &view});
}

int assign_view(lua_State* L) {
    collect_if_crowded(L);
    const View& view = check_view(L);
    std::byte* data = open_view(view);
    set(L, table_of(view.members), data, {1, nullptr, &view});
    return 0;
}

} // namespace uthunk::lua
