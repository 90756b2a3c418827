#pragma once

// The FFI's share of one Lua state.
//
// Bad input throws Error, which guarded() turns into a Lua error. Lua's own errors are longjmps, so no object
// with a destructor may be alive across a Lua call that can raise. The generic path uses only Lua's public
// API.

#include "base/log.hpp"
#include "ffi/types.hpp"
#include "jit/ffi/stubs.hpp"
#include "jit/x64/detour.hpp"

#include <lua.hpp>

#include <algorithm>
#include <span>

namespace uthunk::ffi {

struct Member : jit::CAccess {
    const Field* field = nullptr; // null for a name that is no field
};

struct Members {
    jit::AddressTable by_key;
    std::deque<Member> all;
    std::size_t misses = 0;
};

struct Callback : jit::CCallback {
    Type* type = nullptr; // the function type
    int anchor = LUA_NOREF;
    int original_anchor = LUA_NOREF;
    jit::Code entry;
    jit::Detour detour;
};

// What all functions and callbacks of one type share.
struct Function {
    jit::CSignature signature;
    jit::Code call_stub;
    bool tried_call_stub = false;
    std::array<jit::Code, 2> callback_stubs; // the second is for detours
    std::vector<Callback*> free_callbacks;
};

// Whoever has built what it knows of a state's FFI into code.
class Watcher {
public:
    // The FFI has opened, or its mode, its wrappers or a metatype has changed. It gets null when the FFI
    // closes.
    virtual void note_change(World* world) = 0;

protected:
    ~Watcher() = default;
};

struct World : jit::CState {
    World() : types(this) {}

    // Empty where there is no executable memory.
    static jit::Code install(const jit::Assembly& assembly);

    // Takes effect at once. Without executable memory, or in a Lua with other internals, it stays generic.
    void use_stubs(bool wanted);
    void tell_watcher();
    // The code stays in `cache`. Returns null if there is none.
    template <class Assemble>
    const void* stub(jit::Code& cache, Assemble assemble) {
        if (!cache) {
            cache = install(assemble());
        }
        return cache.entry<const void*>();
    }

    // Between the thread's errno and last error, and the state's copies of them.
    void save_error_codes();
    void restore_error_codes() const;

    Types types;
    Watcher* watcher = nullptr;
    bool knows_layout = false;
    bool has_wrappers = false;
    bool follows_luajit = false; // see follow_luajit()

    // References into Lua's registry.
    int handle_anchor = 0;
    std::array<int, 2> metatable_anchors{};
    int finalizers_anchor = 0; // from a cdata, weakly, to its finalizer
    int owners_anchor = 0;     // from a symbol's cdata, weakly, to its library
    int error_anchor = 0;      // what a callback raised
    int callback_methods_anchor = 0;

    ByName<Type*> types_by_text;
    jit::AddressTable types_by_string; // its keys are anchored, as are those of `members`
    std::unordered_map<const Type*, Members> members;
    std::deque<Function> functions;
    std::deque<Callback> callbacks;
    std::unordered_map<const void*, Callback*> callbacks_by_address;

    std::array<const void*, 3> metamethod_closures{}; // by COperation
    std::array<jit::Code, 3> metamethods;
    std::array<jit::Code, 14> getters; // by CKind
    std::array<jit::Code, 14> setters;
    jit::Code ctype_call;
    std::deque<jit::Code> constructors;
    std::array<jit::Code, 2> generic_handlers; // by Abi

    std::string text; // holds a string on its way to Lua
};

extern const jit::CHelpers helpers;

// The FFI's functions are closures whose first upvalue is this userdata. It is emptied when the state closes.
struct Handle {
    World* world;
};

// Before the FFI opens. It must last until the state is closed.
void set_watcher(lua_State* L, Watcher& watcher);
World& open_world(lua_State* L);
// Null unless it is open.
World* find_world(lua_State* L);

void keep_error(const std::exception& error) noexcept;
[[noreturn]] void raise_kept_error(lua_State* L);

template <class Body>
int guard(lua_State* L, Body body) {
    try {
        return body();
    } catch (const std::exception& error) {
        keep_error(error);
    }
    raise_kept_error(L);
}

template <int (*function)(World&, lua_State*)>
int guarded(lua_State* L) {
    return guard(L, [L] {
        World* world = static_cast<Handle*>(lua_touserdata(L, lua_upvalueindex(1)))->world;
        if (world == nullptr) {
            fail("the FFI has been closed with its Lua state");
        }
        return function(*world, L);
    });
}

[[noreturn]] void fail_argument(lua_State* L, int number, std::string_view reason);
[[noreturn]] void fail_expected(lua_State* L, int index, std::string_view expected);

inline void push_anchored(lua_State* L, int anchor) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, anchor);
}

inline int anchor(lua_State* L, int index) {
    lua_pushvalue(L, index);
    return luaL_ref(L, LUA_REGISTRYINDEX);
}

// Of a value that is known to be a string.
inline std::string_view text_at(lua_State* L, int index) {
    std::size_t size = 0;
    const char* text = lua_tolstring(L, index, &size);
    return {text, size};
}

inline std::string_view check_text(lua_State* L, int index) {
    if (lua_isstring(L, index) == 0) {
        fail_expected(L, index, "string");
    }
    return text_at(L, index);
}

inline int push_kept_text(World& world, lua_State* L) {
    lua_pushlstring(L, world.text.data(), world.text.size());
    return 1;
}

inline std::string_view name_among(std::span<const luaL_Reg> functions, lua_CFunction function) {
    const auto found = std::ranges::find(functions, function, &luaL_Reg::func);
    return found != functions.end() ? found->name : "";
}

// Sets fields of the table on top.
void set_functions(World& world, lua_State* L, std::span<const luaL_Reg> functions);

} // namespace uthunk::ffi
