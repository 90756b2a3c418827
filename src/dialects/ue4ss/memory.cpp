// What the UE4SS dialect reaches that reflection does not describe: the name table, the names of enums, flags
// and exported symbols.

#include "dialects/ue4ss/dialect.hpp"
#include "engine/arrays.hpp"
#include "engine/generation.hpp"
#include "engine/names.hpp"
#include "lua/calls/type_arguments.hpp"
#include "lua/core/names.hpp"
#include "lua/core/objects.hpp"
#include "os/library.hpp"
#include "plan/describe.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace uthunk::ue4ss {
namespace {

using engine::FName;
using engine::load;
using engine::Object;

// Calls `visit` with the id of each name until it returns true, and returns whether it did.
template <class Visit>
bool any_name(Visit visit) {
    const engine::Layout::Names& names = engine::layout().names;
    if (names.in_array) {
        for (std::uint32_t id = 0; const std::byte* chunk = names.blocks[id / engine::names_per_chunk];
             ++id) {
            if (load<const void*>(chunk, 8 * std::ptrdiff_t{id % engine::names_per_chunk}) != nullptr &&
                visit(id)) {
                return true;
            }
        }
        return false;
    }
    // The number of the last block and the bytes used in it come just before the blocks.
    const auto [last, used] = load<std::array<std::uint32_t, 2>>(static_cast<const void*>(names.blocks), -8);
    const auto stride = static_cast<std::size_t>(names.stride);
    const std::size_t header = static_cast<std::size_t>(names.header) + 2;
    for (std::uint32_t block = 0; block <= last; ++block) {
        const std::size_t end = block == last ? used : stride << engine::name_block_shift;
        for (std::size_t at = 0; at + header < end;) {
            const auto id = static_cast<std::uint32_t>(block << engine::name_block_shift | at / stride);
            const engine::NameEntry entry = engine::generation().name_entry(id);
            const std::size_t size = header + entry.length * (entry.wide ? 2 : 1);
            if (entry.length == 0 || at + size > end) {
                break;
            }
            if (visit(id)) {
                return true;
            }
            at += (size + stride - 1) / stride * stride;
        }
    }
    return false;
}

// find_name(a text without a number, or an id) returns its spelling, or nothing. It adds no name.
int find_name(lua_State* L) {
    const bool by_id = lua_type(L, 1) == LUA_TNUMBER;
    const lua_Integer wanted = by_id ? lua::check_integer(L, 1) : 0;
    const std::string_view text = by_id ? "" : lua::check_text(L, 1);
    FName name;
    if (!any_name([&](std::uint32_t id) {
            name.id = id;
            return by_id ? id == wanted : !text.empty() && engine::name_equals(name, text);
        })) {
        return 0;
    }
    lua::push_name(L, name);
    return 1;
}

// Returns the name's spelling and its comparison index.
int add_name(lua_State* L) {
    const FName name = lua::check_name(L, 1);
    std::array<std::uint32_t, 3> stored{};
    engine::store_name(stored.data(), name);
    lua::push_name(L, name);
    lua_pushinteger(L, stored[0]);
    return 2;
}

Object check_enum(lua_State* L) {
    const Object enumeration = lua::check_object(L, 1);
    if (!enumeration.is(engine::Cast::enumeration)) {
        fail("{} is not an Enum", enumeration.full_name());
    }
    return enumeration;
}

// Returns a list of names and a list of values.
int enum_entries(lua_State* L) {
    const Object enumeration = check_enum(L);
    lua_newtable(L);
    lua_newtable(L);
    lua_Integer count = 0;
    for (const auto& [name, value] : engine::enum_values(enumeration)) {
        lua::push_text(L, name);
        lua_rawseti(L, -3, ++count);
        lua_pushinteger(L, value);
        lua_rawseti(L, -2, count);
    }
    return 2;
}

using EnumEntries = std::vector<std::pair<FName, lua_Integer>>;

void store_paired_entries(std::byte* list, const EnumEntries& entries) {
    const bool are_bytes = engine::layout().enumeration.has_byte_values;
    const int value_offset = (engine::layout().names.size + 7) / 8 * 8;
    const auto stride = static_cast<std::size_t>(value_offset) + (are_bytes ? 4 : 8);
    engine::TArray edited;
    for (const auto& [name, value] : entries) {
        std::byte* entry = engine::append_zeroed(&edited, 1, stride, 8);
        engine::store_name(entry, name);
        std::memcpy(entry + value_offset, &value, are_bytes ? 1 : sizeof value);
    }
    engine::store(list, 0, edited);
}

// Two pointers and a count. The lowest bit of each pointer is a mark of the engine's, which stays.
void store_split_entries(std::byte* list, const EnumEntries& entries) {
    constexpr int count_offset = 16;
    engine::TArray names;
    engine::TArray values;
    for (const auto& [name, value] : entries) {
        const auto name_size = static_cast<std::size_t>(engine::layout().names.size);
        engine::store_name(engine::append_zeroed(&names, 1, name_size, 8), name);
        engine::store(engine::append_zeroed(&values, 1, sizeof value, 8), 0, value);
    }
    engine::store(list, count_offset, std::min(names.count, load<std::int32_t>(list, count_offset)));
    for (const auto& [offset, data] : {std::pair{0, names.data}, {8, values.data}}) {
        engine::store(list, offset,
                      reinterpret_cast<std::uintptr_t>(data) | (load<std::uintptr_t>(list, offset) & 1));
    }
    engine::store(list, count_offset, names.count);
}

// set_enum_entries(enum, names, values). The old list stays, since another thread may be reading it.
int set_enum_entries(lua_State* L) {
    std::byte* list = check_enum(L).address() + engine::layout().enumeration.names;
    EnumEntries entries;
    for (lua_Integer number = 1; lua_rawgeti(L, 2, number) != LUA_TNIL; ++number, lua_pop(L, 2)) {
        lua_rawgeti(L, 3, number);
        entries.emplace_back(lua::check_name(L, -2), lua::check_integer(L, -1));
    }
    (engine::layout().enumeration.split ? store_split_entries : store_paired_entries)(list, entries);
    return 0;
}

// function_flags(function [, new ones]) returns them as they are without hooks.
int function_flags(lua_State* L) {
    namespace flag = engine::function_flag;
    const engine::Function function = lua::check_function(L, 1);
    const std::uint32_t planned = plan::function_of(function)->flags;
    const std::uint32_t flags = (function.function_flags() & ~flag::native) | (planned & flag::native);
    if (!lua_isnoneornil(L, 2)) {
        // A function that had one of the latter is called through ProcessEvent, which heeds them by itself.
        constexpr std::uint32_t compiled_in = flag::native | flag::event | flag::is_static | flag::ubergraph |
                                              flag::delegate | flag::has_out_params;
        constexpr std::uint32_t routing =
            flag::net | flag::net_multicast | flag::authority_only | flag::cosmetic;
        const auto wanted = static_cast<std::uint32_t>(lua::check_integer(L, 2));
        if (const std::uint32_t refused = ((wanted ^ flags) & compiled_in) | (wanted & ~planned & routing)) {
            fail("the flags {:#x} of {} cannot change, since they decide how it is called", refused,
                 function.path());
        }
        function.set_flags(wanted & ~flags, true);
        function.set_flags(flags & ~wanted, false);
    }
    lua_pushinteger(L, flags);
    return 1;
}

int add_object_flags(lua_State* L) {
    lua::check_object(L, 1).add_flags(static_cast<std::uint32_t>(lua::check_integer(L, 2)));
    return 0;
}

// Returns the address of a symbol that the game or one of its libraries exports, or 0.
int export_address(lua_State* L) {
    const std::string name(lua::check_text(L, 1));
    try {
        lua_pushinteger(L, reinterpret_cast<lua_Integer>(os::find_symbol(nullptr, name)));
    } catch (const Error&) {
        lua_pushinteger(L, 0);
    }
    return 1;
}

} // namespace

void add_memory_functions(lua_State* L) {
    using lua::guarded;
    lua::set_functions(L, {{"find_name", guarded<find_name>},
                           {"add_name", guarded<add_name>},
                           {"enum_entries", guarded<enum_entries>},
                           {"set_enum_entries", guarded<set_enum_entries>},
                           {"function_flags", guarded<function_flags>},
                           {"add_object_flags", guarded<add_object_flags>},
                           {"export_address", guarded<export_address>}});
}

} // namespace uthunk::ue4ss
