#include "lua/values/rows.hpp"

#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "engine/sets.hpp"
#include "lua/core/names.hpp"
#include "lua/core/objects.hpp"
#include "lua/values/drafts.hpp"
#include "lua/values/owned.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"

#include <map>

namespace uthunk::lua {
namespace {

using engine::Set;
using StoredName = std::array<std::uint32_t, 3>;

constexpr const char* rows_metatable = "data table rows";

engine::Property name_property() {
    static const engine::Property property =
        engine::find_function("KismetStringLibrary.Conv_NameToString").first_property();
    return property;
}

// The engine's TMap<FName, uint8*>, which follows the table's RowStruct.
class RowMap {
public:
    explicit RowMap(std::byte* address) : address_(address) {}

    [[nodiscard]] Set set() const { return {address_, layout_, name_property()}; }
    [[nodiscard]] std::byte*& row(std::int32_t slot) const {
        return *reinterpret_cast<std::byte**>(set().element(slot) + row_offset_);
    }
    [[nodiscard]] std::uint32_t hash(std::int32_t slot) const {
        return name_property().hash(set().element(slot));
    }
    [[nodiscard]] const plan::Type& row_type() const {
        const engine::Object row_struct(engine::load<void*>(address_, -std::ptrdiff_t{sizeof(void*)}));
        if (!row_struct) {
            fail("the data table has no RowStruct");
        }
        return plan::struct_of(engine::Struct(row_struct)).type;
    }
    [[nodiscard]] bool looks_like_a_map() const {
        constexpr int bit_count_offset = 0x28;
        const auto slots = engine::load<engine::TArray>(address_);
        return slots.count >= 0 && slots.count <= slots.capacity &&
               (slots.data == nullptr) == (slots.capacity == 0) &&
               slots.count == engine::load<std::int32_t>(address_, bit_count_offset);
    }

private:
    std::byte* address_;
    std::int32_t row_offset_ = (engine::layout().names.size + 7) / 8 * 8;
    engine::SetLayout layout_{row_offset_ + 8, row_offset_ + 12, row_offset_ + 16, 8, row_offset_ + 16};
};

// The game may keep a pointer to a row. So a removed one stays a valid struct of its type, until it serves as
// a new row, if possible under the name that it had.
class SpareRows {
public:
    using Origin = std::pair<const void*, StoredName>; // a table, and the row's name in it

    static SpareRows& of(const plan::Type& type) {
        static auto& by_struct = *new std::map<const plan::Struct*, SpareRows>;
        return by_struct[type.structure];
    }

    void put(const Origin& origin, std::byte* row) { rows_.emplace(origin, row); }

    // With its type's zero value.
    std::byte* take(const Origin& origin, const plan::Type& type) {
        if (rows_.empty()) {
            std::byte* row = engine::allocate(std::max(type.size, 1U), type.alignment);
            if (row == nullptr) {
                fail("allocation failed: {} bytes", type.size);
            }
            plan::initialize(type, static_cast<std::byte*>(std::memset(row, 0, type.size)));
            return row;
        }
        const auto own = rows_.find(origin);
        return rows_.extract(own != rows_.end() ? own : rows_.begin()).mapped();
    }

private:
    std::multimap<Origin, std::byte*> rows_;
};

std::byte* find_row_again(std::byte* address, const View& view) {
    const RowMap map(address);
    const auto slot = static_cast<std::int32_t>(view.key);
    if (!map.set().holds(slot) || map.hash(slot) != view.key_hash || map.row(slot) == nullptr ||
        &map.row_type() != view.value_type) {
        fail("this row has left its data table, and is no longer valid");
    }
    return map.row(slot);
}

// The reference to a table's rows, opened. Its children are the references to single rows.
struct Rows {
    Rows(lua_State* L, int index)
        : holder{index, nullptr, static_cast<const View*>(luaL_testudata(L, index, rows_metatable))},
          map(holder.view != nullptr ? open_view(*holder.view) : nullptr) {
        if (holder.view == nullptr) {
            fail_expected(L, index, rows_metatable);
        }
    }

    [[nodiscard]] Spot spot(std::int32_t slot) const {
        return {holder, map.row_type(), map.row(slot), static_cast<std::uint64_t>(slot), map.hash(slot)};
    }

    // The first slot from there on that has a row.
    [[nodiscard]] std::int32_t next_slot(std::int32_t from) const {
        std::int32_t slot = map.set().next_slot(from);
        while (slot != Set::none && map.row(slot) == nullptr) {
            slot = map.set().next_slot(slot + 1);
        }
        return slot;
    }

    void push_row(lua_State* L, std::int32_t slot) const {
        push_live(L, spot(slot));
        test_view(L, -1)->find = find_row_again;
    }

