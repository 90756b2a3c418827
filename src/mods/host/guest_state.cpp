#include "mods/host/guest_state.hpp"

#include "builder/functions.hpp"
#include "hook/hooks.hpp"
#include "lua/calls/type_arguments.hpp"
#include "luajit/luajit.hpp"
#include "mods/host/failures.hpp"
#include "mods/host/native_module.hpp"
#include "mods/host/printing.hpp"
#include "mods/host/time_limit.hpp"

#include <guest_scripts.hpp>
#include <live_scripts.hpp>

namespace uthunk::mods {
namespace {

// print(level, tag or false, text)
int print_as(lua_State* L) {
    const bool tagged = lua_toboolean(L, 2) != 0;
    print_line(tagged ? lua::check_text(L, 2) : lua::State::of(L).name, tagged,
               static_cast<base::Level>(lua::check_integer(L, 1)), lua::check_text(L, 3));
    return 0;
}

// name_hook(id, the owner that its errors name)
int name_hook(lua_State* L) {
    if (const hooks::Subscription* hook = hooks::find(lua::check_integer(L, 1))) {
        const_cast<hooks::Subscription*>(hook)->owner = lua::check_text(L, 2);
    }
    return 0;
}

// name_function(a new function, the owner that the profiler names)
int name_function(lua_State* L) {
    builder::set_owner(lua::check_function(L, 1), std::string(lua::check_text(L, 2)));
    return 0;
}

// live_script(a module's name) returns the text of one that is compiled only when it is needed.
int live_script(lua_State* L) {
    const auto* found =
        std::ranges::find(live_scripts, lua::check_text(L, 1), [](const auto& it) { return it[0]; });
    found != live_scripts.end() ? lua::push_text(L, (*found)[1]) : lua_pushnil(L);
    return 1;
}

// release_function(a new function), for a mod whose state outlives it
int release_function(lua_State* L) {
    builder::set_body(lua::check_function(L, 1), nullptr);
    return 0;
}

} // namespace

const Dialect own_dialect{"ue", {}, {}, "mods.guest.prelude"};
const Dialect manifest_dialect{"manifest", {}, {}, "mods.guest.manifest"};

GuestState::GuestState(std::string name, bool tags_lines, const Dialect& dialect, lua_CFunction ask)
    : state(std::move(name), tags_lines ? print_for_state<true> : print_for_state<false>, dialect.rules) {
    limit_time(state);
    report_finalizer_errors(state);
    run_prelude(state, guest_scripts, dialect,
                {{"ask", ask},
                 {"attempt", lua::guarded<attempt>},
                 {"report_coroutine", lua::guarded<report_coroutine>},
                 {"print", lua::guarded<print_as>},
                 {"name_hook", lua::guarded<name_hook>},
                 {"name_function", lua::guarded<name_function>},
                 {"live_script", lua::guarded<live_script>},
                 {"open_luajit", luajit::open},
                 {"release_function", lua::guarded<release_function>}});
}

} // namespace uthunk::mods
