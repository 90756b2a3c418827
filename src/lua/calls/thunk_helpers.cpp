// What thunks call. No C++ exception leaves any of these.

#include "lua/calls/thunk_helpers.hpp"

#include "engine/strings.hpp"
#include "lua/calls/functions.hpp"
#include "lua/calls/generic_call.hpp"
#include "lua/calls/indexing.hpp"
#include "lua/calls/spare_strings.hpp"
#include "lua/calls/verify.hpp"
#include "lua/core/names.hpp"
#include "lua/core/objects.hpp"
#include "lua/values/copies.hpp"
#include "lua/values/sequences.hpp"
#include "lua/values/struct_input.hpp"
#include "lua/values/tables.hpp"
#include "lua/values/values.hpp"
#include "plan/authored_names.hpp"
#include "plan/containers.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"

namespace uthunk::lua {
namespace {

namespace layout = jit::lua_layout;

// A failure fails the thunk's guard, and the generic path then meets it again and reports it.
template <class Action>
bool succeeds(Action action) noexcept {
    try {
        action();
        return true;
    } catch (const std::exception&) {
        return false;
    }
}

void reserve_stack(lua_State* L, int slots) {
    luaL_checkstack(L, slots, nullptr);
}

void push_object_at(lua_State* L, void* object) {
    push_object(L, engine::Object(object));
}

void push_name_at(lua_State* L, const std::byte* name) {
    push_name(L, engine::load_name(name));
}

template <void (*assign)(void*, std::string_view)>
bool store_text(const void* slot, std::byte* value) {
    return succeeds([&] { assign(value, layout::text_of(layout::value_in(slot))); });
}

void push_weak(lua_State* L, const std::byte* weak) {
    push_object(L, engine::resolve(engine::load<engine::FWeakObjectPtr>(weak)));
}

void store_weak(void* object, std::byte* weak) {
    engine::store(weak, 0, engine::make_weak(engine::Object(object)));
}

jit::KindRoutines routines_of(plan::Kind kind) {
    switch (kind) {
    case plan::Kind::string:
        return {guarded<push_string>, store_text<engine::assign_string>};
    case plan::Kind::byte_string:
        return {push_byte_string, store_text<engine::assign_byte_string>};
    case plan::Kind::text:
        return {guarded<push_display_text>, store_text<engine::assign_text>};
    case plan::Kind::weak_object:
        return {.push = guarded<push_weak>, .store_object = store_weak};
    default:
        fail("the kind '{}' has no routines", plan::row_of(kind).name);
    }
}

void push_copy_of(lua_State* L, const plan::Type* type, const std::byte* value) {
    push_copy(L, *type, value);
}

std::size_t field_number(const jit::StructCodec* codec, const void* long_string) {
    return plan::find_field_number(*codec->type, layout::text_of({long_string, layout::tag::long_string}));
}

bool apply_metatable(lua_State* L, const void* table, std::byte* data, const plan::Type* type) {
    layout::push(L, {table, layout::tag::table});
    restore_hidden(L, -1, *type, data);
    const bool is_simple = shows_all_fields(L, -1, *type->structure);
    lua_pop(L, 1);
    return is_simple;
}

bool copy_from(const ViewRef* view, std::byte* data, const plan::Type* type) {
    return succeeds([&] { copy_from_view(*static_cast<const View*>(view), *type, data); });
}

void copy_to(lua_State*, const ViewRef* view, const std::byte* data, const plan::Type* type) {
    copy_to_view(*static_cast<const View*>(view), *type, data);
}

void new_sequence(lua_State* L, const std::byte* array, const plan::Type* type, jit::ElementRange* range) {
    const plan::Elements elements = plan::elements_of(*type, array);
    push_table_for(L, *type, array);
    *range = {elements.first, elements[elements.count]};
}

bool size_array(lua_State* L, const void* table, std::byte* array, const plan::Type* type,
                jit::ElementRange* range) {
    layout::push(L, {table, layout::tag::table});
    const int index = lua_gettop(L);
    const bool keeps_values = push_memo(L, index, memo::original) != LUA_TNIL;
    lua_pop(L, 1);
    const bool sized = !keeps_values && succeeds([&] { *range = size_for_table(L, index, *type, array); });
    lua_settop(L, index - 1);
    return sized;
}

void fetch_entry(lua_State* L, const void* table, long long index, layout::Value* slot) {
    layout::push(L, {table, layout::tag::table});
    lua_rawgeti(L, -1, index);
    *slot = layout::top_value(L);
    lua_pop(L, 2);
}

} // namespace

const jit::LuaHelpers& thunk_helpers() {
    static constexpr jit::LuaHelpers helpers{
        .call_generically = guarded<run_closure_generically>,
        .index_object = guarded<index_object>,
        .assign_object = guarded<assign_object>,
        .index_view = guarded<index_view>,
        .assign_view = guarded<assign_view>,
        .trace_error = trace_error,
        .reserve_stack = reserve_stack,
        .can_run_on = plan::can_run_on,
        .store_argument = guarded<store_argument>,
        .push_copy = guarded<push_copy_of>,
        .prepare_call = guarded<prepare_call>,
        .push_object = guarded<push_object_at>,
        .push_name = guarded<push_name_at>,
        .routines_of = routines_of,
        .store_argument_string = store_text<make_argument_string>,
        .recycle_string = recycle_string,
        .new_table = guarded<push_empty_table>,
        .field_number = field_number,
        .raw_set = lua_rawset,
        .apply_metatable = apply_metatable,
        .copy_from_view = copy_from,
        .copy_to_view = guarded<copy_to>,
        .new_sequence = guarded<new_sequence>,
        .raw_set_at = lua_rawseti,
        .size_array = size_array,
        .fetch_entry = fetch_entry,
        .initialize = plan::initialize,
        .destroy = plan::destroy,
        .release = engine::release,
        .destroy_params = destroy_params,
        .verify_arguments = guarded<verify_arguments>,
        .protected_call = lua_pcallk,
        .codec_of = compiled_codec,
    };
    return helpers;
}

} // namespace uthunk::lua
