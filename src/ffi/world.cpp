// Opening and closing the FFI in a state, and the API for the rest of the runtime.

#include "base/profile.hpp"
#include "ffi/ffi.hpp"
#include "ffi/functions.hpp"
#include "ffi/parser.hpp"
#include "jit/lua/equality.h"
#include "os/last_error.hpp"

#include <atomic>
#include <cerrno>
#include <mutex>

namespace uthunk::ffi {
namespace {

// Another host than uthunk may run Lua states on several threads, and code memory has no lock of its own.
struct Process {
    std::recursive_mutex mutex;
    std::vector<World*> worlds;
    Mode mode = Mode::jit;
    std::atomic<bool> has_stock_lua = false;
};

Process& process() {
    static auto& instance = *new Process;
    return instance;
}

// Their addresses are keys of the registry.
constexpr char handle_key = 0;
constexpr char module_key = 0;
constexpr char watcher_key = 0;

thread_local std::array<char, 1024> kept_error;

constexpr std::array<luaL_Reg, 3> metamethods_with_stubs{{
    {"__index", guarded<index_cdata>},
    {"__newindex", guarded<assign_cdata>},
    {"__call", guarded<call_cdata>},
}};

template <void (*push)(lua_State*, Type*, std::byte*)>
int push_for_stub(lua_State* L, jit::CTypeHead* type, std::byte* from) {
    return guard(L, [&] {
        push(L, static_cast<Type*>(type), from);
        return 1;
    });
}

// Finalizers of older objects run after this one, and find every function of the FFI closed.
int close_world(lua_State* L) {
    if (World* world = std::exchange(static_cast<Handle*>(lua_touserdata(L, 1))->world, nullptr)) {
        const std::scoped_lock lock(process().mutex);
        world->use_stubs(false);
        while (!world->callbacks.empty()) {
            world->callbacks.pop_back(); // the latest detour first, so that each restores what it found
        }
        if (world->watcher != nullptr) {
            world->watcher->note_change(nullptr);
        }
        std::erase(process().worlds, world);
        delete world;
    }
    return 0;
}

int anchor_top(lua_State* L) {
    return luaL_ref(L, LUA_REGISTRYINDEX);
}

int new_weak_keyed_table(lua_State* L) {
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushliteral(L, "k");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    return anchor_top(L);
}

// Lua looks for __gc when a metatable is set, so cdata without a finalizer have a metatable without it.
void make_metatables(World& world, lua_State* L) {
    // Set first into a roomy table, the busiest keys keep the nodes where Lua looks first.
    constexpr int nodes = 128;
    for (std::size_t which = 0; which < 2; ++which) {
        lua_createtable(L, 0, nodes);
        for (std::size_t index = 0; index < metamethods_with_stubs.size(); ++index) {
            const luaL_Reg& entry = metamethods_with_stubs[index];
            if (which == 0) {
                push_anchored(L, world.handle_anchor);
                lua_pushcclosure(L, entry.func, 1);
                world.metamethod_closures[index] = lua_topointer(L, -1);
            } else {
                lua_getfield(L, -2, entry.name);
            }
            lua_setfield(L, -2, entry.name);
        }
        set_operators(world, L);
        lua_pushliteral(L, "ffi");
        lua_setfield(L, -2, "__metatable");
        lua_pushliteral(L, "cdata");
        lua_setfield(L, -2, "__name");
        world.metatables[which] = lua_topointer(L, -1);
        world.metatable_anchors[which] = anchor(L, -1);
        if (world.boxes_integers) {
            static_cast<Table*>(const_cast<void*>(world.metatables[which]))->flags |= uthunk_cdata_bit;
        }
    }
    set_functions(world, L, std::array{luaL_Reg{"__gc", guarded<finalize_cdata>}});
    lua_pop(L, 2);
}

World& new_world(lua_State* L) {
    luaL_checkstack(L, LUA_MINSTACK, "opening the FFI");
    auto* handle = static_cast<Handle*>(lua_newuserdatauv(L, sizeof(Handle), 0));
    handle->world = nullptr;
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, close_world);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    World& world = *(handle->world = new World);
    world.knows_layout = jit::lua_layout::holds();
    world.boxes_integers = !process().has_stock_lua;
    world.handle_anchor = anchor(L, -1);
    make_metatables(world, L);
    world.finalizers_anchor = new_weak_keyed_table(L);
    world.owners_anchor = new_weak_keyed_table(L);
    lua_pushboolean(L, 0);
    world.error_anchor = anchor_top(L);
    world.callback_thread = lua_newthread(L);
    anchor_top(L);
    lua_createtable(L, 0, 2);
    set_functions(
        world, L,
        std::array{luaL_Reg{"set", guarded<set_callback>}, luaL_Reg{"free", guarded<free_callback>}});
    world.callback_methods_anchor = anchor_top(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &handle_key);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &watcher_key);
    world.watcher = static_cast<Watcher*>(lua_touserdata(L, -1));
    lua_pop(L, 1);

