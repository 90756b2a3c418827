// What thunks call. No C++ exception leaves any of these.

#include "lua/thunk_helpers.hpp"

#include "engine/strings.hpp"
#include "lua/functions.hpp"
#include "lua/interpreter.hpp"
#include "lua/members.hpp"
#include "lua/names.hpp"
#include "lua/objects.hpp"
#include "lua/tables.hpp"
#include "lua/values.hpp"

namespace uthunk::lua {
namespace {

namespace layout = jit::lua_layout;

// A failure fails the thunk's guard, and the interpreter then meets it again and reports it.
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
    push_name(L, engine::load<engine::FName>(name));
}

bool store_string(const void* slot, std::byte* string) {
    return succeeds([&] { engine::assign_string(string, layout::text_of(layout::value_in(slot))); });
}

void restore_hidden(lua_State* L, const TableCodec* codec, const void* table, std::byte* data) {
    layout::push(L, {table, layout::tag::table});
    restore_hidden_bytes(L, -1, *codec->type, data);
    lua_pop(L, 1);
}

bool copy_from(const ViewRef* view, std::byte* data) {
    return succeeds([&] { copy_from_view(*view, *view->type, data); });
}

void copy_to(const ViewRef* view, const std::byte* data) {
    copy_to_view(*view, data);
}

} // namespace

const jit::LuaHelpers& thunk_helpers() {
    static constexpr jit::LuaHelpers helpers{
        .interpret_call = guarded<interpret_closure>,
        .index_object = guarded<index_object>,
        .assign_object = guarded<assign_object>,
        .index_view = guarded<index_view>,
        .assign_view = guarded<assign_view>,
        .trace_error = trace_error,
        .reserve_stack = reserve_stack,
        .push_object = guarded<push_object_at, void*>,
        .push_name = guarded<push_name_at, const std::byte*>,
        .push_string = guarded<push_string, const std::byte*>,
        .store_string = store_string,
        .clear_string = engine::clear_string,
        .new_table = push_empty_table,
        .raw_set = lua_rawset,
        .restore_hidden = restore_hidden,
        .copy_from_view = copy_from,
        .copy_to_view = copy_to,
        .destroy_params = destroy_params,
        .protected_call = lua_pcallk,
        .codec_of = compiled_codec,
    };
    return helpers;
}

} // namespace uthunk::lua
