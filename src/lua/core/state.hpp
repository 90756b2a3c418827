#pragma once

#include "base/untouched_zeros.hpp"
#include "jit/lua/records.hpp"
#include "lua/core/boundary.hpp"
#include "lua/core/rules.hpp"
#include "lua/core/spare_blocks.hpp"
#include "uthunk/mode.hpp"

#include <array>
#include <functional>
#include <memory>

namespace uthunk::jit::compiler {
class Compiler;
} // namespace uthunk::jit::compiler

namespace uthunk::lua {

struct Children;
struct CTypes;
class Draft;
struct Functions;
struct Listeners;
struct Members;
struct Sequences;
struct Tables;

// A Lua state with the standard libraries, and a place for what each layer keeps for it. UeState makes one.
// Game thread only, once the engine is attached.
class State {
public:
    // Gets one line of print, ue.log, ue.warn or ue.error.
    using Printer = void (*)(const State&, base::Level, std::string_view line);

    State(const State&) = delete;
    State& operator=(const State&) = delete;

    static State& of(lua_State* L) {
        void* state = nullptr;
        lua_getallocf(L, &state);
        return *static_cast<State*>(state);
    }

    [[nodiscard]] lua_State* main_thread() const { return world.main_thread; }

    // Runs source text, never bytecode. Returns the error with its traceback, if there is one.
    std::optional<std::string> run(std::string_view source, const std::string& chunk_name);

    // Runs `body` on the main thread in a protected call, and throws its error.
    void run_protected(const std::function<void(lua_State*)>& body) const;

    [[nodiscard]] bool is_running() const;

    // Keeps the value on top alive for as long as the state. It stays on the stack.
    void keep_top(lua_State* L) const;

    const std::string name;
    const Printer print;
    const Rules rules;
    jit::LuaWorld world;
    bool closing = false;
    // It then runs on the generic path, uncompiled. Whoever changes this has the modes applied.
    bool is_debugged = false;

    // Lua's heap, and the engine's memory in the values that Lua owns. Nothing is allocated past the limit.
    std::size_t held_bytes = 0;
    std::size_t memory_limit = SIZE_MAX;
    std::size_t held_at_least = 0; // since the last collection that the limit called for

    SpareBlocks spare_blocks;

    // Counts the blocks that Lua has asked for. Those past the limit are refused, to test out-of-memory.
    std::uint64_t allocations = 0;
    std::uint64_t allocation_limit = UINT64_MAX;
    // Sees each block that is freed once any has been refused: Lua skips a finalizer that it has no memory to
    // call.
    void (*before_free)(void* block) = nullptr;

    // Registry references.
    int object_metatable = LUA_NOREF;
    int view_metatable = LUA_NOREF;
    int container_metatable = LUA_NOREF;
    int owned_metatable = LUA_NOREF;
    int kept_values = LUA_NOREF;
    int cached_names = LUA_NOREF;

    const void* container_metatable_address = nullptr;
    std::vector<jit::ObjectRef*, base::UntouchedZeros<jit::ObjectRef*>>
        object_references; // behind world.objects
    std::uint32_t sweep_position = 0;
    std::string text_buffer;
    Draft* draft = nullptr; // the one that is being filled

    // Each belongs to the file that defines it.
    std::shared_ptr<Children> children;
    std::shared_ptr<jit::compiler::Compiler> compiler;
    std::shared_ptr<CTypes> ctypes;
    std::shared_ptr<Functions> functions;
    std::shared_ptr<Listeners> listeners;
    std::shared_ptr<Members> members;
    std::shared_ptr<Tables> tables;
    std::shared_ptr<Sequences> sequences;

protected:
    State(std::string mod_name, Printer printer, const Rules& dialect);
    ~State();
};

inline constexpr const char* debugged_reason = "its mod is being debugged";

// Whether thunks may be used in that mode.
bool compiles(Mode mode);

} // namespace uthunk::lua
