#include "mods/host/native_module.hpp"

#include "base/suggest.hpp"
#include "mods/host/journal.hpp"
#include "mods/host/messages.hpp"
#include "mods/services/files.hpp"
#include "mods/services/script_mods.hpp"
#include "mods/services/services.hpp"
#include "mods/services/tool_functions.hpp"
#include "os/system.hpp"

namespace uthunk::mods {
namespace {

template <base::Level level>
int log_text(lua_State* L) {
    level == base::Level::info ? write_journal(std::string(lua::check_text(L, 1)))
                               : base::log(level, lua::check_text(L, 1));
    return 0;
}

int log_lines(lua_State* L) {
    const JournalLines journal = journal_lines(lua_isnoneornil(L, 1) ? 0 : lua::check_integer(L, 1));
    lua_newtable(L);
    lua_Integer count = 0;
    for (const std::string& line : journal.lines) {
        lua::push_text(L, line);
        lua_rawseti(L, -2, ++count);
    }
    lua_pushinteger(L, journal.newest);
    return 2;
}

// suggest(name, list of names) returns "; did you mean 'Name'?", or an empty text.
int suggest(lua_State* L) {
    base::Suggestions suggestions(lua::check_text(L, 1));
    for (lua_Integer index = 1; lua_rawgeti(L, 2, index) == LUA_TSTRING; ++index, lua_pop(L, 1)) {
        suggestions.consider(lua::text_at(L, -1));
    }
    lua::push_text(L, suggestions.text());
    return 1;
}

void push_native_module(lua_State* L, const Dialect& dialect, std::initializer_list<luaL_Reg> own_functions) {
    using lua::guarded;
    lua_newtable(L);
    lua::set_functions(L, own_functions);
    lua::set_functions(L, {{"note", guarded<log_text<base::Level::info>>},
                           {"warn", guarded<log_text<base::Level::warning>>},
                           {"report", guarded<log_text<base::Level::error>>},
                           {"log_lines", guarded<log_lines>},
                           {"suggest", guarded<suggest>}});
    add_file_functions(L);
    add_new_object_functions(L);
    add_kept_value_functions(L);
    add_save_text_functions(L);
    add_native_module_functions(L);
    add_console_functions(L);
    add_tool_functions(L);
    add_client_functions(L);
    add_inspection_functions(L);
    add_line_hook_functions(L);
    add_profile_functions(L);
    add_script_functions(L);
    if (dialect.add_functions != nullptr) {
        dialect.add_functions(L);
    }
    lua::set_field(L, "name", lua::State::of(L).name);
    lua_pushboolean(L, os::is_windows ? 1 : 0);
    lua_setfield(L, -2, "is_windows");
}

} // namespace

void run_prelude(const lua::State& state, Scripts scripts, const Dialect& dialect,
                 std::initializer_list<luaL_Reg> own_functions) {
    state.run_protected([&](lua_State* L) {
        preload_scripts(L, scripts);
        preload_scripts(L, dialect.scripts);
        luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
        const int loaded = lua_gettop(L);
        push_native_module(L, dialect, own_functions);
        lua_setfield(L, loaded, "native");
        load_receiver(L, dialect.prelude);
        // The host's modules are no part of the API, and must not shadow a mod's own.
        forget_scripts(L, scripts);
        forget_scripts(L, dialect.scripts);
        lua_pushnil(L);
        lua_setfield(L, loaded, "native");
    });
}

} // namespace uthunk::mods
