// Choosing the back end, and seeing what it does.

#include "lua/functions.hpp"
#include "lua/listeners.hpp"
#include "lua/objects.hpp"
#include "lua/ue.hpp"
#include "plan/describe.hpp"
#include "plan/mode.hpp"
#include "plan/print.hpp"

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

int explain(lua_State* L) {
    const engine::Function function = check_function(L, 1);
    push_explanation(L, explain_call(L, function));
    set_field(L, "plan", plan::to_string(*plan::function_of(function)));
    if (const auto hooked = hooks::explain(*plan::function_of(function), true)) {
        push_explanation(L, *hooked);
        lua_setfield(L, -2, "hook");
    }
    return 1;
}

int stats(lua_State* L) {
    const State& state = State::of(L);
    lua_newtable(L);
    lua_newtable(L);
    for (const CallStats& entry : call_stats(state)) {
        lua_newtable(L);
        set_field(L, "path", plan::path_name(entry.path));
        set_count(L, "calls", entry.calls);
        set_count(L, "guard_exits", entry.guard_exits);
        lua_setfield(L, -2, entry.function.c_str());
    }
    lua_setfield(L, -2, "functions");
    lua_newtable(L);
    for (const HookStats& entry : hook_stats(state)) {
        lua_newtable(L);
        set_field(L, "func", entry.function->path);
        set_field(L, "path",
                  plan::path_name(hooks::explain(*entry.function, false).value_or(plan::Explanation{}).path));
        set_count(L, "calls", entry.calls);
        set_count(L, "errors", entry.errors);
        set_count(L, "other_thread_calls", hooks::calls_on_other_threads(*entry.function));
        lua_rawseti(L, -2, entry.id);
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
