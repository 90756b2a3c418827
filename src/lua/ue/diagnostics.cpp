// Choosing the back end, and seeing what it does.

#include "jit/compiler/explanation.hpp"
#include "lua/calls/functions.hpp"
#include "lua/calls/listeners.hpp"
#include "lua/calls/type_arguments.hpp"
#include "lua/core/objects.hpp"
#include "lua/ue/ue.hpp"
#include "lua/ue/upkeep.hpp"
#include "plan/describe.hpp"
#include "plan/mode.hpp"
#include "plan/print.hpp"

#include <algorithm>

namespace uthunk::lua {
namespace {

void set_count(lua_State* L, const char* key, std::uint64_t count) {
    set_field(L, key, static_cast<lua_Integer>(count));
}

void push_explanation(lua_State* L, const plan::Explanation& explanation) {
    lua_newtable(L);
    set_field(L, "path", plan::path_name(explanation.path));
    set_field(L, "reason", explanation.reason);
    set_field(L, "asm", explanation.listing);
}

// Returns the mode as it was before.
int mode(lua_State* L) {
    Mode before = plan::default_mode();
    const int arguments = lua_gettop(L);
    if (arguments >= 2) {
        const auto function = plan::function_of(check_function(L, 1));
        before = plan::mode_of(*function);
        plan::set_mode_of(*function, plan::parse_mode(check_text(L, 2)));
    } else if (arguments == 1) {
        plan::set_default_mode(plan::parse_mode(check_text(L, 1)));
    }
    if (arguments != 0) {
        apply_modes();
    }
    lua_pushstring(L, plan::mode_name(before));
    return 1;
}

int explain_lua_function(lua_State* L) {
    const jit::compiler::Explanation explanation =
        jit::compiler::explain(*State::of(L).compiler, static_cast<const LClosure*>(lua_topointer(L, 1)));
    lua_newtable(L);
    set_field(L, "path", explanation.is_compiled ? "compiled" : "interpreted");
    set_field(L, "reason", explanation.reason);
    set_field(L, "ir", explanation.ir);
    set_field(L, "asm", explanation.listing);
    set_count(L, "bytes", explanation.code_size);
    lua_newtable(L);
    for (lua_Integer number = 0; const auto& exit : explanation.exits) {
        lua_newtable(L);
        set_field(L, "line", exit.line);
        set_field(L, "cause", exit.cause);
        set_field(L, "kind", exit.kind);
        set_count(L, "count", exit.count);
        lua_rawseti(L, -2, ++number);
    }
    lua_setfield(L, -2, "exits");
    return 1;
}

int explain(lua_State* L) {
    if (lua_isfunction(L, 1) && lua_iscfunction(L, 1) == 0) {
        return explain_lua_function(L);
    }
    const engine::Function function = check_function(L, 1);
    push_explanation(L, explain_call(L, function));
    set_field(L, "plan", plan::to_string(*plan::function_of(function)));
    set_field(L, "address",
              reinterpret_cast<lua_Integer>(hooks::original_exec(*plan::function_of(function))));
    if (const auto hooked = hooks::explain(*plan::function_of(function), true)) {
        push_explanation(L, *hooked);
        lua_setfield(L, -2, "hook");
    }
    return 1;
}

int stats(lua_State* L) {
    const State& state = State::of(L);
    const engine::Function only = lua_isnoneornil(L, 1) ? engine::Function() : check_function(L, 1);
    lua_newtable(L);
    lua_newtable(L);
    for (const CallStats& entry : call_stats(state, only)) {
        lua_newtable(L);
        set_field(L, "path", plan::path_name(entry.path));
        set_count(L, "calls", entry.calls);
        set_count(L, "guard_exits", entry.guard_exits);
        lua_setfield(L, -2, entry.function.c_str());
    }
    lua_setfield(L, -2, "functions");
    lua_newtable(L);
    for (const auto& subscription : hooks_of(state)) {
        const auto covered = subscription->covered;
        if (only && std::ranges::none_of(
                        covered, [&](const auto& it) { return it->handle.object == only.address(); })) {
            continue;
        }
        lua_newtable(L);
        set_field(L, "func", subscription->name);
        if (const auto hooked = covered.empty() ? std::nullopt : hooks::explain(*covered.back(), false)) {
            set_field(L, "path", plan::path_name(hooked->path));
        }
        std::uint64_t elsewhere = 0;
        for (const auto& function : covered) {
            elsewhere += hooks::calls_on_other_threads(*function);
        }
        set_count(L, "calls", subscription->progress.calls);
        set_count(L, "errors", subscription->errors);
        set_count(L, "other_thread_calls", elsewhere);
        if (base::Profile::running() != nullptr) {
            lua_pushnumber(L, std::chrono::duration<double>(subscription->time).count());
            lua_setfield(L, -2, "time");
        }
        lua_rawseti(L, -2, subscription->id);
    }
    lua_setfield(L, -2, "hooks");
    return 1;
}

} // namespace

std::span<const luaL_Reg> ue_diagnostics() {
    static constexpr std::array entries{luaL_Reg{"mode", mode}, luaL_Reg{"explain", explain},
                                        luaL_Reg{"stats", stats}};
    return entries;
}

} // namespace uthunk::lua
