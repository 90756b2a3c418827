// The functions of the `ffi` table.

#include "ffi/convert.hpp"
#include "ffi/functions.hpp"
#include "ffi/parser.hpp"

namespace uthunk::ffi {
namespace {

// The arguments after the first. It calls nothing that can raise a Lua error.
std::vector<Substitute> substitutes_of(const World& world, lua_State* L) {
    std::vector<Substitute> all;
    for (int index = 2; index <= lua_gettop(L); ++index) {
        if (lua_type(L, index) == LUA_TSTRING) {
            all.emplace_back(text_at(L, index));
        } else if (lua_type(L, index) == LUA_TNUMBER) {
            all.emplace_back(static_cast<std::int64_t>(number_at(L, index).integer()));
        } else if (const CData* cdata = to_cdata(world, L, index)) {
            all.emplace_back(type_of(*cdata));
        } else {
            fail_expected(L, index, "type parameter");
        }
    }
    return all;
}

std::byte* check_pointer(World& world, lua_State* L, int index, bool writes) {
    Types& types = world.types;
    Type* type = types.pointer_to(
        types.qualified(types.of(CKind::none), writes ? is_volatile : is_const | is_volatile));
    std::byte* address = nullptr;
    store_argument(L, index, index, type, reinterpret_cast<std::byte*>(&address));
    return address;
}

// Also refuses to touch any bytes at NULL.
std::size_t check_length(World& world, lua_State* L, int index, bool at_null) {
    const std::int64_t length = check_integer(world, L, index);
    if (length < 0) {
        fail_argument(L, index, "the length is negative");
    }
    if (length > 0 && at_null) {
        fail("attempt to access memory through a NULL pointer");
    }
    return static_cast<std::size_t>(length);
}

int push_size(lua_State* L, std::int64_t size) {
    size == unknown ? lua_pushnil(L) : lua_pushinteger(L, size);
    return 1;
}

int cdef(World& world, lua_State* L) {
    const std::string_view text = check_text(L, 1);
    parse_declarations(world.types, text, substitutes_of(world, L));
    return 0;
}

int new_cdata(World& world, lua_State* L) {
    return construct(world, L, check_type(world, L, 1), 2);
}

int type_object(World& world, lua_State* L) {
    Type* type = lua_gettop(L) > 1 && lua_type(L, 1) == LUA_TSTRING
                     ? parse_type(world.types, text_at(L, 1), substitutes_of(world, L)).type
                     : check_type(world, L, 1);
    push_type(L, type);
    return 1;
}

bool is_address(const World& world, lua_State* L, int index) {
    CData* cdata = to_cdata(world, L, index);
    return cdata != nullptr ? target_of(value_of(*cdata)).has_value()
                            : !lua_isboolean(L, index) && lua_type(L, index) != LUA_TNUMBER;
}

int cast_value(World& world, lua_State* L) {
    Type* type = check_type(world, L, 1);
    if (type->kind == Kind::nothing || type->kind > Kind::reference) {
        fail_argument(L, 1, "invalid C type");
    }
    if (lua_isnone(L, 2)) {
        fail_argument(L, 2, "value expected");
    }
    std::byte* word = nullptr;
    auto* memory = reinterpret_cast<std::byte*>(&word);
    store_cast(L, 2, type, memory);
    if (!type->is_number()) {
        push_address(L, type, word);
    } else if (!world.boxes_integers && type->kind == Kind::integer && is_address(world, L, 2)) {
        push_value(L, type, memory); // so that a stock Lua can compare the address
    } else {
        push_word(L, type, word);
    }
    return 1;
}

int size(World& world, lua_State* L) {
    if (const CData* cdata = to_cdata(world, L, 1); cdata != nullptr && cdata->ctype()->kind != Kind::ctype) {
        return push_size(L, size_of_instance(*cdata));
    }
    const Type* type = check_type(world, L, 1)->referent();
    if (!type->is_variable()) {
        return push_size(L, type->size());
    }
    if (lua_isnoneornil(L, 2)) {
        fail_argument(L, 2, fmt::format("the number of elements of '{}' expected", describe(type)));
    }
    return push_size(L, variable_size(type, check_integer(world, L, 2)));
}

int alignment(World& world, lua_State* L) {
    return push_size(L, check_type(world, L, 1)->referent()->alignment());
}

int offset(World& world, lua_State* L) {
    const Type* type = check_type(world, L, 1)->referent();
    const std::string_view name = check_text(L, 2);
    if (type->kind != Kind::record || !type->record->named_fields.contains(name)) {
        return 0;
    }
    const Field& field = type->record->named_fields.find(name)->second;
    if (field.bits == 0) {
        return push_size(L, field.offset);
    }
    // The position counts from the field's container, unless packing has made it straddle two.
    std::int64_t before = field.offset % field.type->size();
    before = 8 * before + field.first_bit + field.bits > 8 * field.type->size() ? 0 : before;
    lua_pushinteger(L, field.offset - before);
    lua_pushinteger(L, 8 * before + field.first_bit);
    lua_pushinteger(L, field.bits);
    return 3;
}

int istype(World& world, lua_State* L) {
    Type* type = check_type(world, L, 1);
    luaL_checkany(L, 2);
    lua_pushboolean(L, has_type(world, L, type, 2) ? 1 : 0);
    return 1;
}

int to_string(World& world, lua_State* L) {
    if (!lua_isnoneornil(L, 2)) {
        const std::byte* address = check_pointer(world, L, 1, false);
        lua_pushlstring(L, reinterpret_cast<const char*>(address),
                        check_length(world, L, 2, address == nullptr));
        return 1;
    }
    Types& types = world.types;
    const char* text = nullptr;
    store_argument(L, 1, 1, types.pointer_to(types.qualified(types.of(CKind::i8), is_const)),
                   reinterpret_cast<std::byte*>(&text));
    if (text == nullptr) {
        fail("attempt to access memory through a NULL pointer");
    }
    lua_pushstring(L, text);
    return 1;
}

int copy(World& world, lua_State* L) {
    std::byte* to = check_pointer(world, L, 1, true);
    const std::byte* from = check_pointer(world, L, 2, false);
    if (lua_type(L, 2) == LUA_TSTRING && lua_isnoneornil(L, 3)) {
        lua_settop(L, 2);
        lua_pushinteger(L, static_cast<lua_Integer>(lua_rawlen(L, 2)) + 1);
    }
    const std::size_t length = check_length(world, L, 3, to == nullptr || from == nullptr);
    if (to != nullptr && from != nullptr) {
        std::memmove(to, from, length);
    }
    return 0;
}

int fill(World& world, lua_State* L) {
    std::byte* to = check_pointer(world, L, 1, true);
    const std::size_t length = check_length(world, L, 2, to == nullptr);
    const std::int64_t byte = lua_isnoneornil(L, 3) ? 0 : check_integer(world, L, 3);
    if (to != nullptr) {
        std::memset(to, static_cast<int>(byte & 0xFF), length);
    }
    return 0;
}

int last_error(World& world, lua_State* L) {
    const int next = lua_isnoneornil(L, 1) ? world.saved_errno : static_cast<int>(check_integer(world, L, 1));
    lua_pushinteger(L, std::exchange(world.saved_errno, next));
    return 1;
}

int abi(World&, lua_State* L) {
    const std::string_view name = check_text(L, 1);
    const bool holds = name == "64bit" || name == "le" || name == "fpu" || name == "hardfp" ||
                       name == "gc64" || (on_windows && name == "win");
    lua_pushboolean(L, holds ? 1 : 0);
    return 1;
}

int metatype(World& world, lua_State* L) {
    Type* asked = check_type(world, L, 1);
    Type* type = asked->plain;
    if (type->kind != Kind::record && type->kind != Kind::complex && type->kind != Kind::vector) {
        fail_argument(L, 1, "invalid C type");
    }
    luaL_checktype(L, 2, LUA_TTABLE);
    if (type->metatype_anchor != 0) {
        fail("cannot change a protected metatable");
    }
    type->metatype_anchor = anchor(L, 2);
    type->has_constructor = push_metamethod(L, type, "__new");
    type->construct = type->has_constructor ? nullptr : type->construct;
    type->has_finalizer = push_metamethod(L, type, "__gc");
    world.tell_watcher();
    push_type(L, asked);
    return 1;
}

int gc(World& world, lua_State* L) {
    luaL_checkany(L, 2);
    lua_settop(L, 2);
    if (!lua_isnil(L, 1) || world.follows_luajit) { // else it is NULL
        const Kind kind = check_cdata(world, L, 1).ctype()->kind;
        if (kind != Kind::pointer && kind != Kind::reference && kind < Kind::array) {
            fail_argument(L, 1, "invalid C type");
        }
        push_anchored(L, world.finalizers_anchor);
        lua_pushvalue(L, 1);
        lua_pushvalue(L, 2);
        lua_rawset(L, -3);
        set_finalizing(world, L, 1, !lua_isnil(L, 2));
    }
    lua_settop(L, 1);
    return 1;
}

int type_name(World& world, lua_State* L) {
    luaL_checkany(L, 1);
    lua_pushstring(L, to_cdata(world, L, 1) != nullptr ? "cdata" : luaL_typename(L, 1));
    return 1;
}

int mode(World& world, lua_State* L) {
    if (!lua_isnoneornil(L, 1)) {
        const std::string_view name = check_text(L, 1);
        if (name != "jit" && name != "generic") {
            fail_argument(L, 1, "the mode must be 'jit' or 'generic'");
        }
        world.use_stubs(name == "jit");
    }
    lua_pushstring(L, world.uses_stubs ? "jit" : "generic");
    return 1;
}

constexpr luaL_Reg functions[] = {
    {"cdef", guarded<cdef>},         {"load", guarded<load_namespace>},
    {"new", guarded<new_cdata>},     {"typeof", guarded<type_object>},
    {"cast", guarded<cast_value>},   {"sizeof", guarded<size>},
    {"alignof", guarded<alignment>}, {"offsetof", guarded<offset>},
    {"istype", guarded<istype>},     {"string", guarded<to_string>},
    {"copy", guarded<copy>},         {"fill", guarded<fill>},
    {"errno", guarded<last_error>},  {"abi", guarded<abi>},
    {"metatype", guarded<metatype>}, {"gc", guarded<gc>},
    {"eq", guarded<are_equal>},      {"type", guarded<type_name>},
    {"mode", guarded<mode>},         {"detour", guarded<new_detour>},
};

} // namespace

std::string_view name_in_ffi_module(lua_CFunction function) {
    return name_among(functions, function);
}

bool has_type(const World& world, lua_State* L, Type* type, int index) {
    const CData* cdata = to_cdata(world, L, index);
    return cdata != nullptr && counts_as(type, type_of(*cdata));
}

bool counts_as(Type* type, Type* given) {
    const Type* wanted = type->referent()->plain;
    const Type* actual = given->referent()->plain;
    if (wanted->kind == actual->kind && wanted->size() == actual->size() &&
        (wanted->kind == Kind::pointer || wanted->kind == Kind::array)) {
        return are_compatible(wanted->target, actual->target, Qualifiers::ignored);
    }
    return wanted == actual ||
           (wanted->kind == Kind::record && actual->kind == Kind::pointer && actual->target->plain == wanted);
}

int finalize_cdata(World& world, lua_State* L) {
    CData* cdata = to_cdata(world, L, 1);
    if (cdata == nullptr) {
        return 0;
    }
    set_finalizing(world, L, 1, false);
    push_anchored(L, world.finalizers_anchor);
    lua_pushvalue(L, 1);
    if (lua_rawget(L, -2) != LUA_TNIL || push_metamethod(L, cdata->ctype(), "__gc")) {
        // A collection can start at any time, so what the finalizer does to the error codes must not show.
        const std::pair codes(world.saved_errno, world.saved_last_error);
        lua_pushvalue(L, 1);
        lua_call(L, 1, 0);
        std::tie(world.saved_errno, world.saved_last_error) = codes;
    }
    return 0;
}

void push_ffi_module(World& world, lua_State* L) {
    lua_createtable(L, 0, std::size(functions) + 3);
    set_functions(world, L, functions);
    lua_pushstring(L, on_windows ? "Windows" : "Linux");
    lua_setfield(L, -2, "os");
    lua_pushliteral(L, "x64");
    lua_setfield(L, -2, "arch");
    push_namespace(world, L, nullptr);
    lua_setfield(L, -2, "C");
}

} // namespace uthunk::ffi
