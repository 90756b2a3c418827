#include "ffi/convert.hpp"

#include "ffi/functions.hpp"

namespace uthunk::ffi {
namespace {

__extension__ using Bits = unsigned __int128;

std::size_t bytes(std::int64_t size) {
    return static_cast<std::size_t>(size);
}

[[noreturn]] void fail_surplus(const Type* type) {
    fail("too many initializers for '{}'", describe(type));
}

bool is_address(const Type* type) {
    return type->kind == Kind::pointer || type->kind == Kind::reference;
}

bool has_elements(const Type* type) {
    return type->kind >= Kind::complex && type->kind <= Kind::array;
}

// The first element is set. Copies it through the rest.
void repeat_first(std::byte* to, std::int64_t step, std::int64_t size) {
    for (std::int64_t done = step; step > 0 && done < size; done *= 2) {
        std::memcpy(to + done, to, bytes(std::min(done, size - done)));
    }
}

void put_address(const Type* type, std::byte* to, const void* address) {
    const auto bits = reinterpret_cast<std::uintptr_t>(address);
    type->own_size == 4 ? put(to, static_cast<std::uint32_t>(bits)) : put(to, bits);
}

bool from_number(const Type* type, std::byte* to, Number number, bool is_cast) {
    if (type->is_wide_boolean()) {
        put(to, std::uint32_t{number.fraction() != 0});
    } else if (type->is_number()) {
        store_number(type->storage(), to, number);
    } else if (is_address(type) && is_cast) {
        put_address(type, to, reinterpret_cast<void*>(number.integer()));
    } else if (type->kind == Kind::complex) {
        store_number(type->target->storage(), to, number);
        store_number(type->target->storage(), to + type->target->size(), {});
    } else if (type->kind == Kind::vector) {
        store_number(type->target->storage(), to, number);
        repeat_first(to, type->target->size(), type->size());
    } else {
        return false;
    }
    return true;
}

bool from_address(const Type* type, std::byte* to, Value target, bool is_cast) {
    if (is_address(type) &&
        (is_cast || are_compatible(type->target, target.type, Qualifiers::must_be_kept))) {
        put_address(type, to, target.data);
        return true;
    }
    return is_cast && type->is_number() && type->kind != Kind::floating &&
           from_number(type, to, {reinterpret_cast<std::uintptr_t>(target.data)}, false);
}

bool can_copy(const Type* type, const Type* from) {
    if (type->kind != from->kind || type->size() != from->size() || type->size() == unknown ||
        type->is_variable()) {
        return false;
    }
    return type->kind == Kind::array ? are_compatible(type->target, from->target, Qualifiers::must_be_kept)
                                     : type->plain == from->plain || type->kind == Kind::vector;
}

bool from_cdata(const Type* type, std::byte* to, Value value, bool is_cast) {
    const Type* from = value.type;
    if (type->kind == Kind::reference && from->plain == type->target->plain && from->is_aggregate()) {
        return from_address(type, to, value, is_cast);
    }
    if (from->is_number()) {
        const bool may_be_address = is_cast && from->kind != Kind::floating;
        return (from->kind != Kind::boolean || type->is_number()) &&
               from_number(type, to, load_number(from->storage(), value.data), may_be_address);
    }
    if (from->kind == Kind::complex && !is_address(type)) {
        const CKind part = from->target->storage();
        const Number imaginary = load_number(part, value.data + size_of(part));
        const bool stored = from_number(type, to, load_number(part, value.data), false);
        if (type->kind == Kind::complex) {
            store_number(type->target->storage(), to + type->target->size(), imaginary);
        }
        return stored;
    }
    if (type->kind >= Kind::opaque && can_copy(type, from)) {
        std::memmove(to, value.data, bytes(type->size()));
        return true;
    }
    const std::optional<Value> target = target_of(value);
    return target && (from->kind != Kind::record || is_address(type)) &&
           from_address(type, to, *target, is_cast);
}

bool from_text(std::string_view text, Type* type, std::byte* to, std::int64_t size, bool is_cast) {
    if (type->kind == Kind::enumeration) {
        const auto found = type->record->constants.find(text);
        return found != type->record->constants.end() &&
               from_number(type, to, Number::of(found->second.value), false);
    }
    if (type->kind == Kind::array) {
        if (type->target->kind != Kind::integer || type->target->size() != 1) {
            return false;
        }
        std::memcpy(to, text.data(),
                    size == unknown ? text.size() + 1 : std::min(text.size() + 1, bytes(size)));
        return true;
    }
    Types& types = type->world->types;
    if (!is_cast && (!is_address(type) || (type->target->qualifiers & is_const) == 0)) {
        return false;
    }
    return from_address(type, to,
                        {types.of(CKind::i8), reinterpret_cast<std::byte*>(const_cast<char*>(text.data()))},
                        is_cast);
}

void store_field(lua_State* L, int index, const Field& field, std::byte* base, std::int64_t size) {
    if (field.bits != 0) {
        store_bits(L, index, field, base + field.offset);
    } else {
        const bool is_tail = field.type->is_variable() && size != unknown;
        store(L, index, field.type, base + field.offset, is_tail ? size - field.offset : 0);
    }
}

void array_from_table(lua_State* L, int table, Type* type, std::byte* to, std::int64_t size) {
    const std::int64_t step = type->target->size();
    const std::int64_t room = type->count >= 0               ? type->count
                              : size == unknown || step == 0 ? max_size
                                                             : size / step;
    std::int64_t count = 0;
    for (lua_Integer key = 0;; ++key) {
        const bool found = lua_rawgeti(L, table, key) != LUA_TNIL;
        if (found) {
            if (count == room) {
                fail_surplus(type);
            }
            store(L, lua_gettop(L), type->target, to + step * count++, step);
        }
        lua_pop(L, 1);
        if (!found && key > 0) {
            break;
        }
    }
    if (count == 1 && type->count >= 0) {
        repeat_first(to, step, size);
    } else if (size != unknown) {
        std::memset(to + step * count, 0, bytes(size - step * count));
    }
}

// Reads by position from `next` on, or by name if that is negative. Returns whether it set anything.
bool fields_from_table(lua_State* L, int table, const Record& record, std::byte* to, std::int64_t size,
                       lua_Integer& next) {
    bool any = false;
    for (const Field& field : record.fields) {
        if (field.name.empty()) {
            any = fields_from_table(L, table, *field.type->record, to + field.offset, field.type->size(),
                                    next) ||
                  any;
        } else {
            if (next < 0) {
                lua_pushlstring(L, field.name.data(), field.name.size());
            }
            if ((next < 0 ? lua_rawget(L, table) : lua_rawgeti(L, table, next)) != LUA_TNIL) {
                store_field(L, lua_gettop(L), field, to, size);
                next += next < 0 ? 0 : 1;
                any = true;
            }
            lua_pop(L, 1);
        }
        if (any && record.is_union) {
            break;
        }
    }
    return any;
}

bool from_table(lua_State* L, int table, Type* type, std::byte* to, std::int64_t size) {
    luaL_checkstack(L, 8, "initializer");
    if (has_elements(type)) {
        array_from_table(L, table, type, to, size);
        return true;
    }
    if (type->kind != Kind::record || type->size() == unknown) {
        return false;
    }
    const int top = lua_gettop(L);
    lua_Integer next = lua_rawgeti(L, table, 0) != LUA_TNIL   ? 0
                       : lua_rawgeti(L, table, 1) != LUA_TNIL ? 1
                                                              : -1;
    lua_settop(L, top);
    std::memset(to, 0, bytes(type->size()));
    fields_from_table(L, table, *type->record, to, size, next);
    return true;
}

bool from_userdata(lua_State* L, int index, Type* type, std::byte* to, bool is_cast) {
    if (CData* cdata = to_cdata(*type->world, L, index)) {
        return from_cdata(type, to, value_of(*cdata), is_cast);
    }
    void* address = lua_touserdata(L, index);
    if (const auto* file = static_cast<luaL_Stream*>(luaL_testudata(L, index, LUA_FILEHANDLE))) {
        address = file->closef != nullptr ? file->f : nullptr;
    }
    return from_address(type, to, {type->world->types.of(CKind::none), static_cast<std::byte*>(address)},
                        is_cast);
}

bool convert(lua_State* L, int index, Type* type, std::byte* to, std::int64_t size, bool is_cast) {
    // T[0] is the old spelling of T[].
    const auto room = [&] {
        const bool is_open =
            type->size() == unknown || type->is_variable() || (type->kind == Kind::array && type->count == 0);
        return is_open ? size : type->size();
    };
    switch (lua_type(L, index)) {
    case LUA_TNUMBER:
        return from_number(type, to, number_at(L, index), is_cast);
    case LUA_TBOOLEAN:
        return type->is_number() &&
               from_number(type, to, Number::of(std::int64_t{lua_toboolean(L, index)}), false);
    case LUA_TNIL:
        return from_address(type, to, {type->world->types.of(CKind::none), nullptr}, is_cast);
    case LUA_TSTRING:
        return from_text(text_at(L, index), type, to, room(), is_cast);
    case LUA_TTABLE:
        return from_table(L, index, type, to, room());
    case LUA_TUSERDATA:
    case LUA_TLIGHTUSERDATA:
        return from_userdata(L, index, type, to, is_cast);
    case LUA_TFUNCTION:
        if (type->kind == Kind::pointer && type->target->kind == Kind::function) {
            put_address(type, to, new_callback(L, index, type->target));
            return true;
        }
        return false;
    default:
        return false;
    }
}

[[noreturn]] void fail_conversion(lua_State* L, int index, const Type* type) {
    fail("cannot convert '{}' to '{}'", describe_value(*type->world, L, index), describe(type));
}

void fields_from_list(lua_State* L, int& next, int last, const Record& record, std::byte* to,
                      std::int64_t size) {
    for (const Field& field : record.fields) {
        if (next > last) {
            return;
        }
        if (field.name.empty()) {
            fields_from_list(L, next, last, *field.type->record, to + field.offset, field.type->size());
        } else {
            store_field(L, next++, field, to, size);
        }
        if (record.is_union) {
            return;
        }
    }
}

// Whether a lone initialiser stands for the whole value, and not for its first member.
bool fills_whole(lua_State* L, int index, const Type* type) {
    const int kind = lua_type(L, index);
    if (!type->is_aggregate() || kind == LUA_TTABLE || (kind == LUA_TSTRING && type->kind == Kind::array)) {
        return true;
    }
    const CData* cdata = to_cdata(*type->world, L, index);
    return cdata != nullptr &&
           (cdata->ctype()->referent()->plain == type->plain || can_copy(type, cdata->ctype()->referent()));
}

void initialize(lua_State* L, int first, int last, Type* type, std::byte* to, std::int64_t size) {
    if (first == last && fills_whole(L, first, type)) {
        store(L, first, type, to, size);
    } else if (type->kind == Kind::record) {
        fields_from_list(L, first, last, *type->record, to, size);
        if (first <= last) {
            fail_surplus(type);
        }
    } else {
        if (!has_elements(type) || (last - first + 1) * type->target->size() > size) {
            fail_surplus(type);
        }
        for (int index = first; index <= last; ++index) {
            store(L, index, type->target, to + (index - first) * type->target->size(), type->target->size());
        }
        if (first == last) {
            repeat_first(to, type->target->size(), size);
        }
    }
}

// A bit-field touches only the bytes that hold it.
std::size_t span_of(const Field& field) {
    return (field.first_bit + field.bits + 7U) / 8U;
}

} // namespace

Number load_number(CKind kind, const std::byte* from) {
    switch (kind) {
    case CKind::boolean:
        return {load<std::uint8_t>(from) != 0 ? 1U : 0U};
    case CKind::i8:
        return Number::of(std::int64_t{load<std::int8_t>(from)});
    case CKind::u8:
        return {load<std::uint8_t>(from)};
    case CKind::i16:
        return Number::of(std::int64_t{load<std::int16_t>(from)});
    case CKind::u16:
        return {load<std::uint16_t>(from)};
    case CKind::i32:
        return Number::of(std::int64_t{load<std::int32_t>(from)});
    case CKind::u32:
        return {load<std::uint32_t>(from)};
    case CKind::f32:
        return Number::of(double{load<float>(from)});
    case CKind::f64:
        return Number::of(load<double>(from));
    default:
        return {load<std::uint64_t>(from),
                kind == CKind::u64 ? Number::unsigned_integer : Number::signed_integer};
    }
}

void store_number(CKind kind, std::byte* to, Number number) {
    switch (kind) {
    case CKind::boolean:
        return put(to, number.fraction() != 0);
    case CKind::i8:
    case CKind::u8:
        return put(to, static_cast<std::uint8_t>(number.integer()));
    case CKind::i16:
    case CKind::u16:
        return put(to, static_cast<std::uint16_t>(number.integer()));
    case CKind::i32:
    case CKind::u32:
        return put(to, static_cast<std::uint32_t>(number.integer()));
    case CKind::f32:
        return put(to, static_cast<float>(number.fraction()));
    case CKind::f64:
        return put(to, number.fraction());
    default:
        return put(to, number.integer());
    }
}

void push_number(lua_State* L, const Type* type, Number number) {
    if (type->kind == Kind::boolean) {
        lua_pushboolean(L, number.bits != 0 ? 1 : 0);
    } else if (number.form == Number::real) {
        lua_pushnumber(L, number.fraction());
    } else if (is_boxed(type)) {
        push_box(L, type->plain, number.bits);
    } else if (number.form == Number::unsigned_integer && number.bits > INT64_MAX) {
        push_box(L, type->world->types.of(CKind::u64), number.bits);
    } else {
        lua_pushinteger(L, static_cast<lua_Integer>(number.bits));
    }
}

void push_constant(World& world, lua_State* L, const Constant& constant) {
    push_number(L, world.types.integer(constant.is_wide ? 8 : 4, constant.is_unsigned),
                {static_cast<std::uint64_t>(constant.value),
                 constant.is_unsigned ? Number::unsigned_integer : Number::signed_integer});
}

std::optional<Number> to_number(const World& world, lua_State* L, int index) {
    if (lua_type(L, index) == LUA_TNUMBER) {
        return number_at(L, index);
    }
    if (CData* cdata = to_cdata(world, L, index); cdata != nullptr && value_of(*cdata).type->is_number()) {
        return load_number(value_of(*cdata).type->storage(), value_of(*cdata).data);
    }
    return std::nullopt;
}

std::int64_t check_integer(World& world, lua_State* L, int index) {
    std::int64_t value = 0;
    store_argument(L, index, index, world.types.of(CKind::i64), reinterpret_cast<std::byte*>(&value));
    return value;
}

bool are_compatible(const Type* to, const Type* from, Qualifiers rule) {
    if (rule == Qualifiers::must_match
            ? to->qualifiers != from->qualifiers
            : rule == Qualifiers::must_be_kept && (from->qualifiers & ~to->qualifiers) != 0) {
        return false;
    }
    if (to->plain == from->plain ||
        (rule == Qualifiers::must_be_kept && (to->kind == Kind::nothing || from->kind == Kind::nothing))) {
        return true;
    }
    if (is_integer(to->storage()) && is_integer(from->storage())) {
        return size_of(to->storage()) == size_of(from->storage());
    }
    if (to->kind != from->kind || to->size() != from->size()) {
        return false;
    }
    const Qualifiers inner = to->kind == Kind::array && rule != Qualifiers::must_match
                                 ? Qualifiers::ignored
                                 : Qualifiers::must_match;
    return to->kind == Kind::function || to->kind == Kind::vector ||
           ((to->kind == Kind::pointer || to->kind == Kind::array) &&
            are_compatible(to->target, from->target, inner));
}

void store(lua_State* L, int index, Type* type, std::byte* to, std::int64_t size) {
    if (!convert(L, index, type, to, size, false)) {
        fail_conversion(L, index, type);
    }
}

void store_cast(lua_State* L, int index, Type* type, std::byte* to) {
    if (!convert(L, index, type, to, unknown, true)) {
        fail_argument(L, index,
                      fmt::format("cannot convert '{}' to '{}'", describe_value(*type->world, L, index),
                                  describe(type)));
    }
}

void store_argument(lua_State* L, int index, int number, Type* type, std::byte* to) {
    try {
        store(L, index, type, to, type->size());
    } catch (const Error& error) {
        fail_argument(L, number, error.what());
    }
}

void push_bits(lua_State* L, const Field& field, const std::byte* from) {
    Bits all = 0;
    std::memcpy(&all, from, span_of(field));
    const int unused = 64 - field.bits;
    const std::uint64_t top = static_cast<std::uint64_t>(all >> field.first_bit) << unused;
    push_number(L, field.type,
                is_signed(field.type->storage()) ? Number::of(static_cast<std::int64_t>(top) >> unused)
                                                 : Number{top >> unused, Number::unsigned_integer});
}

void store_bits(lua_State* L, int index, const Field& field, std::byte* to) {
    std::uint64_t value = 0;
    store(L, index, field.type, reinterpret_cast<std::byte*>(&value));
    const Bits mask = ((Bits{1} << field.bits) - 1) << field.first_bit;
    Bits all = 0;
    std::memcpy(&all, to, span_of(field));
    all = (all & ~mask) | ((Bits{value} << field.first_bit) & mask);
    std::memcpy(to, &all, span_of(field));
}

int construct(World& world, lua_State* L, Type* type, int first) {
    const int last = lua_gettop(L);
    const std::int64_t size =
        type->is_variable() ? variable_size(type, check_integer(world, L, first++)) : type->size();
    if (size == unknown) {
        fail("size of C type is unknown or too large: '{}'", describe(type));
    }
    std::byte* data = push_new(L, type, size);
    if (first <= last) {
        initialize(L, first, last, type, data, size);
    }
    if (is_address(type) && load<void*>(data) == nullptr && !world.follows_luajit) {
        lua_pushnil(L);
    } else if (type->plain->has_finalizer) {
        set_finalizing(world, L, -1, true);
    }
    return 1;
}

} // namespace uthunk::ffi
