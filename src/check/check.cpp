#include "check/check.hpp"

#include "mods/mod.hpp"

#include <check_scripts.hpp>

namespace uthunk::check {

void add_modules(lua::State& state) {
    lua_State* L = state.main_thread();
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    for (const auto& [name, text] : check_scripts) {
        const std::string module = fmt::format("check.{}", name);
        if (luaL_loadbufferx(L, text.data(), text.size(), ("=" + module).c_str(), "t") != LUA_OK) {
            fail("{}", lua::text_at(L, -1));
        }
        lua_setfield(L, -2, module.c_str());
    }
    lua_pop(L, 1);
}

void run(std::string_view options) {
    const auto state = mods::start_mod({"check", {}}, false);
    lua_State* L = state->main_thread();
    add_modules(*state);
    lua::push_text(L, options);
    lua_setglobal(L, "options");
    const auto error = state->run("passed = require('check.runner').main(options)", "=check");
    lua_getglobal(L, "passed");
    if (lua_toboolean(L, -1) == 0) {
        os::log(os::Level::error, error.value_or("the check found mismatches or leaks"));
    }
}

} // namespace uthunk::check
