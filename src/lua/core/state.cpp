#include "lua/core/state.hpp"

#include "engine/engine.hpp"

namespace uthunk::lua {
namespace {

void* allocate(void* owner, void* block, std::size_t old_size, std::size_t size) {
    static bool has_refused = false;
    State& state = *static_cast<State*>(owner);
    const std::size_t held = block != nullptr ? old_size : 0; // for a new block, Lua passes its type there
    if (size == 0) {
        if (has_refused && block != nullptr && state.before_free != nullptr) {
            state.before_free(block);
        }
        state.held_bytes -= held;
        state.spare_blocks.release(block, held);
        return nullptr;
    }
    const bool is_refused = size > held && (++state.allocations > state.allocation_limit ||
                                            state.held_bytes + (size - held) > state.memory_limit);
    void* given = is_refused ? nullptr : state.spare_blocks.resize(block, held, size);
    if (given == nullptr) {
        has_refused = true;
    } else {
        state.held_bytes += size - held;
    }
    return given;
}

// The system's Lua folders hold modules for another Lua, whose symbols this one does not export.
void forget_system_modules(lua_State* L) {
    lua_getglobal(L, "package");
    set_field(L, "path", "");
    set_field(L, "cpath", "");
    lua_pop(L, 1);
}

// Lua makes the metatable of its long buffers on first use. If memory ran out then, it would stay half made,
// and every later buffer would fail.
void prepare_buffers(lua_State* L) {
    luaL_Buffer buffer;
    luaL_buffinitsize(L, &buffer, sizeof buffer.init + 1);
    luaL_pushresult(&buffer);
    lua_pop(L, 1);
}

int run_body(lua_State* L) {
    (*static_cast<const std::function<void(lua_State*)>*>(lua_touserdata(L, 1)))(L);
    return 0;
}

void open_libraries(lua_State* L) {
    State& state = State::of(L);
    luaL_openlibs(L);
    forget_system_modules(L);
    prepare_buffers(L);
    for (int* table : {&state.kept_values, &state.cached_names}) {
        lua_newtable(L);
        *table = luaL_ref(L, LUA_REGISTRYINDEX);
    }
}

} // namespace

State::State(std::string mod_name, Printer printer, const Rules& dialect)
    : name(std::move(mod_name)), print(printer), rules(dialect) {
    if (!engine::is_attached()) {
        fail("uthunk is not attached to an engine");
    }
    world.abi = jit::target_abi();
    world.layout = &engine::layout();
    lua_State* L = world.main_thread = lua_newstate(allocate, this);
    if (L == nullptr) {
        fail("could not make a Lua state for {}: not enough memory", name);
    }
    try {
        run_protected(open_libraries);
    } catch (const Error& error) {
        lua_close(L);
        fail("could not make a Lua state for {}: {}", name, error.what());
    }
}

State::~State() {
    lua_close(main_thread());
}

std::optional<std::string> State::run(std::string_view source, const std::string& chunk_name) {
    lua_State* L = main_thread();
    if (lua_checkstack(L, 2) == 0) {
        return "stack overflow";
    }
    const int base = lua_gettop(L);
    lua_pushcfunction(L, trace_error);
    std::optional<std::string> error;
    if (luaL_loadbufferx(L, source.data(), source.size(), chunk_name.c_str(), "t") != LUA_OK ||
        lua_pcall(L, 0, 0, base + 1) != LUA_OK) {
        error = text_at(L, -1);
    }
    lua_settop(L, base);
    return error;
}

void State::run_protected(const std::function<void(lua_State*)>& body) const {
    lua_State* L = main_thread();
    if (lua_checkstack(L, 2) == 0) {
        fail("stack overflow");
    }
    lua_pushcfunction(L, guarded<run_body>);
    lua_pushlightuserdata(L, const_cast<std::function<void(lua_State*)>*>(&body));
    if (lua_pcall(L, 1, 0, 0) != LUA_OK) {
        const std::string message(lua_type(L, -1) == LUA_TSTRING ? text_at(L, -1)
                                                                 : "an error that is not a string");
        lua_pop(L, 1);
        fail("{}", message);
    }
}

bool State::is_running() const {
    return jit::lua_internals::is_running(main_thread());
}

void State::keep_top(lua_State* L) const {
    push_anchored(L, kept_values);
    lua_pushvalue(L, -2);
    lua_pushboolean(L, 1);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

bool compiles(Mode mode) {
    return mode != Mode::generic && jit::lua_layout::holds();
}

} // namespace uthunk::lua
