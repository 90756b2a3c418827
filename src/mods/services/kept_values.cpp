// Engine values that a mod's host holds on to: for another state, for the collector, or to write them back.

#include "builder/objects.hpp"
#include "engine/names.hpp"
#include "lua/calls/indexing.hpp"
#include "lua/core/objects.hpp"
#include "lua/values/copies.hpp"
#include "lua/values/drafts.hpp"
#include "lua/values/owned.hpp"
#include "mods/services/services.hpp"
#include "plan/lifetime.hpp"

namespace uthunk::mods {
namespace {

// handle_of(object) returns bytes for object_of().
int handle_of(lua_State* L) {
    const engine::Handle& handle = lua::check_reference(L, 1).handle;
    lua::push_text(L, {reinterpret_cast<const char*>(&handle), sizeof handle});
    return 1;
}

// Null once the object is freed.
engine::Object object_behind(lua_State* L) {
    const auto handle = engine::load<engine::Handle>(lua::check_text(L, 1).data());
    return engine::Object(engine::exists(handle) ? handle.object : nullptr);
}

int object_of(lua_State* L) {
    lua::push_object(L, object_behind(L));
    return 1;
}

// keep_object(handle, whether to keep it or to let it go). The calls are counted.
int keep_object(lua_State* L) {
    if (const engine::Object object = object_behind(L)) {
        lua_toboolean(L, 2) != 0 ? builder::keep(object) : builder::let_go(object);
    }
    return 0;
}

// struct_of(value) returns the ScriptStruct of a reference or a copy, or nothing.
int struct_of(lua_State* L) {
    const plan::Struct* type = nullptr;
    if (const lua::View* view = lua::test_view(L, 1)) {
        type = view->type;
    } else if (lua_istable(L, 1)) {
        lua::push_memo(L, 1, lua::memo::structure);
        type = static_cast<const plan::Struct*>(lua_touserdata(L, -1));
    }
    lua::push_object(
        L, engine::Object(type != nullptr && engine::exists(type->handle) ? type->handle.object : nullptr));
    return 1;
}

// is_copy(table) tells whether its metatable is that of an engine value's copy.
int is_copy(lua_State* L) {
    lua_pushboolean(L, lua::push_memo(L, 1, lua::memo::structure) != LUA_TNIL ||
                               lua::push_memo(L, 1, lua::memo::gaps) != LUA_TNIL
                           ? 1
                           : 0);
    return 1;
}

// copy_field(holder, name) returns all that the field holds, for restore_field() alone, and its stored name.
int copy_field(lua_State* L) {
    return lua::without_finalizers(L, [&] {
        const lua::Spot spot = lua::field_spot(L);
        if (!spot.type.convertible()) {
            fail("assigning {} properties is not supported", spot.type.property_class);
        }
        lua::before_read(spot.holder.home(), spot.type, spot.value);
        lua::push_owned_copy(L, spot.type, spot.value);
        lua::push_text(L, engine::to_string(engine::Property(spot.type.property).fname()));
        return 2;
    });
}

// restore_field(holder, name, what copy_field() gave)
int restore_field(lua_State* L) {
    return lua::without_finalizers(L, [&] {
        const lua::Spot spot = lua::field_spot(L);
        const auto& copy = *static_cast<const lua::View*>(lua_touserdata(L, 3));
        const lua::Temporary value(L, spot.type);
        // A bool shares its byte with others.
        if (spot.type.kind == plan::Kind::boolean) {
            std::memcpy(value.data(), spot.value, spot.type.size);
        }
        plan::copy(spot.type, value.data(), lua::read_view(copy));
        lua::before_write(spot.holder.home(), spot.type, value.data());
        lua::release_spot(L, spot);
        lua::exchange(spot.holder.home(), spot.type, spot.value, value.data());
        return 0;
    });
}

} // namespace

void add_kept_value_functions(lua_State* L) {
    using lua::guarded;
    lua::set_functions(L, {{"handle_of", guarded<handle_of>},
                           {"object_of", guarded<object_of>},
                           {"keep_object", guarded<keep_object>},
                           {"struct_of", guarded<struct_of>},
                           {"is_copy", guarded<is_copy>},
                           {"copy_field", guarded<copy_field>},
                           {"restore_field", guarded<restore_field>}});
}

} // namespace uthunk::mods
