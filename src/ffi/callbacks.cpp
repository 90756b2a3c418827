// Lua functions that C calls: callbacks and detours.
//
// They run on a Lua thread of their own, in a protected call, so no error or yield crosses C's frames. After
// an error C gets zero, no further callback runs, and the FFI call in progress raises it on its return.
// A Callback is reused only for its own type and freed only with its state, so it outlives any call of it.

#include "base/profile.hpp"
#include "ffi/convert.hpp"
#include "ffi/ffi.hpp"
#include "ffi/functions.hpp"
#include "os/thread.hpp"

#include <atomic>

namespace uthunk::ffi {
namespace {

constexpr std::size_t max_callbacks = 65536;
// Its address is the registry's key.
constexpr char owner_key = 0;

struct Invocation {
    Callback* callback;
    jit::CRegisters* registers;
    std::byte* stack;
    std::byte* result; // room for at least 16 bytes, or for a result that is returned in memory
};

const jit::CSignature& signature_of(const Callback& callback) {
    return callback.type->function->signature;
}

// The function has returned, so its last line stands for the place of a bad result.
[[noreturn]] void fail_result(lua_State* L, const Callback& callback, const Error& error) {
    lua_Debug function{};
    if (callback.anchor != LUA_NOREF) {
        push_anchored(L, callback.anchor);
        lua_getinfo(L, ">S", &function);
    }
    const std::string place = function.lastlinedefined > 0
                                  ? fmt::format("{}:{}: ", function.short_src, function.lastlinedefined)
                                  : "";
    fail("{}bad result of a callback ({})", place, error.what());
}

// The result is at 2.
int store_result(lua_State* L) {
    return guard(L, [L] {
        const auto& invocation = *static_cast<Invocation*>(lua_touserdata(L, 1));
        const jit::CParameter& result = signature_of(*invocation.callback).result;
        if (result.value.kind != CKind::none) {
            try {
                store(L, 2, static_cast<Type*>(result.type), invocation.result);
            } catch (const Error& error) {
                fail_result(L, *invocation.callback, error);
            }
            widen(result.value.kind, invocation.result);
        }
        return 0;
    });
}

void push_argument(lua_State* L, const Invocation& invocation, const jit::CParameter& parameter) {
    std::array<std::byte, 16> small{};
    std::byte* home =
        parameter.place.on_stack ? invocation.stack + parameter.place.stack_offset : small.data();
    from_registers(*invocation.registers, parameter.place, home);
    push_copy(L, static_cast<Type*>(parameter.type),
              parameter.place.by_address ? load<std::byte*>(home) : home);
}

int invoke(lua_State* L) {
    guard(L, [L] {
        const auto& invocation = *static_cast<Invocation*>(lua_touserdata(L, 1));
        const Callback& callback = *invocation.callback;
        const auto& parameters = signature_of(callback).parameters;
        if (callback.anchor == LUA_NOREF) {
            fail("C has called a callback that has been freed");
        }
        luaL_checkstack(L, static_cast<int>(parameters.size()) + 8, "callback arguments");
        push_anchored(L, callback.anchor);
        if (callback.original_anchor != LUA_NOREF) {
            push_anchored(L, callback.original_anchor);
        }
        for (const jit::CParameter& parameter : parameters) {
            push_argument(L, invocation, parameter);
        }
        return 0;
    });
    lua_call(L, lua_gettop(L) - 2, 1);
    return store_result(L);
}

// Pops the error. Never raises.
void report(World& world, int calls_in_progress) {
    lua_State* L = world.callback_thread;
    if (calls_in_progress > 0) {
        if (lua_isnil(L, -1)) { // a hole in the registry would confuse luaL_ref
            lua_pop(L, 1);
            lua_pushboolean(L, 0);
        }
        lua_rawseti(L, LUA_REGISTRYINDEX, world.error_anchor);
        world.error_pending = true;
        return;
    }
    base::log(base::Level::error,
              fmt::format("an FFI callback failed, so C gets zero: {}",
                          lua_type(L, -1) == LUA_TSTRING ? text_at(L, -1) : "the error is no string"));
    lua_pop(L, 1);
}

void report_wrong_thread() {
    static std::atomic<bool> reported;
    if (!reported.exchange(true)) {
        base::log(base::Level::warning,
                  "an FFI callback was called on another thread than Lua's, and returned zero");
    }
}

// Null unless the call is to be profiled.
base::ProfileRow* profile_row(lua_State* L, const Callback& callback) {
    if (base::Profile::running() == nullptr || callback.anchor == LUA_NOREF) {
        return nullptr;
    }
    lua_Debug function{};
    push_anchored(L, callback.anchor);
    lua_getinfo(L, ">S", &function);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &owner_key);
    const std::string owner(lua_isstring(L, -1) != 0 ? text_at(L, -1) : "");
    lua_pop(L, 1);
    return &base::Profile::running()->row(
        owner, fmt::format("{} {}:{}", callback.detour.is_installed() ? "detour" : "callback",
                           function.short_src, function.linedefined));
}

// Hands C the result that `produce` leaves in an Invocation, or zero if it returns false.
template <class Produce>
void answer(Callback& callback, jit::CRegisters* registers, std::byte* stack, Produce produce) {
    const jit::CParameter& result = signature_of(callback).result;
    alignas(16) std::array<std::byte, 16> small{};
    Invocation invocation{&callback, registers, stack, small.data()};
    if (result.place.by_address) {
        from_registers(*registers, result.place, small.data());
        invocation.result = load<std::byte*>(small.data());
    }
    if (!produce(invocation)) {
        std::memset(invocation.result, 0, result.place.by_address ? result.value.size : small.size());
    }
    if (result.place.by_address) {
        registers->general[0] = reinterpret_cast<std::uintptr_t>(invocation.result);
    } else {
        to_registers(*registers, result.place, small.data());
    }
}

// The stubs push these values without asking Lua. Their anchors keep them alive.
void hold(const World& world, lua_State* L, int index, int& held, jit::lua_layout::Value& value) {
    lua_pushvalue(L, index);
    const jit::lua_layout::Value direct =
        world.knows_layout ? jit::lua_layout::top_value(L) : jit::lua_layout::Value{};
    luaL_unref(L, LUA_REGISTRYINDEX, std::exchange(held, luaL_ref(L, LUA_REGISTRYINDEX)));
    value = direct;
}

void release(lua_State* L, Callback& callback) {
    callback.function = {};
    luaL_unref(L, LUA_REGISTRYINDEX, std::exchange(callback.anchor, LUA_NOREF));
    luaL_unref(L, LUA_REGISTRYINDEX, std::exchange(callback.original_anchor, LUA_NOREF));
    callback.type->function->free_callbacks.push_back(&callback);
}

const void* handler_for(World& world, Function& function, bool is_detour) {
    const jit::Abi abi = function.signature.classifier.abi;
    const void* generic = world.stub(world.generic_handlers[static_cast<std::size_t>(abi)],
                                     [&] { return jit::assemble_generic_handler(helpers, abi); });
    if (generic == nullptr || !world.knows_layout || !jit::has_callback_stub(function.signature)) {
        return generic;
    }
    // It is made in either mode, and looks at the mode itself.
    return world.stub(function.callback_stubs[is_detour ? 1 : 0], [&] {
        return jit::assemble_callback_stub(world, helpers, function.signature, is_detour, generic);
    });
}

Callback& acquire(World& world, Type* type, bool is_detour) {
    Function& function = function_of(type);
    const void* handler = handler_for(world, function, is_detour);
    if (function.free_callbacks.empty()) {
        if (world.callbacks.size() == max_callbacks) {
            fail("too many callbacks: the limit is {}, so free those that are done with", max_callbacks);
        }
        Callback& fresh = world.callbacks.emplace_back();
        fresh.type = type;
        function.free_callbacks.push_back(&fresh);
    }
    Callback& callback = *function.free_callbacks.back();
    const void* entry = world.stub(callback.entry, [&] { return jit::assemble_callback_entry(callback); });
    if (entry == nullptr || handler == nullptr) {
        fail("a callback needs executable memory, which the system refuses");
    }
    world.callbacks_by_address.emplace(entry, &callback);
    function.free_callbacks.pop_back();
    callback.handler = handler;
    world.os_thread = os::thread_token();
    return callback;
}

Callback& check_callback(World& world, lua_State* L) {
    const CData& cdata = check_cdata(world, L, 1);
    const auto found =
        world.callbacks_by_address.find(cdata.ctype()->kind == Kind::pointer ? cdata.word : nullptr);
    if (found == world.callbacks_by_address.end() || found->second->anchor == LUA_NOREF ||
        found->second->original_anchor != LUA_NOREF) {
        fail("bad callback: it has been freed, or is no Lua function");
    }
    return *found->second;
}

void check_function(lua_State* L, int index) {
    if (lua_type(L, index) != LUA_TFUNCTION) {
        fail_expected(L, index, "function");
    }
}

// Its second upvalue is the Callback, until it has been removed.
int remove_detour(World&, lua_State* L) {
    auto* callback = static_cast<Callback*>(lua_touserdata(L, lua_upvalueindex(2)));
    if (callback != nullptr) {
        callback->detour.remove();
        lua_pushnil(L);
        lua_replace(L, lua_upvalueindex(2));
        release(L, *callback);
    }
    lua_pushboolean(L, callback != nullptr ? 1 : 0);
    return 1;
}

// While an error waits to be raised, no Lua runs, but a detoured function must still do its work.
void run_original(Callback& callback, jit::CRegisters* registers, std::byte* stack) {
    jit::call_c(callback.detour.original(), registers, stack, signature_of(callback).classifier.stack_size);
}

} // namespace

