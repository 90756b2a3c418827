// Teaches `type`, `tonumber`, `ipairs` and `string.format` about cdata.
//
// A wrapper is a closure over the FFI's Handle and the original. prepare_wrappers() makes the closures early,
// running the original's own code, and opening the FFI changes the code in place. So they cost nothing until
// then, and `local type = type` sees the change.

#include "ffi/convert.hpp"
#include "ffi/functions.hpp"

#include <atomic>
#include <cmath>

namespace uthunk::ffi {
namespace {

// Each either pushes the results and returns their count, or returns `unhandled` for the original to run.
using Intercept = int (*)(World&, lua_State*);
constexpr int unhandled = -1;

int intercept_type(World& world, lua_State* L) {
    if (to_cdata(world, L, 1) == nullptr) {
        return unhandled;
    }
    lua_pushliteral(L, "cdata");
    return 1;
}

// LuaJIT has only floats. Its code may add large numbers up, and an integer would wrap where a float rounds.
bool becomes_integer(const World& world, Number number) {
    constexpr double exact_floats = 0x1p53;
    return world.follows_luajit ? std::fabs(number.fraction()) < exact_floats
                                : number.form == Number::signed_integer || number.bits <= INT64_MAX;
}

// Replaces a numeric cdata with a Lua number. If it `wraps`, any integer keeps its bits.
bool unbox(const World& world, lua_State* L, int index, bool wraps) {
    CData* cdata = to_cdata(world, L, index);
    if (cdata == nullptr) {
        return false;
    }
    const Value value = value_of(*cdata);
    const Type* type = value.type->kind == Kind::complex ? value.type->target : value.type;
    if (!type->is_number()) {
        return false;
    }
    const Number number = load_number(type->storage(), value.data);
    if (number.form == Number::real || (!wraps && !becomes_integer(world, number))) {
        lua_pushnumber(L, number.fraction());
    } else {
        lua_pushinteger(L, static_cast<lua_Integer>(number.bits));
    }
    lua_replace(L, index);
    return true;
}

int intercept_tonumber(World& world, lua_State* L) {
    if (lua_isnoneornil(L, 2) || lua_tointeger(L, 2) == 10) {
        lua_settop(L, to_cdata(world, L, 1) != nullptr ? 1 : lua_gettop(L));
        unbox(world, L, 1, false);
    }
    return unhandled;
}

int intercept_ipairs(World& world, lua_State* L) {
    const CData* cdata = to_cdata(world, L, 1);
    if (cdata == nullptr) {
        return unhandled;
    }
    if (!push_metamethod(L, type_of(*cdata), "__ipairs")) {
        fail("'{}' has no '__ipairs' metamethod", describe(type_of(*cdata)));
    }
    return forward(L);
}

int intercept_format(World& world, lua_State* L) {
    if (lua_type(L, 1) != LUA_TSTRING) {
        return unhandled;
    }
    const std::string_view format = text_at(L, 1);
    const int top = lua_gettop(L);
    std::size_t at = format.find('%');
    for (int index = 2; at != std::string_view::npos && index <= top; at = format.find('%', at + 1)) {
        at = format.find_first_not_of("-+ #0123456789.", at + 1);
        if (at == std::string_view::npos) {
            break;
        }
        if (std::string_view("dicuoxXaAeEfFgG").find(format[at]) != std::string_view::npos) {
            unbox(world, L, index, std::string_view("dicuoxX").find(format[at]) != std::string_view::npos);
        }
        index += format[at] == '%' ? 0 : 1;
    }
    return unhandled;
}

template <Intercept intercept>
struct Wrapper {
    // Lua's own function, which needs no upvalues and so can run in the wrapper's frame.
    static inline std::atomic<lua_CFunction> light_original;

    static int intercepted(lua_State* L) {
        bool sees_userdata = lua_type(L, 1) == LUA_TUSERDATA;
        if constexpr (intercept == intercept_format) {
            for (int index = lua_gettop(L); index > 1 && !sees_userdata; --index) {
                sees_userdata = lua_type(L, index) == LUA_TUSERDATA;
            }
        }
        if (!sees_userdata) {
            return unhandled;
        }
        World* world = static_cast<Handle*>(lua_touserdata(L, lua_upvalueindex(1)))->world;
        return world != nullptr ? guard(L, [&] { return intercept(*world, L); }) : unhandled;
    }

