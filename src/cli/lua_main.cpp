// uthunk-lua: Lua 5.4 with `ffi` and `bit`, and no engine.

#include "base/log.hpp"
#include "base/text_file.hpp"
#include "ffi/ffi.hpp"
#include "ffi_ir/ffi_host.hpp"
#include "jit/compiler/policy.hpp"
#include "luajit/luajit.hpp"
#include "os/system.hpp"

#include <lua.hpp>

#include <algorithm>
#include <cstdio>
#include <span>

namespace uthunk {
namespace {

constexpr const char* usage =
    R"(Usage: uthunk lua [--luajit] [--mode jit|generic] [--compile hot|eager|off] SCRIPT [ARG...]
Runs a script in Lua 5.4, where it can require "ffi" and "bit".
  --luajit   Run LuaJIT's code: accept 1LL, 1ULL and 1i, add Lua 5.1's library, and keep NULL as cdata
  --mode     generic runs the FFI without generated stubs
  --compile  hot compiles what runs often, eager whatever runs twice, and off nothing
)";

struct Run {
    std::span<char*> arguments;
    std::size_t script = 1; // its position among them
    bool as_luajit = false;
    bool wants_help = false;
    std::string source;
    std::optional<jit::compiler::Compiler> compiler; // it outlives the state
};

void parse(Run& run) {
    const std::span<char*> arguments = run.arguments;
    const auto next = [&] {
        return std::string_view(run.script < arguments.size() ? arguments[run.script] : "");
    };
    while (next().starts_with('-')) {
        const std::string_view option = next();
        ++run.script;
        if (option == "--") {
            break;
        }
        if (option == "--luajit") {
            run.as_luajit = true;
        } else if (option == "--help" || option == "-h") {
            run.wants_help = true;
            return;
        } else if (option == "--compile") {
            jit::compiler::set_policy(jit::compiler::parse_policy(next()));
            ++run.script;
        } else if (option != "--mode") {
            fail("unknown option {}; see --help", option);
        } else if (next() == "jit" || next() == "generic") {
            ffi::set_mode(next() == "jit" ? Mode::jit : Mode::generic);
            ++run.script;
        } else {
            fail("--mode takes jit or generic");
        }
    }
    if (run.script >= arguments.size()) {
        fail("a script is required; see --help");
    }
    run.source = base::read_source(os::to_path(arguments[run.script]));
}

int add_traceback(lua_State* L) {
    luaL_traceback(L, L, luaL_tolstring(L, 1, nullptr), 1);
    return 1;
}

void load(lua_State* L, std::string_view text, const char* name) {
    if (luaL_loadbufferx(L, text.data(), text.size(), name, "t") != LUA_OK) {
        lua_error(L);
    }
}

// Returns the script's function and its arguments.
int prepare(lua_State* L) {
    Run& run = *static_cast<Run*>(lua_touserdata(L, 1));
    luaL_openlibs(L);
    ffi::preload(L);
    ffi::add_ffi_host(L, run.compiler.emplace(L, jit::host_abi, add_traceback));
    // The system's binary modules need a Lua that exports its symbols.
    lua_getglobal(L, "package");
    lua_pushliteral(L, "");
    lua_setfield(L, -2, "cpath");

    lua_newtable(L);
    auto position = -static_cast<lua_Integer>(run.script);
    for (const char* argument : run.arguments) {
        lua_pushstring(L, argument);
        lua_rawseti(L, -2, position++);
    }
    lua_setglobal(L, "arg");

    std::string_view source = run.source;
    if (run.as_luajit) {
        lua_pushcfunction(L, luajit::open);
        lua_call(L, 0, 1);
        lua_pushlstring(L, source.data(), source.size());
        lua_call(L, 1, 1);
        source = {lua_tostring(L, -1), lua_rawlen(L, -1)};
    }
    load(L, source, lua_pushfstring(L, "@%s", run.arguments[run.script]));
    const auto passed = run.arguments.subspan(run.script + 1);
    luaL_checkstack(L, static_cast<int>(passed.size()), "too many arguments");
    for (const char* argument : passed) {
        lua_pushstring(L, argument);
    }
    return static_cast<int>(passed.size()) + 1;
}

bool logged_error = false;

void log_and_note(base::Level level, std::string_view text) {
    logged_error = logged_error || level == base::Level::error;
    base::log_to_stderr(level, text);
}

int execute(Run& run) {
    lua_State* L = luaL_newstate();
    if (L == nullptr) {
        fail("not enough memory");
    }
    base::set_log_sink(log_and_note);
    lua_pushcfunction(L, add_traceback);
    lua_pushcfunction(L, prepare);
    lua_pushlightuserdata(L, &run);
    const bool succeeded =
        lua_pcall(L, 1, LUA_MULTRET, 0) == LUA_OK && lua_pcall(L, lua_gettop(L) - 2, 0, 1) == LUA_OK;
    if (!succeeded) {
        std::fflush(stdout);
        std::fprintf(stderr, "uthunk lua: %s\n", lua_tostring(L, -1));
    }
    lua_close(L);
    return succeeded && !logged_error ? 0 : 1;
}

} // namespace
} // namespace uthunk

int main(int count, char** arguments) {
    try {
        std::vector<std::string> texts = uthunk::os::program_arguments(count, arguments);
        std::vector<char*> words(texts.size());
        std::ranges::transform(texts, words.begin(), [](std::string& text) { return text.data(); });
        uthunk::Run run;
        run.arguments = words;
        uthunk::parse(run);
        if (run.wants_help) {
            std::fputs(uthunk::usage, stdout);
            return 0;
        }
        return uthunk::execute(run);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "uthunk lua: %s\n", error.what());
        return 2;
    }
}
