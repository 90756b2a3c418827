#pragma once

// The Lua objects that hold C values and C types.

#include "ffi/world.hpp"

#include <optional>

namespace uthunk::ffi {

struct CData : jit::CDataHead {
    [[nodiscard]] Type* ctype() const { return static_cast<Type*>(type); }
};

// Typed memory. For a function, `data` is its code.
struct Value {
    Type* type;
    std::byte* data;
};

template <class T>
T load(const void* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <class T>
void put(void* to, T value) {
    std::memcpy(to, &value, sizeof value);
}

// Wraps around, as C pointers do in practice.
inline std::byte* offset_by(std::byte* address, std::int64_t count, std::int64_t step) {
    return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(address) +
                                        static_cast<std::uint64_t>(count) * static_cast<std::uint64_t>(step));
}

inline std::byte* load_pointer(const Type* type, const std::byte* from) {
    return type->own_size == 4 ? reinterpret_cast<std::byte*>(std::uintptr_t{load<std::uint32_t>(from)})
                               : load<std::byte*>(from);
}

// Null for any other value.
inline CData* to_cdata(const World& world, lua_State* L, int index) {
    void* payload = lua_touserdata(L, index);
    if (payload == nullptr || lua_getmetatable(L, index) == 0) {
        return nullptr;
    }
    const void* metatable = lua_topointer(L, -1);
    lua_pop(L, 1);
    return metatable == world.metatables[0] || metatable == world.metatables[1] ? static_cast<CData*>(payload)
                                                                                : nullptr;
}

inline CData& check_cdata(const World& world, lua_State* L, int index) {
    CData* cdata = to_cdata(world, L, index);
    if (cdata == nullptr) {
        fail_expected(L, index, "cdata");
    }
    return *cdata;
}

// Follows a reference.
inline Value value_of(CData& cdata) {
    Type* type = cdata.ctype();
    return {type->referent(),
            type->kind >= Kind::reference ? cdata.word : reinterpret_cast<std::byte*>(&cdata.word)};
}

// What a ctype stands for, or the type of another cdata.
inline Type* type_of(const CData& cdata) {
    return cdata.ctype()->kind == Kind::ctype ? reinterpret_cast<Type*>(cdata.word) : cdata.ctype();
}

// What a pointer points at, an array's first element, or a struct or function itself.
std::optional<Value> target_of(Value value);

// Whether a number of this type reaches Lua as cdata.
inline bool is_boxed(const Type* type) {
    return type->world->boxes_integers &&
           (type->kind == Kind::enumeration || (type->kind == Kind::integer && type->own_size == 8));
}

// The size of the cdata's own value, which only it knows for a type of variable length.
std::int64_t size_of_instance(const CData& cdata);

// Each pushes one value.
CData& push_word(lua_State* L, Type* type, std::byte* word);
// Returns its zeroed memory.
std::byte* push_new(lua_State* L, Type* type, std::int64_t size);
void push_address(lua_State* L, Type* type, std::byte* address); // NULL is nil, unless LuaJIT is followed
void push_box(lua_State* L, Type* type, std::uint64_t bits);
void push_type(lua_State* L, Type* type);
// As a member reads: a struct or array becomes a reference.
void push_value(lua_State* L, Type* type, std::byte* from);
// As a result arrives: a struct is copied.
void push_copy(lua_State* L, Type* type, std::byte* from);

// Takes a declaration, a ctype or a cdata.
Type* check_type(World& world, lua_State* L, int index);

// Pushes the metamethod of a struct, or of what the type points at. Returns false, with nothing pushed, if
// none.
bool push_metamethod(lua_State* L, Type* type, const char* name);
// Calls the function on top with all the values below it. The running function must return what this does.
int forward(lua_State* L);
void set_finalizing(const World& world, lua_State* L, int index, bool finalizes);

// A cdata's C type, or another value's Lua type.
std::string describe_value(const World& world, lua_State* L, int index);

} // namespace uthunk::ffi
