#include "mods/services/script_mods.hpp"

#include "angelscript/scripts.hpp"
#include "base/letter_case.hpp"
#include "base/text_file.hpp"
#include "lua/calls/type_arguments.hpp"
#include "lua/core/objects.hpp"
#include "mods/host/throttle.hpp"
#include "mods/host/time_limit.hpp"
#include "mods/services/files.hpp"
#include "mods/services/script_files.hpp"
#include "mods/services/services.hpp"
#include "os/system.hpp"

namespace uthunk::mods {
namespace {

namespace fs = std::filesystem;
using lua::guarded;

// script_files(a mod's folder) returns their paths, and a text that is equal until one of them changes.
int list_script_files(lua_State* L) {
    std::string fingerprint;
    push_list(L, script_files(os::to_path(lua::check_text(L, 1))), [&](lua_State*, const fs::path& file) {
        fingerprint += fingerprint_of(file);
        lua::push_text(L, os::to_utf8(file));
    });
    lua::push_text(L, fingerprint);
    return 2;
}

} // namespace

#ifdef UTHUNK_ANGELSCRIPT

namespace {

using angelscript::Scripts;

// By the mod's name in lower case. Never destroyed, since their types last as long as the process.
auto& all_scripts() {
    static auto& instance = *new std::map<std::string, Scripts>;
    return instance;
}

// Null if the mod whose name is the first argument has never had any.
Scripts* scripts_of(lua_State* L) {
    const auto found = all_scripts().find(base::lower_case(lua::check_text(L, 1)));
    return found != all_scripts().end() ? &found->second : nullptr;
}

bool option(lua_State* L, const char* key) {
    lua_getfield(L, 3, key);
    const bool is_on = lua_toboolean(L, -1) != 0;
    lua_pop(L, 1);
    return is_on;
}

std::vector<angelscript::SourceFile> read_sources(lua_State* L, int paths) {
    std::vector<angelscript::SourceFile> sources;
    for (; lua_rawgeti(L, paths, std::ssize(sources) + 1) != LUA_TNIL; lua_pop(L, 1)) {
        const std::string_view path = lua::check_text(L, -1);
        sources.push_back({std::string(path), base::read_text(os::to_path(path))});
    }
    return sources;
}

const char* name_of(angelscript::CompileResult result) {
    constexpr std::array names{"FullyHandled", "PartiallyHandled", "ErrorNeedFullReload", "Error"};
    return names.at(static_cast<std::size_t>(result));
}

int run_main(lua_State* L) {
    const LoadingScripts loading(true);
    if (Scripts* scripts = scripts_of(L)) {
        scripts->run_main();
    }
    return 0;
}

// tick_scripts(the mod's name, seconds)
int tick_scripts(lua_State* L) {
    if (Scripts* scripts = scripts_of(L)) {
        scripts->tick(lua_tonumber(L, 2));
    }
    return 0;
}

int unload(lua_State* L) {
    if (Scripts* scripts = scripts_of(L)) {
        scripts->unload();
    }
    return 0;
}

int list_tests(lua_State* L) {
    const Scripts* scripts = scripts_of(L);
    return push_list(L, scripts != nullptr ? scripts->tests() : std::vector<std::string>(), lua::push_text);
}

// run_script_test(the mod's name, the test's) returns the failures.
int run_test(lua_State* L) {
    Scripts* scripts = scripts_of(L);
    if (scripts == nullptr) {
        fail("{} has no scripts", lua::check_text(L, 1));
    }
    return push_list(L, scripts->run_test(lua::check_text(L, 2)), lua::push_text);
}

void set_flag(lua_State* L, const char* key, bool value) {
    lua_pushboolean(L, value ? 1 : 0);
    lua_setfield(L, -2, key);
}

void push_specifiers(lua_State* L, const std::vector<angelscript::Specifier>& specifiers) {
    if (lua_checkstack(L, 3) == 0) {
        fail("stack overflow");
    }
    lua_newtable(L);
    for (const auto& [name, value, inner] : specifiers) {
        if (!inner.empty()) {
            push_specifiers(L, inner);
        } else {
            value.empty() ? lua_pushboolean(L, 1) : lua::push_text(L, value);
        }
        lua_setfield(L, -2, name.c_str());
    }
}

void start_component(lua_State* L, engine::Class type, std::uint32_t offset) {
    lua_newtable(L);
    lua::push_object(L, type);
    lua_setfield(L, -2, "ComponentClass");
    lua::set_field(L, "VariableOffset", lua_Integer{offset});
}

void push_default_component(lua_State* L, const angelscript::DefaultComponent& component) {
    start_component(L, component.component_class, component.variable_offset);
    lua::set_field(L, "ComponentName", component.component_name);
    set_flag(L, "bIsRoot", component.is_root);
    set_flag(L, "bEditorOnly", component.editor_only);
    lua::set_field(L, "Attach", component.attach);
    lua::set_field(L, "AttachSocket", component.attach_socket);
}

void push_override_component(lua_State* L, const angelscript::OverrideComponent& component) {
    start_component(L, component.component_class, component.variable_offset);
    lua::set_field(L, "OverrideComponentName", component.overridden_name);
    lua::set_field(L, "VariableName", component.variable_name);
}

engine::Object check_reflected(lua_State* L, int index) {
    if (lua_type(L, index) != LUA_TSTRING) {
        return lua::check_object(L, index);
    }
    try {
        return lua::check_type(L, index);
    } catch (const Error&) {
        if (lua::text_at(L, index).find_first_of(".:") == std::string_view::npos) {
            throw;
        }
    }
    return lua::check_function(L, index);
}

int script_info(lua_State* L) {
    const angelscript::ScriptData* found = angelscript::script_data(check_reflected(L, 1));
    if (found == nullptr) {
        lua_pushnil(L);
        return 1;
    }
    const angelscript::ScriptData data = *found; // a finalizer could reload the scripts
    lua_newtable(L);
    lua::set_field(L, "mod", data.mod);
    lua::set_field(L, "file", data.file);
    lua::set_field(L, "line", lua_Integer{data.line});
    lua::set_field(L, "name", data.name);
    push_specifiers(L, data.macro.specifiers);
    lua_setfield(L, -2, "specifiers");
    push_list(L, data.default_components, push_default_component);
    lua_setfield(L, -2, "default_components");
    push_list(L, data.override_components, push_override_component);
    lua_setfield(L, -2, "override_components");
    return 1;
}

} // namespace

int compile_scripts(lua_State* L, void (*print_line)(std::string_view, bool, base::Level, std::string_view)) {
    angelscript::Host host{std::string(lua::check_text(L, 1)), {}};
    host.print = [print_line, name = host.name, tagged = option(L, "tagged")](
                     base::Level level, std::string_view text) { print_line(name, tagged, level, text); };
    if (lua_getfield(L, 3, "cache") == LUA_TSTRING) {
        host.cache = os::to_path(lua::text_at(L, -1));
    }
    host.settings.flags["TEST"] = option(L, "is_test");
    angelscript::Compilation outcome;
    try {
        forget_errors();
        const LoadingScripts loading(option(L, "is_loading"));
        const auto sources = read_sources(L, 2);
        const auto most = option(L, "is_full") ? angelscript::Reload::full : angelscript::Reload::soft;
        Scripts& scripts = all_scripts().try_emplace(base::lower_case(host.name), host).first->second;
        if (lua_getfield(L, 3, "dir") == LUA_TSTRING) {
            const std::filesystem::path folder = os::to_path(lua::text_at(L, -1));
            scripts.set_project_settings(gameplay_tags_of(folder), channels_of(folder));
        }
        outcome = scripts.compile(sources, most);
    } catch (const Error& error) {
        outcome.message = error.what();
    }
    lua_pushstring(L, name_of(outcome.result));
    lua::push_text(L, outcome.message);
    return 2 + push_list(L, outcome.report, lua::push_text);
}

std::uint64_t running_script_call() {
    return angelscript::running_call();
}

void stop_script_call(std::uint64_t call) {
    angelscript::stop_call(call);
}

#else

namespace {

int nothing(lua_State* L) {
    lua_pushnil(L);
    return 1;
}

int list_tests(lua_State* L) {
    lua_newtable(L);
    return 1;
}

constexpr lua_CFunction run_main = nothing, tick_scripts = nothing, unload = nothing, run_test = nothing,
                        script_info = nothing;

} // namespace

int compile_scripts(lua_State* L, void (*)(std::string_view, bool, base::Level, std::string_view)) {
    lua_pushliteral(L, "Error");
    lua_pushliteral(L, "it has .as files, and this uthunk was built without UTHUNK_ANGELSCRIPT");
    return 2;
}

std::uint64_t running_script_call() {
    return 0;
}

void stop_script_call(std::uint64_t /*call*/) {}

#endif

void add_script_functions(lua_State* L) {
    lua::set_functions(L, {{"script_files", guarded<list_script_files>},
                           {"run_script_main", guarded<run_main>},
                           {"tick_scripts", guarded<tick_scripts>},
                           {"unload_scripts", guarded<unload>},
                           {"script_tests", guarded<list_tests>},
                           {"run_script_test", guarded<run_test>},
                           {"script_info", guarded<script_info>}});
}

} // namespace uthunk::mods
