// ffi.C and loaded libraries. A namespace's __index is a table of what has been bound, so finding a function
// again runs no C code. Only misses, which include variables, come here.

#include "ffi/convert.hpp"
#include "ffi/functions.hpp"
#include "os/library.hpp"

namespace uthunk::ffi {
namespace {

// The namespace is the second upvalue of its metamethods.
struct Namespace {
    void* library;
    bool is_unloaded;
};

Namespace& own_namespace(lua_State* L) {
    return *static_cast<Namespace*>(lua_touserdata(L, lua_upvalueindex(2)));
}

const std::pair<const std::string, Symbol>& check_symbol(const World& world, lua_State* L) {
    const std::string_view name = check_text(L, 2);
    const auto found = world.types.symbols.find(name);
    if (found == world.types.symbols.end() || found->second.role == Symbol::type_name) {
        fail("missing declaration for symbol '{}'", name);
    }
    return *found;
}

std::byte* address_of(lua_State* L, const std::string& name, const Symbol& symbol) {
    if (own_namespace(L).is_unloaded) {
        fail("cannot resolve symbol '{}': its library has been unloaded", name);
    }
    return static_cast<std::byte*>(
        os::find_symbol(own_namespace(L).library, symbol.link_name.empty() ? name : symbol.link_name));
}

int bind(World& world, lua_State* L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    const auto& [name, symbol] = check_symbol(world, L);
    if (symbol.role == Symbol::constant) {
        push_constant(world, L, symbol.value);
    } else {
        push_value(L, symbol.type, address_of(L, name, symbol));
        if (symbol.type->kind != Kind::function) {
            return 1;
        }
        // A function that a script still holds keeps its library loaded.
        push_anchored(L, world.owners_anchor);
        lua_pushvalue(L, -2);
        lua_pushvalue(L, lua_upvalueindex(2));
        lua_rawset(L, -3);
        lua_pop(L, 1);
    }
    lua_pushvalue(L, 2);
    lua_pushvalue(L, -2);
    lua_rawset(L, 1);
    return 1;
}

int assign(World& world, lua_State* L) {
    const auto& [name, symbol] = check_symbol(world, L);
    if (symbol.role == Symbol::constant || symbol.type->kind == Kind::function ||
        symbol.type->is_read_only()) {
        fail("attempt to write to constant location");
    }
    store(L, 3, symbol.type, address_of(L, name, symbol));
    return 0;
}

int unload(lua_State* L) {
    Namespace& self = own_namespace(L);
    if (self.library != nullptr && !std::exchange(self.is_unloaded, true)) {
        os::unload_library(self.library);
    }
    return 0;
}

void set_closure(const World& world, lua_State* L, int self, const char* name, lua_CFunction function) {
    push_anchored(L, world.handle_anchor);
    lua_pushvalue(L, self);
    lua_pushcclosure(L, function, 2);
    lua_setfield(L, -2, name);
}

} // namespace

void push_namespace(World& world, lua_State* L, void* library) {
    *static_cast<Namespace*>(lua_newuserdatauv(L, sizeof(Namespace), 0)) = {library, false};
    const int self = lua_gettop(L);
    lua_createtable(L, 0, 4);
    set_closure(world, L, self, "__newindex", guarded<assign>);
    set_closure(world, L, self, "__gc", unload);
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    set_closure(world, L, self, "__index", guarded<bind>);
    lua_setmetatable(L, -2);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, self);
}

int load_namespace(World& world, lua_State* L) {
    world.text = check_text(L, 1);
    push_namespace(world, L, os::load_library(world.text, lua_toboolean(L, 2) != 0));
    return 1;
}

} // namespace uthunk::ffi
