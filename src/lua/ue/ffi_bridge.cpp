// The bridge between reflection and the FFI. Past these functions, nothing is checked.

#include "engine/lookup.hpp"
#include "ffi/ffi.hpp"
#include "hook/call.hpp"
#include "lua/calls/functions.hpp"
#include "lua/calls/generic_call.hpp"
#include "lua/calls/type_arguments.hpp"
#include "lua/core/member_tables.hpp"
#include "lua/core/objects.hpp"
#include "lua/ue/object_methods.hpp"
#include "lua/ue/ue.hpp"
#include "lua/values/views.hpp"
#include "plan/c_declarations.hpp"
#include "plan/containers.hpp"
#include "plan/describe.hpp"
#include "plan/enter.hpp"

namespace uthunk::lua {

struct CTypes {
    // Prefixed, so that a script can also declare what ue.cdef gives it.
    plan::CDeclarations declarations{"ue_"};
};

namespace {

// A function's name is tried last, so that "Vector" is never ambiguous.
engine::Struct check_layout(lua_State* L, int index) {
    if (lua_isfunction(L, index)) {
        return check_function(L, index);
    }
    if (lua_type(L, index) == LUA_TSTRING) {
        const std::string_view name = text_at(L, index);
        const bool is_type = engine::try_find(engine::Cast::class_object, name) ||
                             engine::try_find(engine::Cast::script_struct, name);
        if (const engine::Function function =
                is_type ? engine::Function() : engine::try_find_function(name)) {
            return function;
        }
    }
    return check_type(L, index);
}

template <class Type>
void push_ctype(lua_State* L, const Type& type) {
    auto& ctypes = State::of(L).ctypes;
    ctypes = ctypes ? ctypes : std::make_shared<CTypes>();
    const std::string name = ctypes->declarations.declare(type);
    if (const std::string text = ctypes->declarations.take_text(); !text.empty()) {
        ffi::declare(L, text);
    }
    ffi::push_ctype(L, name);
}

int ctype(lua_State* L) {
    push_ctype(L, check_layout(L, 1));
    return 1;
}

int cdef(lua_State* L) {
    plan::CDeclarations declarations("");
    for (int index = 1, count = std::max(lua_gettop(L), 1); index <= count; ++index) {
        declarations.declare(check_layout(L, index));
    }
    push_text(L, declarations.take_text());
    return 1;
}

int pointer(lua_State* L) {
    lua_settop(L, 1);
    if (const View* container = test_container(L, 1)) {
        open_view(*container);
        const plan::Type& type = *container->value_type;
        if (type.kind != plan::Kind::array) {
            fail("{} has no elements in a row, as an array has", type.name);
        }
        push_ctype(L, *type.element);
        ffi::push_pointer(L, 2, plan::elements_of(type, read_view(*container)).first);
        return 1;
    }
    const View* view = test_view(L, 1);
    if (view == nullptr) {
        const engine::Object object = check_object(L, 1);
        push_ctype(L, engine::Struct(object.type()));
        ffi::push_pointer(L, 2, object.address());
        return 1;
    }
    push_ctype(L, check_type(L, 1));
    std::byte* data = read_view(*view);
    ffi::push_pointer(L, 2, view->type != nullptr ? data : reinterpret_cast<hooks::HookCall*>(data)->params);
    return 1;
}

// What `fn:invoke` finds on a UFunction's Lua function. Any other indexing of a function is Lua's usual
// error.
int index_function(lua_State* L) {
    if (!function_behind(L, 1) || push_method(L, {{"invoke", guarded<invoke>}}) == 0) {
        fail("attempt to index a function value");
    }
    return 1;
}

} // namespace

int invoke(lua_State* L) {
    lua_settop(L, 3);
    const auto function = plan::function_of(check_function(L, 1));
    if (!function->refusal.empty()) {
        fail("cannot call {}: {}", function->path, function->refusal);
    }
    lua_remove(L, 1);
    void* self = check_self(L, *function);
    std::size_t needed = 0;
    plan::for_each_param(*function, [&](const plan::Field& field) {
        needed = std::max<std::size_t>(needed, field.offset + field.type.size);
    });
    const auto params = ffi::to_memory(L, 2);
    if (needed != 0 && (!params || params->size.value_or(needed) < needed)) {
        fail("bad parameters in a call to {}: its ue.ctype of {} bytes expected, got {}", function->path,
             needed, params ? fmt::format("{} bytes", params->size.value_or(0)) : type_name(L, 2));
    }
    auto* block = static_cast<std::byte*>(params ? params->address : nullptr);
    prepare_call(L, function.get(), self, block);
    plan::enter_engine(*function, self, block);
    return 1;
}

void open_ffi_bridge(lua_State* L) {
    ffi::preload(L);
    ffi::set_owner(L, State::of(L).name);
    lua_pushcfunction(L, guarded<invoke>);
    lua_newtable(L);
    lua_pushcfunction(L, guarded<index_function>);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2); // of all functions
    lua_pop(L, 1);
}

std::span<const luaL_Reg> ue_ffi() {
    static constexpr std::array entries{luaL_Reg{"ctype", ctype}, luaL_Reg{"cdef", cdef},
                                        luaL_Reg{"pointer", pointer}, luaL_Reg{"detour", ffi::detour}};
    return entries;
}

} // namespace uthunk::lua
