#include "tools/check/check.hpp"

#include "hook/missed_calls.hpp"
#include "lua/ue/ue_state.hpp"
#include "mods/host/embedded_scripts.hpp"
#include "mods/host/printing.hpp"

#include <check_scripts.hpp>

namespace uthunk::check {

void add_modules(lua::State& state) {
    hooks::keep_quiet_about_missed_calls();
    state.run_protected([](lua_State* L) { mods::preload_scripts(L, check_scripts); });
}

void run(std::string_view options) {
    lua::UeState state("check", mods::print_for_state<false>);
    lua_State* L = state.main_thread();
    add_modules(state);
    lua::push_text(L, options);
    lua_setglobal(L, "options");
    const auto error = state.run("passed = require('tools.check.runner').main(options)", "=check");
    lua_getglobal(L, "passed");
    if (lua_toboolean(L, -1) == 0) {
        base::log(base::Level::error, error.value_or("the check found mismatches or leaks"));
    }
}

} // namespace uthunk::check
