// Finding objects, inspecting types, and making and copying structs.

#include "base/letter_case.hpp"
#include "engine/instances.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "hook/call.hpp"
#include "lua/calls/type_arguments.hpp"
#include "lua/core/member_tables.hpp"
#include "lua/core/objects.hpp"
#include "lua/ue/ue.hpp"
#include "lua/values/delegates.hpp"
#include "lua/values/owned.hpp"
#include "lua/values/rows.hpp"
#include "lua/values/values.hpp"
#include "plan/authored_names.hpp"
#include "plan/describe.hpp"
#include "plan/print.hpp"

#include <ranges>

namespace uthunk::lua {
namespace {

using engine::Cast;

void append(lua_State* L) {
    lua_rawseti(L, -2, static_cast<lua_Integer>(lua_rawlen(L, -2)) + 1);
}

int find(lua_State* L) {
    push_object(L, engine::find_object(check_text(L, 1)));
    return 1;
}

int find_class(lua_State* L) {
    push_object(L, engine::try_find(Cast::class_object, check_text(L, 1)));
    return 1;
}

int first(lua_State* L) {
    push_object(L, engine::next_instance(check_class(L, 1), false, 0));
    return 1;
}

int find_all(lua_State* L) {
    const engine::Class type = check_class(L, 1);
    const bool with_templates = lua_toboolean(L, 2) != 0;
    lua_newtable(L);
    for (engine::Object object = engine::next_instance(type, with_templates, 0); object;
         object = engine::next_instance(type, with_templates, object.index() + 1)) {
        push_object(L, object);
        append(L);
    }
    return 1;
}

// The upvalue has each entry's value under its names in lower case, and its name under its value.
int index_enum(lua_State* L) {
    lua_type(L, 2) == LUA_TSTRING ? push_text(L, base::lower_case(text_at(L, 2))) : lua_pushvalue(L, 2);
    lua_rawget(L, lua_upvalueindex(1));
    return 1;
}

int enum_table(lua_State* L) {
    const std::vector<plan::EnumEntry> entries = plan::entries_of(engine::find_enum(check_text(L, 1)));
    lua_newtable(L);
    for (const plan::EnumEntry& entry : entries) {
        set_field(L, entry.name.c_str(), entry.value);
    }
    lua_newtable(L);
    lua_newtable(L);
    // Backwards, so that the first of two that are alike counts.
    for (const plan::EnumEntry& entry : std::views::reverse(entries)) {
        const std::string& authored = entry.display_name.empty() ? entry.name : entry.display_name;
        set_field(L, base::lower_case(authored).c_str(), entry.value);
        push_text(L, authored);
        lua_rawseti(L, -2, entry.value);
    }
    for (const plan::EnumEntry& entry : entries) {
        set_field(L, base::lower_case(entry.name).c_str(), entry.value);
    }
    lua_pushcclosure(L, guarded<index_enum>, 1);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
    return 1;
}

// A function's parent is the function that it overrides, which has the same parameters.
engine::Struct parent_of(engine::Struct type) {
    return type.is(Cast::function) ? engine::Struct() : type.super();
}

template <class Visit>
void for_each_property(engine::Struct type, Visit visit) {
    for (; type; type = parent_of(type)) {
        for (engine::Property property = type.first_property(); property; property = property.next()) {
            if (const plan::Field field = plan::field_of(property, type);
                field.type.kind != plan::Kind::unknown) {
                visit(field, type);
            }
        }
    }
}

// A local has none.
void set_direction(lua_State* L, const plan::Function& function, const plan::Field& field) {
    for (const plan::Param& param : function.params) {
        if (param.type.property == field.type.property) {
            set_field(L, "direction", plan::direction_name(param.direction));
        }
    }
    if (function.result && function.result->type.property == field.type.property) {
        set_field(L, "direction", "result");
    }
}

int properties(lua_State* L) {
    const engine::Struct type = check_type(L, 1);
    lua_newtable(L);
    for_each_property(type, [&](const plan::Field& field, engine::Struct owner) {
        lua_createtable(L, 0, 5);
        set_field(L, "name", field.name);
        set_field(L, "authored_name",
                  type.is(Cast::script_struct) ? plan::authored_name(field.name) : field.name);
        set_field(L, "type", field.type.property_class);
        set_field(L, "type_name", field.type.name);
        set_field(L, "owner", owner.name());
        set_field(L, "offset", field.offset);
        if (type.is(Cast::function)) {
            set_direction(L, *plan::function_of(engine::Function(type)), field);
        }
        append(L);
    });
    return 1;
}

int functions(lua_State* L) {
    engine::Struct type = check_type(L, 1);
    lua_newtable(L);
    for (; type; type = parent_of(type)) {
        for (const engine::Function& function : type.own_functions()) {
            lua_createtable(L, 0, 4);
            set_field(L, "name", function.name());
            set_field(L, "type", "Function");
            set_field(L, "owner", type.name());
            set_field(L, "flags", plan::function_of(function)->flags);
            append(L);
        }
    }
    return 1;
}

int signature(lua_State* L) {
    push_text(L, plan::signature(*plan::function_of(check_function(L, 1))));
    return 1;
}

void copy_field(lua_State* L, const plan::Field& field, const std::byte* value) {
    if (field.type.convertible()) {
        push_copy(L, field.type, value);
        lua_setfield(L, -2, field.name.c_str());
    }
}

int copy_value(lua_State* L) {
    if (const ObjectRef* reference = test_object(L, 1)) {
        const engine::Object object = live_object(*reference);
        lua_newtable(L);
        for_each_property(object.type(), [&](const plan::Field& field, engine::Struct) {
            before_read({Root::object, object.address()}, field.type, object.address() + field.offset);
            copy_field(L, field, object.address() + field.offset);
        });
        return 1;
    }
    const View* view = test_view(L, 1);
    view = view != nullptr ? view : test_container(L, 1);
    if (view == nullptr) {
        return 1;
    }
    std::byte* data = read_view(*view);
    if (view->value_type == nullptr) {
        lua_newtable(L);
        hooks::for_each_hook_field(
            function_of_proxy(*view),
            [&](const plan::Field& field, plan::Place place) { copy_field(L, field, place.in(data)); });
    } else if (view->value_type->kind == plan::Kind::sparse_multicast) {
        push_bindings(L, *view->value_type, data, view->owner);
    } else {
        push_copy(L, *view->value_type, data);
    }
    return 1;
}

int to_table(lua_State* L) {
    lua_settop(L, 1);
    return without_finalizers(L, [&] { return push_copy_of_rows(L, 1) ? 1 : copy_value(L); });
}

int rows(lua_State* L) {
    push_rows(L, 1);
    return 1;
}

int make_struct(lua_State* L) {
    collect_if_crowded(L);
    lua_settop(L, 2);
    const engine::Object type =
        lua_type(L, 1) == LUA_TSTRING ? engine::find_script_struct(text_at(L, 1)) : check_object(L, 1);
    if (!type.is(Cast::script_struct) || type.is_template()) {
        fail("object {} is not a ScriptStruct", type.full_name());
    }
    const View& view = push_owned(L, plan::struct_of(engine::Struct(type)).type);
    if (!lua_isnil(L, 2)) {
        // No script has it yet, so it needs no draft.
        const Home home = home_of(view);
        before_erase(home, *view.value_type, view.data);
        store(L, 2, *view.value_type, view.data);
        before_write(home, *view.value_type, view.data);
        after_write(home, *view.value_type, view.data);
    }
    return 1;
}

} // namespace

std::span<const luaL_Reg> ue_reflection() {
    static constexpr std::array entries{
        luaL_Reg{"find", find},           luaL_Reg{"find_class", find_class},
        luaL_Reg{"first", first},         luaL_Reg{"find_all", find_all},
        luaL_Reg{"enum", enum_table},     luaL_Reg{"properties", properties},
        luaL_Reg{"functions", functions}, luaL_Reg{"signature", signature},
        luaL_Reg{"to_table", to_table},   luaL_Reg{"struct", make_struct},
        luaL_Reg{"rows", rows},
    };
    return entries;
}

} // namespace uthunk::lua
