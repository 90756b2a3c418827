#include "lua/values/struct_input.hpp"

#include "base/suggest.hpp"
#include "lua/values/copies.hpp"
#include "lua/values/tables.hpp"
#include "lua/values/values.hpp"
#include "plan/authored_names.hpp"

namespace uthunk::lua {
namespace {

constexpr int most_ancestors = 100;

[[noreturn]] void fail_no_field(const plan::Struct& type, std::string_view key) {
    base::Suggestions suggestions(key);
    for (const plan::Field& field : type.fields) {
        suggestions.consider(plan::authored_name(field.name));
    }
    fail("struct {} has no field '{}'{}", type.name, key, suggestions.text());
}

// The struct that the table is a copy of, or null.
const plan::Struct* copied_struct(lua_State* L, int index) {
    push_memo(L, index, memo::structure);
    const auto* type = static_cast<const plan::Struct*>(lua_touserdata(L, -1));
    lua_pop(L, 1);
    return type;
}

class StructWriter {
public:
    StructWriter(lua_State* thread, const plan::Struct& type, std::byte* data, int depth)
        : L(thread), type_(type), codec_(struct_codec(L, type)), data_(data), depth_(depth) {}

    // Returns whether the table has any name. A save has a Blueprint's stored names, so a field's authored
    // name beside that is a script's later write, and goes last.
    bool write_named(int table, bool is_own_copy, bool is_turn_of_authored = false) {
        bool has_names = false;
        bool has_authored = false;
        for (lua_pushnil(L); lua_next(L, table) != 0; lua_pop(L, 1)) {
            if (lua_type(L, -2) != LUA_TSTRING) {
                continue;
            }
            has_names = true;
            const plan::Field* field = field_of_key(L, codec_, -2);
            if (field == nullptr) {
                fail_no_field(type_, text_at(L, -2));
            }
            const bool is_authored = lua_rawlen(L, -2) < field->name.size();
            has_authored = has_authored || is_authored;
            if (is_authored == is_turn_of_authored && (!is_own_copy || !is_unloaded_since(L, field->type))) {
                write(*field);
            }
        }
        return has_authored && !is_turn_of_authored ? write_named(table, is_own_copy, true) : has_names;
    }

    void write_in_order(int table) {
        for (lua_pushnil(L); lua_next(L, table) != 0; lua_pop(L, 1)) {
            const lua_Integer number = lua_isinteger(L, -2) != 0 ? lua_tointeger(L, -2) : 0;
            if (number < 1 || number > std::ssize(type_.fields)) {
                fail("struct {} has {} fields, and a table without names has the key {}", type_.name,
                     type_.fields.size(), describe_key(L, -2));
            }
            write(type_.fields[static_cast<std::size_t>(number - 1)]);
        }
    }

    // A copy lacks the fields that are null. Its gaps are those whose value has been restored already.
    void write_nulls(int table, const plan::Struct& copied) {
        const bool has_gaps = push_memo(L, table, memo::gaps) == LUA_TTABLE;
        for (const plan::Field& own : copied.fields) {
            if (!plan::is_nullable(own.type.kind)) {
                continue;
            }
            const int top = lua_gettop(L);
            push_text(L, own.name);
            const plan::Field* field = field_of_key(L, codec_, -1);
            const bool is_gap = has_gaps && lua_getfield(L, top, own.name.c_str()) != LUA_TNIL;
            lua_settop(L, top + 1);
            if (is_gap && &copied != &type_) {
                fail("field '{}' reads as nil, but holds a value that only a {} can take", own.name,
                     copied.name);
            }
            if (field != nullptr && !is_gap && lua_rawget(L, table) == LUA_TNIL &&
                plan::is_nullable(field->type.kind)) {
                write(*field);
            }
            lua_settop(L, top);
        }
        lua_pop(L, 1);
    }

    // The furthest ancestor's first, so that nearer ones win. A function there would run a script in the
    // middle of a conversion.
    void write_inherited(int table, int level = 0) {
        luaL_checkstack(L, LUA_MINSTACK, nullptr);
        if (copied_struct(L, table) != nullptr || luaL_getmetafield(L, table, "__index") == LUA_TNIL) {
            return;
        }
        const int ancestor = lua_gettop(L);
        if (!lua_istable(L, ancestor) || level == most_ancestors) {
            fail("the table lacks fields of {}, and its __index {}; name them all, or pass a plain table",
                 type_.name, level == most_ancestors ? "has no end" : "is not a table, so it is not asked");
        }
        if (lua_rawequal(L, ancestor, table) == 0) {
            write_inherited(ancestor, level + 1);
        }
        for (lua_pushnil(L); lua_next(L, ancestor) != 0; lua_pop(L, 1)) {
            const bool is_data = lua_type(L, -2) == LUA_TSTRING && !lua_isfunction(L, -1);
            if (const plan::Field* field = is_data ? field_of_key(L, codec_, -2) : nullptr) {
                write(*field);
            }
        }
        lua_pop(L, 1);
    }

private:
    // From the value on top.
    void write(const plan::Field& field) {
        store_entry(L, field.type, data_ + field.offset, depth_,
                    [&] { return fmt::format("field '{}'", field.name); });
    }

    lua_State* L; // NOLINT(readability-identifier-naming): as everywhere in Lua's API
    const plan::Struct& type_;
    jit::StructCodec& codec_;
    std::byte* data_;
    int depth_;
};

} // namespace

bool shows_all_fields(lua_State* L, int index, const plan::Struct& type) {
    const jit::lua_internals::Keys keys = jit::lua_internals::keys_of(lua_topointer(L, index));
    const std::size_t given = keys.strings != 0 ? keys.strings : static_cast<std::size_t>(keys.last_index);
    return given >= type.fields.size() || State::of(L).rules.has_loose_values ||
           copied_struct(L, index) == &type;
}

bool store_table(lua_State* L, int index, const plan::Type& type, std::byte* data, int depth) {
    const plan::Struct& structure = *type.structure;
    StructWriter writer(L, structure, data, depth);
    restore_hidden(L, index, type, data);
    if (State::of(L).rules.has_loose_values) {
        writer.write_named(index, false);
        return false;
    }
    const plan::Struct* copied = copied_struct(L, index);
    if (copied != nullptr) {
        writer.write_nulls(index, *copied);
    } else if (!shows_all_fields(L, index, structure)) {
        writer.write_inherited(index);
    }
    if (!writer.write_named(index, copied == &structure)) {
        writer.write_in_order(index);
    }
    return copied != nullptr && copied->fields.size() >= structure.fields.size();
}

} // namespace uthunk::lua
