#include "lua/values/values.hpp"

#include "engine/ascii.hpp"
#include "engine/delegates.hpp"
#include "engine/names.hpp"
#include "engine/strings.hpp"
#include "lua/core/names.hpp"
#include "lua/core/objects.hpp"
#include "lua/values/delegates.hpp"
#include "lua/values/drafts.hpp"
#include "lua/values/field_paths.hpp"
#include "lua/values/maps.hpp"
#include "lua/values/sequences.hpp"
#include "lua/values/struct_input.hpp"
#include "lua/values/tables.hpp"
#include "plan/authored_names.hpp"
#include "plan/containers.hpp"
#include "plan/lifetime.hpp"
#include "plan/references.hpp"

#include <algorithm>

namespace uthunk::lua {
namespace {

using engine::load;
using plan::Kind;

constexpr int max_depth = 200;
constexpr int slots_per_level = 8;

void store_number(lua_State* L, int index, const plan::Type& type, std::byte* value) {
    int converted = 0;
    const double number = lua_tonumberx(L, index, &converted);
    if (converted == 0) {
        fail_expected(L, index, "number");
    }
    type.kind == Kind::float32 ? engine::store(value, 0, static_cast<float>(number))
                               : engine::store(value, 0, number);
}

lua_Integer check_integer_or_entry(lua_State* L, int index, const plan::Type& type) {
    if (lua_type(L, index) == LUA_TSTRING && lua_isnumber(L, index) == 0 &&
        !State::of(L).rules.has_loose_values) {
        if (const engine::Object enumeration = plan::enum_of(type)) {
            return plan::enum_value(enumeration, text_at(L, index));
        }
    }
    return check_integer(L, index);
}

void store_integer(lua_State* L, int index, const plan::Type& type, std::byte* value) {
    const lua_Integer number = check_integer_or_entry(L, index, type);
    if (plan::has_range(type) && !State::of(L).rules.has_loose_values) {
        const lua_Integer count = lua_Integer{1} << (8 * type.size);
        const lua_Integer least = type.kind == Kind::signed_integer ? -count / 2 : 0;
        if (number < least || number >= least + count) {
            fail("{} is out of range for {} ({}..{})", number, type.name, least, least + count - 1);
        }
    }
    plan::write_integer(type, value, number);
}

void store_object(lua_State* L, const plan::Type& type, std::byte* value, engine::Object object) {
    try {
        plan::write_object(type, value, object);
    } catch (const Error& error) {
        const auto is_stored_anyway = State::of(L).rules.stores_refused_object;
        if (is_stored_anyway == nullptr || !is_stored_anyway(type, error.what())) {
            throw;
        }
        std::memset(value, 0, type.size);
        engine::store(value, 0, object.address());
    }
}

// Returns the view's memory.
const std::byte* store_from_container(lua_State* L, const View& view, const plan::Type& type,
                                      std::byte* value, int depth) {
    const std::byte* source = read_view(view);
    if (plan::same_shape(*view.value_type, type)) {
        plan::copy(type, value, source);
        return source;
    }
    const CollectorPause pause(L);
    push_copy(L, *view.value_type, source);
    store(L, -1, type, value, depth);
    lua_pop(L, 1);
    return source;
}

// The kinds that take a table.
void store_composite(lua_State* L, int index, const plan::Type& type, std::byte* value, int depth) {
    if (depth == 0) {
        State::of(L).world.container_budget = jit::max_container_bytes;
    } else if (depth >= max_depth) {
        fail("the table is nested more than {} levels deep, or holds itself", max_depth);
    }
    index = lua_absindex(L, index);
    luaL_checkstack(L, slots_per_level, nullptr);
    const bool is_struct = type.kind == Kind::structure;
    bool is_whole = type.kind != Kind::fixed_array;
    const std::byte* source = nullptr;
    if (lua_type(L, index) != LUA_TTABLE) {
        const View* view = is_struct ? test_view(L, index) : test_container(L, index);
        if (view == nullptr) {
            fail_expected(L, index, "table");
        }
        source = is_struct ? copy_from_view(*view, type, value)
                           : store_from_container(L, *view, type, value, depth);
    } else if (is_struct) {
        is_whole = store_table(L, index, type, value, depth);
    } else {
        (plan::is_hashed(type.kind)     ? store_map
         : type.kind == Kind::multicast ? store_bindings
                                        : store_sequence)(L, index, type, value, depth);
    }
    if (Draft* draft = State::of(L).draft; draft != nullptr && is_whole) {
        draft->note_replaced(value, depth, source);
    }
}

std::byte* zeroed_storage(const plan::Type& type, std::span<std::byte> small) {
    const bool fits = type.size <= small.size() && type.alignment <= 16;
    std::byte* data = fits ? small.data() : engine::allocate(type.size, type.alignment);
    if (data == nullptr) {
        fail("allocation failed: {} bytes", type.size);
    }
    return static_cast<std::byte*>(std::memset(data, 0, type.size));
}

} // namespace

Temporary::Temporary(lua_State* L, const plan::Type& type)
    : data_(zeroed_storage(type, small_)), cleanup_(L, release, &type, this) {
    plan::initialize(type, data_);
}

void Temporary::release(const void* type, void* self) {
    auto& temporary = *static_cast<Temporary*>(self);
    plan::destroy(*static_cast<const plan::Type*>(type), temporary.data_);
    engine::release(temporary.data_ != temporary.small_.data() ? temporary.data_ : nullptr);
}

std::string describe_key(lua_State* L, int index) {
    if (lua_type(L, index) == LUA_TSTRING) {
        return fmt::format("'{}'", text_at(L, index).substr(0, 80));
    }
    if (lua_type(L, index) != LUA_TNUMBER) {
        return fmt::format("of type {}", luaL_typename(L, index));
    }
    return lua_isinteger(L, index) != 0 ? fmt::format("{}", lua_tointeger(L, index))
                                        : fmt::format("{}", lua_tonumber(L, index));
}

void charge_container(lua_State* L, std::size_t elements, std::size_t element_size) {
    // Tables can share their entries, so that a few of them stand for billions of small containers.
    constexpr std::size_t least = 256;
    std::int64_t& budget = State::of(L).world.container_budget;
    const std::size_t bytes = std::min<std::size_t>(elements, jit::max_container_bytes + 1) * element_size;
    budget -= static_cast<std::int64_t>(std::max(bytes, least));
    if (budget < 0) {
        fail("the value's containers would take more than {} MB, which is the limit",
             jit::max_container_bytes >> 20);
    }
}

void push_string(lua_State* L, const std::byte* value) {
    const auto units = load<engine::TArray>(value);
    const std::size_t size = static_cast<std::size_t>(units.count) - 1;
    if (std::array<char, 256> ascii; size <= ascii.size() && units.data != nullptr &&
                                     load<char16_t>(units.data + 2 * size) == 0 &&
                                     engine::narrow_ascii(units.data, size, ascii.data())) {
        lua_pushlstring(L, ascii.data(), size);
        return;
    }
    std::string& text = State::of(L).text_buffer;
    engine::read_string(value, text);
    push_text(L, text);
}

void push_byte_string(lua_State* L, const std::byte* value) {
    push_text(L, engine::read_byte_string(value));
}

void push_display_text(lua_State* L, const std::byte* value) {
    std::string& text = State::of(L).text_buffer;
    engine::read_text(value, text);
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
    case Kind::soft_object:
        if (State::of(L).rules.reads_soft_paths) {
            return push_text(L, plan::read_soft_path(type, value));
        }
        [[fallthrough]];
    case Kind::object:
    case Kind::weak_object:
    case Kind::lazy_object:
    case Kind::interface:
        return push_object(L, plan::read_object(type, value));
    case Kind::name:
        return push_name(L, engine::load_name(value));
    case Kind::string:
        return push_string(L, value);
    case Kind::byte_string:
        return push_byte_string(L, value);
    case Kind::text:
        return push_display_text(L, value);
    case Kind::field_path:
        return push_field_path(L, value);
    case Kind::delegate:
        return push_delegate(L, engine::load_delegate(value));
    case Kind::multicast:
        return push_bindings(L, type, value, nullptr);
    case Kind::optional:
        return plan::is_set(type, value) ? push_copy(L, *type.element, value) : lua_pushnil(L);
    case Kind::structure:
        return push_table(L, type, value);
    case Kind::array:
    case Kind::fixed_array:
        return push_sequence(L, type, value);
    case Kind::set:
    case Kind::map:
        return push_map(L, type, value);
    case Kind::sparse_multicast:
    case Kind::unknown:
        return lua_pushnil(L);
    }
}

