// What the UE4SS dialect needs to wrap `ue`'s values: userdata of its own, and the types behind members.

#include "dialects/ue4ss/dialect.hpp"
#include "engine/names.hpp"
#include "lua/calls/functions.hpp"
#include "lua/calls/generic_call.hpp"
#include "lua/calls/listeners.hpp"
#include "lua/calls/type_arguments.hpp"
#include "lua/core/objects.hpp"
#include "lua/values/containers.hpp"
#include "lua/values/drafts.hpp"
#include "plan/containers.hpp"
#include "plan/describe.hpp"
#include "plan/enter.hpp"
#include "plan/entry_points.hpp"

#include <array>

namespace uthunk::ue4ss {
namespace {

using engine::Cast;
using engine::Object;
using lua::set_field;

// wrap(metatable, values...) returns a userdata that holds the values.
int wrap_value(lua_State* L) {
    const int count = lua_gettop(L) - 1;
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_newuserdatauv(L, 0, count);
    lua_insert(L, 1);
    for (int number = count; number > 0; --number) {
        lua_setiuservalue(L, 1, number);
    }
    lua_setmetatable(L, 1);
    return 1;
}

// Returns the object in a wrapper, if that is alive, and else nil.
int live(lua_State* L) {
    const lua::ObjectRef* reference =
        lua_type(L, 1) == LUA_TUSERDATA && lua_getiuservalue(L, 1, 1) == LUA_TUSERDATA
            ? lua::test_object(L, -1)
            : nullptr;
    if (reference == nullptr || !engine::is_alive(reference->handle)) {
        lua_pushnil(L);
    }
    return 1;
}

void set_object(lua_State* L, const char* key, void* object) {
    lua::push_object(L, Object(object));
    lua_setfield(L, -2, key);
}

void push_type(lua_State* L, const plan::Type& type, Object owner) {
    luaL_checkstack(L, 8, nullptr);
    lua_newtable(L);
    set_field(L, "kind", plan::row_of(type.kind).name);
    set_field(L, "class", type.property_class);
    set_field(L, "size", type.size);
    set_object(L, "owner", owner.address());
    set_object(L, "struct", type.kind == plan::Kind::structure ? type.structure->handle.object : nullptr);
    set_object(L, "object_class", type.object_class.handle.object);
    for (const auto& [key, inner] :
         {std::pair{"element", type.element.get()}, {"mapped", type.mapped.get()}}) {
        if (inner != nullptr) {
            push_type(L, *inner, owner);
            lua_setfield(L, -2, key);
        }
    }
    const engine::Property property(type.property);
    set_field(L, "name", engine::to_string(property.fname()));
    set_field(L, "offset", property.offset());
    set_field(L, "flags", static_cast<lua_Integer>(property.flags()));
    set_field(L, "address", reinterpret_cast<lua_Integer>(type.property));
    if (property.is(Cast::enum_property) || property.is(Cast::byte)) {
        set_object(L, "enum", property.extra<void*>(property.is(Cast::byte) ? 0 : 8));
    } else if (type.kind == plan::Kind::boolean) {
        const engine::BoolMasks masks = property.bool_masks();
        lua::push_text(L, {reinterpret_cast<const char*>(&masks), sizeof masks});
        lua_setfield(L, -2, "masks");
    }
}

// Returns the properties that a type itself declares.
int own_fields(lua_State* L) {
    const engine::Struct type = lua::check_type(L, 1);
    lua_newtable(L);
    lua_Integer count = 0;
    for (engine::Property property = type.first_property(); property; property = property.next()) {
        push_type(L, plan::field_of(property, type).type, type);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

int size_of(lua_State* L) {
    lua_pushinteger(L, lua::check_type(L, 1).size());
    return 1;
}

engine::Struct declarer_of(engine::Property wanted, engine::Struct type) {
    for (; type; type = type.super()) {
        for (engine::Property property = type.first_property(); property; property = property.next()) {
            if (property.address() == wanted.address()) {
                return type;
            }
        }
    }
    return type;
}

// member(type, name) returns a property's description or a Function object, inherited or not.
int member(lua_State* L) {
    const engine::Struct type = lua::check_type(L, 1);
    if (const engine::Property property = type.find_property(lua::check_text(L, 2))) {
        push_type(L, plan::field_of(property, type).type, declarer_of(property, type));
    } else {
        lua::push_object(L, type.find_function(lua::check_text(L, 2)));
    }
    return 1;
}

// event_graph(object, entry point), of the function that is the upvalue
int enter_event_graph(lua_State* L) {
    const auto function = plan::function_of(engine::Function(lua::check_object(L, lua_upvalueindex(1))));
    void* self = lua::check_self(L, *function);
    const lua_Integer entry = lua::check_integer(L, 2);
    if (function->params.size() != 1 || function->params_size != 16) {
        fail("{} takes more than an entry point", function->path);
    }
    plan::check_entry_point(plan::reflection_of(*function), entry);
    std::array<std::int32_t, 4> params{static_cast<std::int32_t>(entry)};
    plan::enter_engine(*function, self, reinterpret_cast<std::byte*>(params.data()));
    return 0;
}

// signature(a Function object or a hook's args) returns its parameters, with `result`, `flags` and `call`.
int signature(lua_State* L) {
    const engine::Function reflected(lua::check_type(L, 1));
    if (!reflected.is(Cast::function)) {
        fail("{} is not a Function", reflected.full_name());
    }
    const auto function = plan::function_of(reflected);
    lua_newtable(L);
    lua_Integer count = 0;
    for (const plan::Param& param : function->params) {
        push_type(L, param.type, reflected);
        lua_pushboolean(L, param.is_output() ? 1 : 0);
        lua_setfield(L, -2, "is_output");
        lua_rawseti(L, -2, ++count);
    }
    if (const auto& result = function->result) {
        push_type(L, result->type, reflected);
        lua_setfield(L, -2, "result");
    }
    set_field(L, "flags", function->flags);
    if (function->is_event_graph) {
        lua::push_object(L, reflected);
        lua_pushcclosure(L, lua::guarded<enter_event_graph>, 1);
    } else {
        lua::push_function(L, reflected);
    }
    lua_setfield(L, -2, "call");
    return 1;
}

// hook_later(name, fn) adds a post-hook to each function of that name that is loaded from now on.
int hook_later(lua_State* L) {
    const auto hook = lua::make_hook(L, 2);
    hook->phase = hooks::Phase::post;
    hook->deferred = true;
    hook->name = lua::check_text(L, 1);
    lua_pushinteger(L, hooks::add(hook, {}));
    return 1;
}

// Returns the object's flags, its internal flags, its index and its serial number.
int object_facts(lua_State* L) {
    const Object object = lua::check_object(L, 1);
    const engine::Handle handle = object.handle();
    lua_pushinteger(L, object.flags());
    lua_pushinteger(L, engine::load<std::uint32_t>(handle.item, engine::layout().item.flags));
    lua_pushinteger(L, object.index());
    lua_pushinteger(L, handle.serial);
    return 4;
}

// object_at(index [, serial number]) returns a live object or nil, and then how many indices there are.
int object_at(lua_State* L) {
    const lua_Integer index = lua::check_integer(L, 1);
    const Object object = index >= 0 && index < engine::object_count()
                              ? engine::live_object_at(static_cast<std::int32_t>(index))
                              : Object();
    const bool is_wanted =
        object && (lua_isnoneornil(L, 2) || object.handle().serial == lua::check_integer(L, 2));
    lua::push_object(L, is_wanted ? object : Object());
    lua_pushinteger(L, engine::object_count());
    return 2;
}

// Returns a list of the live objects of that name.
int objects_named(lua_State* L) {
    const std::string_view name = lua::check_text(L, 1);
    lua_newtable(L);
    lua_Integer count = 0;
    for (std::int32_t index = 0; index < engine::object_count(); ++index) {
        if (const Object object = engine::live_object_at(index);
            object && engine::name_equals(object.fname(), name)) {
            lua::push_object(L, object);
            lua_rawseti(L, -2, ++count);
        }
    }
    return 1;
}

// A reference whose serial number no slot has.
int dead_object(lua_State* L) {
    static std::array<std::byte, 64> empty_item{};
    new (lua_newuserdatauv(L, sizeof(lua::ObjectRef), jit::link::in_object))
        lua::ObjectRef{{nullptr, empty_item.data(), 1}, nullptr, LUA_NOREF};
    lua::push_anchored(L, lua::State::of(L).object_metatable);
    lua_setmetatable(L, -2);
    return 1;
}

const lua::View& check_view(lua_State* L) {
    const lua::View* view = lua::test_view(L, 1);
    view = view != nullptr ? view : lua::test_container(L, 1);
    if (view == nullptr || view->value_type == nullptr) {
        lua::fail_expected(L, 1, "struct or container reference");
    }
    return *view;
}

// assign(reference, value) replaces all that it refers to.
int assign(lua_State* L) {
    const lua::View& view = check_view(L);
    return lua::without_finalizers(L, [&] {
        std::byte* data = lua::open_view(view);
        lua::assign(L, 2, *view.value_type, data, lua::home_of(view));
        return 0;
    });
}

// put_null(map, key) gives the key a null value, where `ue` would take nil for a removal.
int put_null(lua_State* L) {
    lua_settop(L, 3);
    return lua::without_finalizers(L, [&] {
        const lua::Container map = lua::Container::at(L, 1);
        const lua::Home home = map.holder.home();
        const lua::Temporary key(L, *map.type.element);
        lua::store(L, 2, *map.type.element, key.data());
        lua::before_write(home, *map.type.element, key.data());
        const std::int32_t slot = plan::set_of(map.type, map.value).find(key.data());
        if (slot != engine::Set::none) {
            std::byte* entry = plan::set_of(map.type, map.value).element(slot);
            lua::assign(L, 3, *map.type.mapped, entry + map.type.mapped_offset, home);
        } else {
            const std::int32_t added = plan::insert(map.type, map.value, key.data());
            lua::after_write(home, *map.type.element, plan::set_of(map.type, map.value).element(added));
        }
        return 0;
    });
}

// Of a struct or container reference. For an array, its elements' address and its capacity follow.
int address_of(lua_State* L) {
    const lua::View& view = check_view(L);
    const std::byte* data = lua::open_view(view);
    lua_pushinteger(L, reinterpret_cast<lua_Integer>(data));
    if (view.value_type->kind != plan::Kind::array) {
        return 1;
    }
    lua_pushinteger(L, reinterpret_cast<lua_Integer>(engine::load<engine::TArray>(data).data));
    lua_pushinteger(L, engine::load<engine::TArray>(data).capacity);
    return 3;
}

int engine_version(lua_State* L) {
    lua_pushinteger(L, engine::layout().major);
    lua_pushinteger(L, engine::layout().minor);
    return 2;
}

} // namespace

void add_wrapper_functions(lua_State* L) {
    using lua::guarded;
    lua::set_functions(L, {{"wrap", wrap_value},
                           {"live", live},
                           {"own_fields", guarded<own_fields>},
                           {"size_of", guarded<size_of>},
                           {"member", guarded<member>},
                           {"signature", guarded<signature>},
                           {"hook_later", guarded<hook_later>},
                           {"object_facts", guarded<object_facts>},
                           {"object_at", guarded<object_at>},
                           {"objects_named", guarded<objects_named>},
                           {"dead_object", dead_object},
                           {"assign", guarded<assign>},
                           {"put_null", guarded<put_null>},
                           {"address_of", guarded<address_of>},
                           {"engine_version", engine_version}});
}

} // namespace uthunk::ue4ss