    const std::scoped_lock lock(process().mutex);
    process().worlds.push_back(&world);
    world.use_stubs(process().mode == Mode::jit);
    return world;
}

// `bit` alone needs no wrappers, since it makes no cdata from Lua numbers.
World& open_with_wrappers(lua_State* L) {
    World& world = open_world(L);
    if (!world.has_wrappers) {
        luaL_checkstack(L, LUA_MINSTACK, "opening the FFI");
        install_wrappers(world, L);
        world.has_wrappers = true;
        world.tell_watcher();
    }
    return world;
}

} // namespace

const jit::CHelpers helpers{metamethods_with_stubs[0].func,
                            metamethods_with_stubs[1].func,
                            metamethods_with_stubs[2].func,
                            guarded<raise_pending_error>,
                            push_for_stub<push_value>,
                            push_for_stub<push_copy>,
                            run_callback,
                            finish_callback};

jit::Code World::install(const jit::Assembly& assembly) {
    const std::scoped_lock lock(process().mutex);
    return jit::Code(assembly);
}

void World::use_stubs(bool wanted) {
    uses_stubs = wanted && knows_layout;
    for (std::size_t index = 0; uses_stubs && index < metamethods.size(); ++index) {
        const auto operation = static_cast<jit::COperation>(index);
        uses_stubs = stub(metamethods[index],
                          [&] { return jit::assemble_c_metamethod(*this, helpers, operation); }) != nullptr;
    }
    uses_callback_stubs = uses_stubs && base::Profile::running() == nullptr;
    for (std::size_t index = 0; knows_layout && index < metamethods.size(); ++index) {
        if (metamethods[index]) {
            jit::lua_layout::set_closure_function(metamethod_closures[index],
                                                  uses_stubs ? metamethods[index].entry<lua_CFunction>()
                                                             : metamethods_with_stubs[index].func);
        }
    }
    tell_watcher();
}

void World::tell_watcher() {
    if (watcher != nullptr) {
        watcher->note_change(this);
    }
}

void set_watcher(lua_State* L, Watcher& watcher) {
    lua_pushlightuserdata(L, &watcher);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &watcher_key);
}

// Finding errno is a call into the C library, so the last error is read before it and written after it.
void World::save_error_codes() {
    saved_last_error = os::last_error();
    saved_errno = errno;
}

void World::restore_error_codes() const {
    errno = saved_errno;
    os::set_last_error(saved_last_error);
}

World* find_world(lua_State* L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &handle_key);
    const auto* handle = static_cast<Handle*>(lua_touserdata(L, -1));
    lua_pop(L, 1);
    if (handle != nullptr && handle->world == nullptr) {
        fail("the FFI has been closed with its Lua state");
    }
    return handle != nullptr ? handle->world : nullptr;
}

World& open_world(lua_State* L) {
    World* world = find_world(L);
    return world != nullptr ? *world : new_world(L);
}