void store(lua_State* L, int index, const plan::Type& type, std::byte* value, int depth) {
    switch (type.kind) {
    case Kind::signed_integer:
    case Kind::unsigned_integer:
        return store_integer(L, index, type, value);
    case Kind::float32:
    case Kind::float64:
        return store_number(L, index, type, value);
    case Kind::boolean:
        return plan::write_bool(type, value, lua_toboolean(L, index) != 0);
    case Kind::soft_object:
        if (lua_type(L, index) == LUA_TSTRING) {
            return plan::write_soft_path(type, value, text_at(L, index));
        }
        [[fallthrough]];
    case Kind::object:
    case Kind::weak_object:
    case Kind::lazy_object:
    case Kind::interface:
        return store_object(L, type, value, to_object(L, index, depth));
    case Kind::name:
        return engine::store_name(value, check_name(L, index));
    case Kind::string:
        return engine::assign_string(value, check_text(L, index));
    case Kind::byte_string:
        return engine::assign_byte_string(value, check_text(L, index));
    case Kind::text:
        return engine::assign_text(value, check_text(L, index));
    case Kind::field_path:
        return store_field_path(L, index, value);
    case Kind::delegate:
        return store_delegate(L, index, type, value, depth);
    case Kind::optional:
        plan::mark_set(type, value, !lua_isnil(L, index));
        return lua_isnil(L, index) ? void() : store(L, index, *type.element, value, depth);
    case Kind::multicast:
    case Kind::structure:
    case Kind::array:
    case Kind::fixed_array:
    case Kind::set:
    case Kind::map:
        return store_composite(L, index, type, value, depth);
    case Kind::sparse_multicast:
        fail("a sparse multicast delegate cannot be assigned; use its :add(), :remove() and :clear()");
    case Kind::unknown:
        fail("assigning {} properties is not supported", type.property_class);
    }
}

} // namespace uthunk::lua