void set_owner(lua_State* L, std::string_view name) {
    lua_pushlstring(L, name.data(), name.size());
    lua_rawsetp(L, LUA_REGISTRYINDEX, &owner_key);
}

void run_callback(jit::CCallback* head, jit::CRegisters* registers, std::byte* stack) {
    auto& callback = *static_cast<Callback*>(head);
    World& world = *callback.type->world;
    if (callback.detour.is_installed() && (world.error_pending || callback.anchor == LUA_NOREF)) {
        return run_original(callback, registers, stack);
    }
    answer(callback, registers, stack, [&](Invocation& invocation) {
        lua_State* L = world.callback_thread;
        if (os::thread_token() != world.os_thread) {
            report_wrong_thread();
            return false;
        }
        if (world.error_pending) {
            return false;
        }
        world.save_error_codes();
        if (lua_checkstack(L, 4) == 0) {
            base::log(base::Level::error, "an FFI callback found no room on Lua's stack, so C gets zero");
            return false;
        }
        const int calls_in_progress = std::exchange(world.calls_in_progress, 0);
        const base::Sample sample(profile_row(L, callback));
        lua_pushcfunction(L, invoke);
        lua_pushlightuserdata(L, &invocation);
        const bool succeeded = lua_pcall(L, 1, 0, 0) == LUA_OK;
        if (!succeeded) {
            report(world, calls_in_progress);
        }
        world.calls_in_progress = calls_in_progress;
        world.restore_error_codes();
        return succeeded;
    });
}

