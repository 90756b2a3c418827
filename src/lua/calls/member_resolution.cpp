#include "lua/calls/member_resolution.hpp"

#include "base/letter_case.hpp"
#include "base/suggest.hpp"
#include "engine/lookup.hpp"
#include "hook/call.hpp"
#include "lua/calls/compiled/engine_host.hpp"
#include "lua/calls/functions.hpp"
#include "lua/values/tables.hpp"
#include "plan/authored_names.hpp"
#include "plan/members.hpp"

namespace uthunk::lua {
namespace {

// Pops the function.
void make_function_member(lua_State* L, Member& member) {
    const auto constant = jit::lua_layout::holds() ? jit::lua_layout::top_value(L) : jit::lua_layout::Value{};
    member.function_anchor = luaL_ref(L, LUA_REGISTRYINDEX);
    member.constant = constant;
}

plan::Member look_up(const MemberTable& table, std::string_view key) {
    if (!table.function) {
        return table.structure != nullptr ? plan::find_member(*table.structure, key)
                                          : plan::find_member(engine::Class(table.reflection()), key);
    }
    plan::Member found;
    hooks::for_each_hook_field(*table.function, [&](const plan::Field& field, plan::Place place) {
        if (base::equal_ignoring_case(field.name, key)) {
            found = plan::PlacedField{field, place};
        }
    });
    return found;
}

Member* resolve_struct_method(lua_State* L, MemberTable& table, std::string_view key) {
    const std::string name(key);
    if (const auto known = table.methods.find(name); known != table.methods.end()) {
        return &known->second;
    }
    if (!push_struct_method(L, *table.structure, key)) {
        return nullptr;
    }
    Member member;
    make_function_member(L, member);
    return &table.methods.emplace(name, std::move(member)).first->second;
}

} // namespace

void add_object_methods(lua_State* L, std::span<const luaL_Reg> methods) {
    for (const luaL_Reg& method : methods) {
        lua_pushcfunction(L, method.func);
        make_function_member(L, State::of(L).members->methods[method.name]);
    }
}

Member* resolve_member(lua_State* L, MemberTable& table, std::string_view key, jit::Access access) {
    if (access == jit::Access::get && table.subject() == jit::Subject::object) {
        auto& methods = State::of(L).members->methods;
        if (const auto method = methods.find(key); method != methods.end()) {
            return &method->second;
        }
    }
    std::string name = base::lower_case(key);
    if (const auto known = table.by_lower_case_name.find(name); known != table.by_lower_case_name.end()) {
        return &known->second;
    }
    plan::Member found = look_up(table, key);
    Member member;
    if (auto* property = std::get_if<plan::PlacedField>(&found)) {
        member.field = std::move(property->field);
        member.place = property->place;
        member.declarer = member.field->type.declarer.serial;
    } else if (const auto* function = std::get_if<engine::Function>(&found)) {
        push_function(L, *function);
        make_function_member(L, member);
    } else if (std::holds_alternative<plan::StateFunction>(found)) {
        member.depends_on_state = true;
    } else if (access == jit::Access::get && table.structure != nullptr) {
        return resolve_struct_method(L, table, key);
    } else {
        return nullptr; // which is not remembered, since a class can gain members
    }
    return &table.by_lower_case_name.emplace(std::move(name), std::move(member)).first->second;
}

void compile_accessor(const State& state, const MemberTable& table, Member& member, jit::Access access) {
    if (!state.members->compiled || !member.field) {
        return;
    }
    // The generic path checks an event graph's entry point.
    if (access == jit::Access::set && table.function && table.function->is_event_graph) {
        return;
    }
    const plan::Type& type = member.field->type;
    const void*& entry = access == jit::Access::get ? member.get : member.set;
    if (entry == nullptr && access == jit::Access::get && plan::is_live(type.kind)) {
        member.getter =
            jit::Code(jit::assemble_reference_getter(state.world, table.subject(), type, member.place));
        entry = member.getter.entry<const void*>();
    }
    // A struct that Lua owns keeps handles for its objects, which only the generic path looks after.
    if (entry == nullptr && plan::is_scalar(type.kind) &&
        (table.structure == nullptr || type.kind != plan::Kind::object)) {
        jit::Code& code = access == jit::Access::get ? member.getter : member.setter;
        code = jit::Code(jit::assemble_accessor(state.world, table.subject(), access, type, member.place));
        entry = code.entry<const void*>();
    }
}

void renew_function_member(lua_State* L, const MemberTable& table, Member& member, std::string_view key) {
    if (const engine::Function function = table.reflection().find_function(key)) {
        push_function(L, function);
        const int earlier = member.function_anchor;
        make_function_member(L, member);
        release_anchor(L, earlier);
    }
    member.is_outdated = false;
}

// Tables hold members by address, and the state may be running. So each member stays, without the constant
// that thunks would push, and is looked up again on its next use.
void outdate_members(State& state, std::string_view name) {
    const std::string lowered = base::lower_case(name);
    const auto absence = state.members->absences.find(lowered);
    bool affects_code = absence != state.members->absences.end();
    if (affects_code) {
        absence->second.clear();
    }
    for (auto& [serial, table] : state.members->tables) {
        const auto found = table.by_lower_case_name.find(lowered);
        if (found != table.by_lower_case_name.end() && found->second.function_anchor != LUA_NOREF) {
            found->second.constant = {};
            found->second.is_outdated = affects_code = true;
        }
    }
    if (affects_code) {
        forget_compiled_code(state);
    }
}

std::string suggest_method(lua_State* L, const MemberTable& table, std::string_view key) {
    base::Suggestions suggestions(key);
    if (table.structure != nullptr) {
        consider_struct_methods(L, *table.structure, suggestions);
    } else if (table.subject() == jit::Subject::object) {
        for (const auto& [name, method] : State::of(L).members->methods) {
            suggestions.consider(name);
        }
        for (engine::Struct type = table.reflection(); type; type = type.super()) {
            for (const engine::Function& function : type.own_functions()) {
                suggestions.consider(function.name());
            }
        }
    }
    return suggestions.text();
}

std::string suggest_member(const MemberTable& table, std::string_view key) {
    if (table.subject() == jit::Subject::object) {
        return engine::suggest_property(table.reflection(), key);
    }
    base::Suggestions suggestions(key);
    if (table.structure != nullptr) {
        for (const plan::Field& field : table.structure->fields) {
            suggestions.consider(plan::authored_name(field.name));
        }
    } else {
        hooks::for_each_hook_field(*table.function, [&](const plan::Field& field, plan::Place) {
            suggestions.consider(field.name);
        });
    }
    return suggestions.text();
}

} // namespace uthunk::lua