    static int around_light(lua_State* L) {
        const int results = intercepted(L);
        return results != unhandled ? results : light_original.load(std::memory_order_relaxed)(L);
    }

    static int around_any(lua_State* L) {
        const int results = intercepted(L);
        if (results != unhandled) {
            return results;
        }
        lua_pushvalue(L, lua_upvalueindex(2));
        return forward(L);
    }
};

struct Wrapped {
    const char* library;
    const char* name;
    std::atomic<lua_CFunction>* light_original;
    lua_CFunction around_light;
    lua_CFunction around_any;
};

template <Intercept intercept>
constexpr Wrapped wrapped(const char* library, const char* name) {
    return {library, name, &Wrapper<intercept>::light_original, Wrapper<intercept>::around_light,
            Wrapper<intercept>::around_any};
}

// An entry's address is the registry key of its prepared closure.
constexpr std::array all_wrapped{
    wrapped<intercept_type>(LUA_GNAME, "type"), wrapped<intercept_tonumber>(LUA_GNAME, "tonumber"),
    wrapped<intercept_ipairs>(LUA_GNAME, "ipairs"), wrapped<intercept_format>(LUA_STRLIBNAME, "format")};

// Pushes three values, the last two being the library and its function. Returns false if there is none.
bool push_current(lua_State* L, const Wrapped& entry) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(L, -1, entry.library) != LUA_TTABLE) {
        return false;
    }
    lua_pushstring(L, entry.name);
    return lua_rawget(L, -2) == LUA_TFUNCTION;
}

// Whether the function on top is the one without upvalues that around_light runs.
bool claim_light(lua_State* L, const Wrapped& entry) {
    const lua_CFunction function = lua_tocfunction(L, -1);
    if (lua_getupvalue(L, -1, 1) != nullptr) {
        lua_pop(L, 1);
        return false;
    }
    lua_CFunction known = nullptr;
    return function != nullptr &&
           (entry.light_original->compare_exchange_strong(known, function) || known == function);
}

// For a script that says `local type = type` before it requires the FFI. The wrapper is on top, and the
// original below it.
void replace_in_locals(lua_State* L) {
    lua_Debug frame;
    for (int level = 1; lua_getstack(L, level, &frame) != 0; ++level) {
        for (int local = 1; const char* name = lua_getlocal(L, &frame, local); ++local) {
            const bool holds_original = name[0] != '(' && lua_rawequal(L, -1, -3) != 0;
            lua_pop(L, 1);
            if (holds_original) {
                lua_pushvalue(L, -1);
                lua_setlocal(L, &frame, local);
            }
        }
    }
}

} // namespace

std::pair<std::string_view, lua_CFunction> find_wrapped(lua_CFunction wrapper) {
    for (const Wrapped& entry : all_wrapped) {
        if (entry.around_light == wrapper) {
            return {entry.name, entry.light_original->load()};
        }
    }
    return {};
}

void prepare_wrappers(lua_State* L) {
    const int top = lua_gettop(L);
    for (const Wrapped& entry : all_wrapped) {
        if (jit::lua_layout::holds() && push_current(L, entry) && claim_light(L, entry)) {
            lua_pushnil(L);
            lua_pushcclosure(L, entry.light_original->load(), 1);
            lua_pushvalue(L, -1);
            lua_rawsetp(L, LUA_REGISTRYINDEX, &entry);
            lua_setfield(L, -3, entry.name);
        }
        lua_settop(L, top);
    }
}

void install_wrappers(World& world, lua_State* L) {
    const int top = lua_gettop(L);
    for (const Wrapped& entry : all_wrapped) {
        if (lua_rawgetp(L, LUA_REGISTRYINDEX, &entry) == LUA_TFUNCTION) {
            push_anchored(L, world.handle_anchor);
            lua_setupvalue(L, -2, 1);
            jit::lua_layout::set_closure_function(lua_topointer(L, -1), entry.around_light);
        } else if (push_current(L, entry)) {
            const lua_CFunction wrapper = claim_light(L, entry) ? entry.around_light : entry.around_any;
            push_anchored(L, world.handle_anchor);
            lua_pushvalue(L, -2);
            lua_pushcclosure(L, wrapper, 2);
            replace_in_locals(L);
            lua_setfield(L, -3, entry.name);
        }
        lua_settop(L, top);
    }
}

} // namespace uthunk::ffi