void finish_callback(jit::CCallback* head, jit::CRegisters* registers, int status, int calls_in_progress) {
    auto& callback = *static_cast<Callback*>(head);
    World& world = *callback.type->world;
    answer(callback, registers, nullptr, [&](Invocation& invocation) {
        lua_State* L = world.callback_thread;
        if (status == LUA_OK) {
            lua_pushcfunction(L, store_result);
            lua_pushlightuserdata(L, &invocation);
            lua_rotate(L, -3, 2);
            status = lua_pcall(L, 2, 0, 0);
        }
        if (status != LUA_OK) {
            report(world, calls_in_progress);
        }
        return status == LUA_OK;
    });
    world.calls_in_progress = calls_in_progress;
    world.restore_error_codes();
}

const void* new_callback(lua_State* L, int index, Type* function_type) {
    World& world = *function_type->world;
    const Prototype& prototype = *function_type->prototype;
    bool has_blocks = function_type->target->storage() == CKind::block;
    for (const Type* parameter : prototype.parameters) {
        has_blocks = has_blocks || parameter->storage() == CKind::block;
    }
    if (prototype.is_variadic || has_blocks) {
        fail("cannot convert 'function' to '{}': a callback cannot {}",
             describe(world.types.pointer_to(function_type)),
             has_blocks ? "take or return an aggregate by value" : "be variadic");
    }
    Callback& callback = acquire(world, function_type, false);
    hold(world, L, index, callback.anchor, callback.function);
    return callback.entry.entry<const void*>();
}

int set_callback(World& world, lua_State* L) {
    Callback& callback = check_callback(world, L);
    check_function(L, 2);
    hold(world, L, 2, callback.anchor, callback.function);
    return 0;
}

int free_callback(World& world, lua_State* L) {
    release(L, check_callback(world, L));
    check_cdata(world, L, 1).word = nullptr;
    return 0;
}

int new_detour(World& world, lua_State* L) {
    void* address = nullptr;
    if (lua_type(L, 1) == LUA_TFUNCTION || lua_type(L, 1) == LUA_TSTRING) {
        fail_expected(L, 1, "address");
    }
    store_cast(L, 1, world.types.of(CKind::pointer), reinterpret_cast<std::byte*>(&address));
    Type* type = check_type(world, L, 2);
    type = type->kind == Kind::pointer ? type->target : type;
    if (type->kind != Kind::function || type->prototype->is_variadic) {
        fail_argument(L, 2, "the type of a function that is not variadic expected");
    }
    check_function(L, 3);

    // All that Lua could fail at comes before the patch.
    lua_settop(L, 3);
    CData& original = push_word(L, world.types.pointer_to(type), nullptr);
    Callback& callback = acquire(world, type, true);
    hold(world, L, 4, callback.original_anchor, callback.original);
    hold(world, L, 3, callback.anchor, callback.function);
    lua_createtable(L, 0, 2);
    lua_pushvalue(L, 4);
    lua_setfield(L, -2, "original");
    push_anchored(L, world.handle_anchor);
    lua_pushlightuserdata(L, &callback);
    lua_pushcclosure(L, guarded<remove_detour>, 2);
    lua_setfield(L, -2, "remove");
    try {
        callback.detour = jit::Detour(address, callback.entry.entry<const void*>(), os::thread_token());
        original.word = static_cast<std::byte*>(callback.detour.original());
        callback.detour.install();
    } catch (const Error&) {
        release(L, callback);
        throw;
    }
    return 1;
}

} // namespace uthunk::ffi