void keep_error(const std::exception& error) noexcept {
    std::snprintf(kept_error.data(), kept_error.size(), "%s", error.what());
}

void raise_kept_error(lua_State* L) {
    // Building the message can run a finalizer, which can fail too.
    const auto message = kept_error;
    luaL_error(L, "%s", message.data());
    __builtin_unreachable();
}

void fail_argument(lua_State* L, int number, std::string_view reason) {
    lua_Debug frame;
    const bool has_name =
        lua_getstack(L, 0, &frame) != 0 && lua_getinfo(L, "n", &frame) != 0 && frame.name != nullptr;
    fail("bad argument #{} to '{}' ({})", number, has_name ? frame.name : "?", reason);
}

void fail_expected(lua_State* L, int index, std::string_view expected) {
    fail_argument(L, index, fmt::format("{} expected, got {}", expected, luaL_typename(L, index)));
}

void set_functions(World& world, lua_State* L, std::span<const luaL_Reg> functions) {
    for (const luaL_Reg& entry : functions) {
        push_anchored(L, world.handle_anchor);
        lua_pushcclosure(L, entry.func, 1);
        lua_setfield(L, -2, entry.name);
    }
}

void preload(lua_State* L) {
    prepare_wrappers(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    lua_pushcfunction(L, open_ffi);
    lua_setfield(L, -2, "ffi");
    lua_pushcfunction(L, open_bit);
    lua_setfield(L, -2, "bit");
    lua_pop(L, 1);
}

int open_ffi(lua_State* L) {
    return guard(L, [L] {
        World& world = open_with_wrappers(L);
        if (lua_rawgetp(L, LUA_REGISTRYINDEX, &module_key) == LUA_TNIL) {
            push_ffi_module(world, L);
            lua_pushvalue(L, -1);
            lua_rawsetp(L, LUA_REGISTRYINDEX, &module_key);
        }
        return 1;
    });
}

int open_bit(lua_State* L) {
    return guard(L, [L] {
        push_bit_module(open_world(L), L);
        return 1;
    });
}

void follow_luajit(lua_State* L) {
    guard(L, [L] {
        open_with_wrappers(L).follows_luajit = true;
        return 0;
    });
}

void assume_stock_lua() {
    process().has_stock_lua = true;
}

void set_mode(Mode mode) {
    const std::scoped_lock lock(process().mutex);
    process().mode = mode;
    for (World* world : process().worlds) {
        world->use_stubs(mode == Mode::jit);
    }
}

void declare(lua_State* L, std::string_view declarations) {
    parse_declarations(open_with_wrappers(L).types, declarations);
}

void push_ctype(lua_State* L, std::string_view type_name) {
    push_type(L, parse_type(open_with_wrappers(L).types, type_name).type);
}

void push_pointer(lua_State* L, int ctype_index, void* address) {
    World& world = open_with_wrappers(L);
    push_address(L, world.types.pointer_to(check_type(world, L, ctype_index)),
                 static_cast<std::byte*>(address));
}

std::optional<Memory> to_memory(lua_State* L, int index) {
    const World* world = find_world(L);
    CData* cdata = world != nullptr ? to_cdata(*world, L, index) : nullptr;
    const std::optional<Value> target = cdata != nullptr ? target_of(value_of(*cdata)) : std::nullopt;
    if (!target) {
        return std::nullopt;
    }
    const std::int64_t size =
        value_of(*cdata).type->kind == Kind::pointer ? target->type->size() : size_of_instance(*cdata);
    return Memory{target->data,
                  size == unknown ? std::nullopt : std::optional(static_cast<std::size_t>(size)),
                  (target->type->qualifiers & is_const) != 0};
}

bool is_instance(lua_State* L, int ctype_index, int index) {
    World& world = open_with_wrappers(L);
    return has_type(world, L, check_type(world, L, ctype_index), index);
}

int detour(lua_State* L) {
    return guard(L, [L] { return new_detour(open_with_wrappers(L), L); });
}

} // namespace uthunk::ffi