    Holder holder;
    RowMap map;
};

StoredName check_row_name(lua_State* L) {
    StoredName name{};
    engine::store_name(name.data(), check_name(L, 2));
    return name;
}

int index_rows(lua_State* L, const Rows& rows) {
    const std::int32_t slot = lua_isnil(L, 2) ? Set::none : rows.map.set().find(check_row_name(L).data());
    if (slot == Set::none || rows.map.row(slot) == nullptr) {
        return 0;
    }
    rows.push_row(L, slot);
    return 1;
}

void write_row(lua_State* L, const Rows& rows) {
    const StoredName name = check_row_name(L);
    const SpareRows::Origin origin{rows.holder.view->owner, name};
    const plan::Type& type = rows.map.row_type();
    std::int32_t slot = rows.map.set().find(name.data());
    const bool is_there = slot != Set::none && rows.map.row(slot) != nullptr;
    if (is_there && lua_isnil(L, 3)) {
        release_spot(L, rows.spot(slot));
        plan::reset(type, rows.map.row(slot));
        SpareRows::of(type).put(origin, rows.map.row(slot));
        rows.map.set().remove(slot);
    } else if (is_there) {
        assign(L, 3, rows.spot(slot));
    } else if (!lua_isnil(L, 3)) {
        const Temporary value(L, type);
        store(L, 3, type, value.data());
        std::byte* row = SpareRows::of(type).take(origin, type);
        if (slot == Set::none) {
            slot = rows.map.set().add(name.data());
            engine::store_name(rows.map.set().element(slot), engine::load_name(name.data()));
        }
        rows.map.row(slot) = row;
        exchange(rows.holder.home(), type, row, value.data());
    }
}

int assign_rows(lua_State* L, const Rows& rows) {
    try {
        write_row(L, rows);
    } catch (const Error& error) {
        fail("cannot set the row {} of {}: {}", describe_key(L, 2),
             engine::Object(rows.holder.view->owner).name(), error.what());
    }
    return 0;
}

int count_rows(lua_State* L, const Rows& rows) {
    lua_pushinteger(L, rows.map.set().count());
    return 1;
}

// The upvalue is the slot to go on from.
int next_row(lua_State* L, const Rows& rows) {
    const std::int32_t slot =
        rows.next_slot(static_cast<std::int32_t>(lua_tointeger(L, lua_upvalueindex(1))));
    if (slot == Set::none) {
        return 0;
    }
    lua_pushinteger(L, slot + 1);
    lua_replace(L, lua_upvalueindex(1));
    push_name(L, engine::load_name(rows.map.set().element(slot)));
    rows.push_row(L, slot);
    return 2;
}

int describe_rows(lua_State* L, const Rows& rows) {
    push_text(L, "rows of " + engine::Object(rows.holder.view->owner).path());
    return 1;
}

template <int (*operation)(lua_State*, const Rows&)>
int on_rows(lua_State* L) {
    collect_if_crowded(L);
    lua_settop(L, 3);
    return without_finalizers(L, [&] { return operation(L, Rows(L, 1)); });
}

int pairs_of_rows(lua_State* L) {
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, guarded<on_rows<next_row>>, 1);
    lua_pushvalue(L, 1);
    return 2;
}

void push_rows_metatable(lua_State* L) {
    if (luaL_getmetatable(L, rows_metatable) == LUA_TNIL) {
        lua_pop(L, 1);
        push_metatable(L, rows_metatable,
                       {{"__index", guarded<on_rows<index_rows>>},
                        {"__newindex", guarded<on_rows<assign_rows>>},
                        {"__len", guarded<on_rows<count_rows>>},
                        {"__pairs", pairs_of_rows},
                        {"__tostring", guarded<on_rows<describe_rows>>}});
        lua_pushvalue(L, -1);
        lua_setfield(L, LUA_REGISTRYINDEX, rows_metatable);
    }
}

} // namespace

void push_rows(lua_State* L, int index) {
    // Only its kind is looked at, since the reference gets no container's metatable.
    static auto& map_type = *new plan::Type;
    map_type.kind = plan::Kind::map;
    const engine::Object table = check_object(L, index);
    const engine::Class tables(engine::try_find(engine::Cast::class_object, "/Script/Engine.DataTable"));
    if (!tables || !table.type().derives_from(tables)) {
        fail("{} is not a DataTable", table.full_name());
    }
    std::byte* row_struct = engine::find_object_member(table, "RowStruct");
    if (row_struct == nullptr || engine::load<void*>(row_struct) == nullptr) {
        fail("{} has no RowStruct", table.full_name());
    }
    std::byte* map = row_struct + sizeof(void*);
    if (!RowMap(map).looks_like_a_map()) {
        fail("{} does not keep its rows where a stock engine does", table.full_name());
    }
    const CollectorPause pause(L);
    push_rows_metatable(L);
    const plan::Place place{plan::Place::direct, static_cast<std::uint32_t>(map - table.address())};
    push_live(L, {{index, &check_reference(L, index), nullptr}, map_type, map, jit::key_of(place)});
    lua_insert(L, -2);
    lua_setmetatable(L, -2);
}

bool push_copy_of_rows(lua_State* L, int index) {
    if (luaL_testudata(L, index, rows_metatable) == nullptr) {
        return false;
    }
    const Rows rows(L, index);
    lua_newtable(L);
    for (std::int32_t slot = rows.next_slot(0); slot != Set::none; slot = rows.next_slot(slot + 1)) {
        push_name(L, engine::load_name(rows.map.set().element(slot)));
        push_copy(L, rows.map.row_type(), rows.map.row(slot));
        lua_rawset(L, -3);
    }
    return true;
}

} // namespace uthunk::lua
