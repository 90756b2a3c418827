#include "ffi/cdata.hpp"

#include "ffi/convert.hpp"
#include "ffi/parser.hpp"

namespace uthunk::ffi {
namespace {

constexpr std::size_t userdata_alignment = 8;

CData& allocate(lua_State* L, Type* type, std::size_t extra) {
    const World& world = *type->world;
    auto* cdata = static_cast<CData*>(lua_newuserdatauv(L, sizeof(CData) + extra, 0));
    cdata->type = type;
    if (world.uses_stubs) {
        // This needs no barrier: the registry holds the metatable, which is older than any cdata.
        namespace layout = jit::lua_layout;
        put(reinterpret_cast<std::byte*>(cdata) - layout::userdata_payload(0) + layout::userdata_metatable,
            world.metatables[0]);
    } else {
        push_anchored(L, world.metatable_anchors[0]);
        lua_setmetatable(L, -2);
    }
    return *cdata;
}

// Leaves the memory as it is.
std::byte* allocate_block(lua_State* L, Type* type, std::int64_t size) {
    const std::size_t alignment = std::max<std::size_t>(type->alignment(), userdata_alignment);
    const std::size_t prefix = type->is_variable() ? sizeof size : 0;
    CData& cdata =
        allocate(L, type, prefix + alignment - userdata_alignment + static_cast<std::size_t>(size));
    auto* rest = reinterpret_cast<std::byte*>(&cdata + 1);
    if (prefix != 0) {
        put(rest, size);
    }
    cdata.word = rest + prefix + (-reinterpret_cast<std::uintptr_t>(rest + prefix) & (alignment - 1));
    return cdata.word;
}

Type* parse_and_remember(World& world, lua_State* L, int index, std::uint64_t key) {
    const std::string_view text = text_at(L, index);
    if (const auto found = world.types_by_text.find(text); found != world.types_by_text.end()) {
        return found->second;
    }
    const ParsedType parsed = parse_type(world.types, text);
    if (!parsed.has_body) {
        anchor(L, index);
        world.types_by_text.emplace(text, parsed.type);
        world.types_by_string.insert(key, parsed.type);
    }
    return parsed.type;
}

} // namespace

std::optional<Value> target_of(Value value) {
    switch (value.type->kind) {
    case Kind::pointer:
        return Value{value.type->target, load_pointer(value.type, value.data)};
    case Kind::array:
        return Value{value.type->target, value.data};
    case Kind::record:
    case Kind::function:
        return value;
    default:
        return std::nullopt;
    }
}

std::int64_t size_of_instance(const CData& cdata) {
    Type* type = cdata.ctype();
    if (type->is_variable()) {
        return load<std::int64_t>(&cdata + 1);
    }
    return type->referent()->is_variable() ? unknown : type->referent()->size();
}

CData& push_word(lua_State* L, Type* type, std::byte* word) {
    CData& cdata = allocate(L, type, 0);
    cdata.word = word;
    return cdata;
}

std::byte* push_new(lua_State* L, Type* type, std::int64_t size) {
    if (type->kind <= Kind::reference) {
        return reinterpret_cast<std::byte*>(&push_word(L, type, nullptr).word);
    }
    return static_cast<std::byte*>(
        std::memset(allocate_block(L, type, size), 0, static_cast<std::size_t>(size)));
}

void push_address(lua_State* L, Type* type, std::byte* address) {
    if (address == nullptr && !type->world->follows_luajit) {
        lua_pushnil(L);
    } else {
        push_word(L, type, address);
    }
}

void push_box(lua_State* L, Type* type, std::uint64_t bits) {
    push_word(L, type, reinterpret_cast<std::byte*>(bits));
}

void push_type(lua_State* L, Type* type) {
    if (type->ctype_anchor != 0) {
        push_anchored(L, type->ctype_anchor);
    } else {
        push_word(L, type->world->types.ctype, reinterpret_cast<std::byte*>(type));
        type->ctype_anchor = anchor(L, -1);
    }
}

void push_value(lua_State* L, Type* type, std::byte* from) {
    switch (type->kind) {
    case Kind::boolean:
    case Kind::integer:
    case Kind::enumeration:
    case Kind::floating:
        return push_number(L, type, load_number(type->storage(), from));
    case Kind::pointer:
        return push_address(L, type->plain, load_pointer(type, from));
    case Kind::reference:
        from = load<std::byte*>(from);
        return from != nullptr || type->target->is_aggregate() ? push_value(L, type->target, from)
                                                               : lua_pushnil(L);
    case Kind::function:
        return push_address(L, type, from);
    case Kind::complex:
    case Kind::vector:
        return push_copy(L, type, from);
    case Kind::array:
    case Kind::record:
        return push_address(L, type->world->types.reference_to(type), from);
    default:
        fail("cannot convert '{}' to 'number'", describe(type));
    }
}

void push_copy(lua_State* L, Type* type, std::byte* from) {
    if (type->kind < Kind::complex) {
        return push_value(L, type, from);
    }
    std::memcpy(allocate_block(L, type->plain, type->size()), from, static_cast<std::size_t>(type->size()));
    if (type->plain->has_finalizer) {
        set_finalizing(*type->world, L, -1, true);
    }
}

Type* check_type(World& world, lua_State* L, int index) {
    if (lua_type(L, index) == LUA_TSTRING) {
        const auto key = reinterpret_cast<std::uint64_t>(lua_topointer(L, index));
        const void* known = world.types_by_string.find(key);
        return known != nullptr ? static_cast<Type*>(const_cast<void*>(known))
                                : parse_and_remember(world, L, index, key);
    }
    const CData* cdata = to_cdata(world, L, index);
    if (cdata == nullptr) {
        fail_expected(L, index, "C type");
    }
    return type_of(*cdata);
}

bool push_metamethod(lua_State* L, Type* type, const char* name) {
    type = type->referent();
    const int metatype = (type->kind == Kind::pointer ? type->target : type)->plain->metatype_anchor;
    if (metatype == 0) {
        return false;
    }
    push_anchored(L, metatype);
    lua_pushstring(L, name);
    if (lua_rawget(L, -2) == LUA_TNIL) {
        lua_pop(L, 2);
        return false;
    }
    lua_replace(L, -2);
    return true;
}

int forward(lua_State* L) {
    // With a continuation, the metamethod may yield.
    const lua_KFunction return_all = [](lua_State* thread, int, lua_KContext) { return lua_gettop(thread); };
    lua_insert(L, 1);
    lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, return_all);
    return lua_gettop(L);
}

void set_finalizing(const World& world, lua_State* L, int index, bool finalizes) {
    index = lua_absindex(L, index);
    push_anchored(L, world.metatable_anchors[finalizes ? 1 : 0]);
    lua_setmetatable(L, index);
}

std::string describe_value(const World& world, lua_State* L, int index) {
    const CData* cdata = to_cdata(world, L, index);
    return cdata != nullptr ? describe(cdata->ctype()->referent()) : luaL_typename(L, index);
}

} // namespace uthunk::ffi
