#include "mods/services/tool_functions.hpp"

#include "lua/calls/listeners.hpp"
#include "lua/calls/type_arguments.hpp"
#include "lua/core/objects.hpp"
#include "mods/host/journal.hpp"
#include "mods/host/throttle.hpp"
#include "mods/host/time_limit.hpp"
#include "tools/dump/dump.hpp"
#include "tools/terminal/terminal.hpp"

namespace uthunk::mods {
namespace {

// reflection(the file's name, in lower case)
int reflection(lua_State* L) {
    const std::string_view name = lua_tostring(L, 1);
    const bool is_usmap = name.ends_with(".usmap") || name.ends_with(".usmap.gz");
    const std::string bytes = is_usmap ? dump::reflection_as_usmap() : dump::reflection_as_json();
    lua::push_text(L, name.ends_with(".gz") ? dump::gzip(bytes) : bytes);
    return 1;
}

// stub(func, a pre-hook to run in place of its body)
int stub(lua_State* L) {
    const engine::Function function = lua::check_function(L, 1);
    const auto hook = lua::make_hook(L, 2);
    hook->replaces_body = true;
    lua_pushinteger(L, hooks::add(hook, function));
    return 1;
}

// read_line(prompt, a function from a word to its completions)
int read_line(lua_State* L) {
    const auto line = terminal::read_line(lua_tostring(L, 1), [L](std::string_view word) {
        std::vector<std::string> words;
        const auto complete = [](lua_State* inner) {
            lua::push_text(inner, *static_cast<std::string_view*>(lua_touserdata(inner, 2)));
            lua_remove(inner, 2);
            lua_call(inner, 1, 1);
            return 1;
        };
        lua_pushcfunction(L, complete);
        lua_pushvalue(L, 2);
        lua_pushlightuserdata(L, &word);
        if (lua_pcall(L, 2, 1, 0) == LUA_OK) {
            for (lua_Integer index = 1; lua_rawgeti(L, 3, index) == LUA_TSTRING; ++index, lua_pop(L, 1)) {
                words.emplace_back(lua::text_at(L, -1));
            }
        }
        lua_settop(L, 2);
        return words;
    });
    line ? lua::push_text(L, *line) : lua_pushnil(L);
    return 1;
}

int is_interactive(lua_State* L) {
    lua_pushboolean(L, terminal::is_interactive() ? 1 : 0);
    return 1;
}

int as_plain_text(lua_State* L) {
    lua::push_text(L, terminal::as_plain_text(lua::check_text(L, 1)));
    return 1;
}

int errors_logged(lua_State* L) {
    lua_pushinteger(L, errors_in_journal());
    return 1;
}

int restart_clock(lua_State* L) {
    restart_time_limit(L);
    forget_errors();
    return 0;
}

} // namespace

void add_tool_functions(lua_State* L) {
    lua::set_functions(L, {{"reflection", lua::guarded<reflection>},
                           {"stub", lua::guarded<stub>},
                           {"read_line", lua::guarded<read_line>},
                           {"is_interactive", is_interactive},
                           {"as_plain_text", lua::guarded<as_plain_text>},
                           {"restart_clock", restart_clock},
                           {"errors_logged", errors_logged}});
    lua::set_field(L, "time_limit_message", lua::time_limit_message);
}

} // namespace uthunk::mods
