#include "lua/values.hpp"

#include "engine/strings.hpp"
#include "lua/names.hpp"
#include "lua/objects.hpp"
#include "lua/tables.hpp"
#include "plan/lifetime.hpp"

namespace uthunk::lua {
namespace {

using engine::load;
using plan::Kind;

void store_number(lua_State* L, int index, const plan::Type& type, std::byte* value) {
    int converted = 0;
    const double number = lua_tonumberx(L, index, &converted);
    if (converted == 0) {
        fail_expected(L, index, "number");
    }
    type.kind == Kind::float32 ? engine::store(value, 0, static_cast<float>(number))
                               : engine::store(value, 0, number);
}

engine::Object to_object(lua_State* L, int index, int depth) {
    if (lua_isnoneornil(L, index)) {
        return {};
    }
    const ObjectRef& reference = check_reference(L, index);
    // The collector clears such references in the engine's own structs and containers too.
    return depth > 0 && !engine::is_alive(reference.handle) ? engine::Object() : live_object(reference);
}

} // namespace

void store_struct(lua_State* L, int index, const plan::Struct& type, std::byte* value, int depth) {
    if (lua_type(L, index) == LUA_TTABLE) {
        store_table(L, index, type, value, depth);
    } else if (const ViewRef* view = test_view(L, index)) {
        copy_from_view(*view, type, value);
    } else {
        fail_expected(L, index, "table");
    }
}

void push_string(lua_State* L, const std::byte* string) {
    std::string& text = State::of(L).text_buffer;
    engine::read_string(string, text);
    push_text(L, text);
}

void push_copy(lua_State* L, const plan::Type& type, const std::byte* value) {
    switch (type.kind) {
    case Kind::signed_integer:
    case Kind::unsigned_integer:
        return lua_pushinteger(L, plan::read_integer(type, value));
    case Kind::float32:
        return lua_pushnumber(L, load<float>(value));
    case Kind::float64:
        return lua_pushnumber(L, load<double>(value));
    case Kind::boolean:
        return lua_pushboolean(L, plan::read_bool(type, value) ? 1 : 0);
    case Kind::object:
        return push_object(L, engine::Object(load<void*>(value)));
    case Kind::name:
        return push_name(L, load<engine::FName>(value));
    case Kind::string:
        return push_string(L, value);
    case Kind::structure:
        return push_table(L, *type.structure, value);
    case Kind::unsupported:
        fail("reading {} properties is not supported yet", type.property_class);
    case Kind::unknown:
        return lua_pushnil(L);
    }
}

void push_live(lua_State* L, const plan::Type& type, std::byte* value, const Holder& holder) {
    if (type.kind == Kind::structure) {
        push_view(L, *type.structure, value, holder);
    } else {
        push_copy(L, type, value);
    }
}

void store(lua_State* L, int index, const plan::Type& type, std::byte* value, int depth) {
    switch (type.kind) {
    case Kind::signed_integer:
    case Kind::unsigned_integer:
        return plan::write_integer(type, value, check_integer(L, index));
    case Kind::float32:
    case Kind::float64:
        return store_number(L, index, type, value);
    case Kind::boolean:
        return plan::write_bool(type, value, lua_toboolean(L, index) != 0);
    case Kind::object:
        return plan::write_object(type, value, to_object(L, index, depth));
    case Kind::name:
        return engine::store(value, 0, check_name(L, index));
    case Kind::string:
        return engine::assign_string(value, check_text(L, index));
    case Kind::structure:
        return store_struct(L, index, *type.structure, value, depth);
    case Kind::unsupported:
    case Kind::unknown:
        fail("assigning {} properties is not supported", type.property_class);
    }
}

void assign(lua_State* L, int index, const plan::Type& type, std::byte* value) {
    if (type.kind != Kind::structure) {
        store(L, index, type, value);
        return;
    }
    if (!type.plain) {
        fail("assigning a whole {} is not supported yet, because it is not plain data", type.name);
    }
    std::byte* draft = UTHUNK_STACK_ARRAY(std::byte, type.size);
    std::memcpy(draft, value, type.size);
    store(L, index, type, draft);
    std::memcpy(value, draft, type.size);
}

} // namespace uthunk::lua
