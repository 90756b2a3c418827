#include "mods/mod.hpp"

#include "mods/source.hpp"

#include <algorithm>
#include <cstdio>

namespace uthunk::mods {
namespace {

namespace fs = std::filesystem;

template <bool tagged>
void print(const lua::State& state, os::Level level, std::string_view text) {
    const char* severity = level == os::Level::error     ? "ERROR "
                           : level == os::Level::warning ? "WARNING "
                                                         : "";
    const std::string line = fmt::format("{}{}{}\n", severity, tagged ? "[" + state.name + "] " : "", text);
    std::FILE* stream = level == os::Level::info ? stdout : stderr;
    if (stream == stderr) {
        std::fflush(stdout);
    }
    std::fwrite(line.data(), 1, line.size(), stream);
}

std::string chunk_name(const fs::path& file) {
    return "@" + file.string();
}

// A searcher for `require`. package.path cannot serve, because a folder's name may hold ';' or '?'.
int search_folder(lua_State* L) {
    std::string name(lua::check_text(L, 1));
    std::ranges::replace(name, '.', '/');
    const fs::path folder(lua::text_at(L, lua_upvalueindex(1)));
    for (const fs::path& file : {folder / (name + ".lua"), folder / name / "init.lua"}) {
        if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
            const std::string text = read_source(file);
            if (luaL_loadbufferx(L, text.data(), text.size(), chunk_name(file).c_str(), "t") != LUA_OK) {
                fail("{}", lua::text_at(L, -1));
            }
            lua::push_text(L, file.string());
            return 2;
        }
    }
    lua::push_text(L, fmt::format("no file '{}.lua'", (folder / name).string()));
    return 1;
}

// Keeps the searchers of package.preload and package.path. Binary modules could not reach this Lua.
int set_searchers(lua_State* L) {
    const auto& source = *static_cast<const ModSource*>(lua_touserdata(L, 1));
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "searchers");
    lua_Integer position = 2;
    for (const lua_Integer binary : {4, 3}) {
        lua_pushnil(L);
        lua_rawseti(L, -2, binary);
    }
    std::vector<fs::path> folders;
    for (const Script& script : source.scripts) {
        if (std::ranges::find(folders, script.file.parent_path()) == folders.end()) {
            lua::push_text(L, folders.emplace_back(script.file.parent_path()).string());
            lua_pushcclosure(L, lua::guarded<search_folder>, 1);
            lua_rawseti(L, -2, ++position);
        }
    }
    return 0;
}

ModSource read_folder(const fs::path& folder) {
    const fs::path main = folder / "main.lua";
    if (std::error_code ignored; !fs::exists(main, ignored)) {
        fail("{}: a mod's folder needs a main.lua", folder.string());
    }
    return {fs::canonical(folder).filename().string(), {{main, read_source(main)}}, true};
}

} // namespace

std::vector<ModSource> read_mods(std::span<const fs::path> paths) {
    std::vector<ModSource> mods;
    for (const fs::path& path : paths) {
        if (std::error_code ignored; fs::is_directory(path, ignored)) {
            mods.push_back(read_folder(path));
            continue;
        }
        const auto found = std::ranges::find(mods, false, &ModSource::is_folder);
        ModSource& loose =
            found != mods.end() ? *found : mods.emplace_back(ModSource{path.stem().string(), {}});
        loose.scripts.push_back({path, read_source(path)});
    }
    return mods;
}

std::unique_ptr<lua::State> start_mod(const ModSource& source, bool tag_output) {
    auto state = std::make_unique<lua::State>(source.name, tag_output ? print<true> : print<false>);
    lua_State* L = state->main_thread();
    lua_pushcfunction(L, lua::guarded<set_searchers>);
    lua_pushlightuserdata(L, const_cast<ModSource*>(&source));
    if (lua_pcall(L, 1, 0, 0) != LUA_OK) {
        fail("could not start {}: {}", source.name, lua::text_at(L, -1));
    }
    for (const Script& script : source.scripts) {
        if (const auto error = state->run(script.text, chunk_name(script.file))) {
            os::log(os::Level::error, fmt::format("in {}: {}", script.file.string(), *error));
        }
    }
    return state;
}

} // namespace uthunk::mods
