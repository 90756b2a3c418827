#include "mods/services/files.hpp"

#include "base/letter_case.hpp"
#include "base/text_file.hpp"
#include "engine/names.hpp"
#include "mods/services/ini_files.hpp"
#include "mods/services/mod_libraries.hpp"
#include "os/system.hpp"

#include <algorithm>
#include <fstream>
#include <vector>

namespace uthunk::mods {
namespace {

namespace fs = std::filesystem;

// A mod's folder is looked at every second, and may hold a whole repository.
constexpr int max_watched_entries = 20000;

fs::path check_path(lua_State* L, int index) {
    return os::to_path(lua::check_text(L, index));
}

bool is_script(const fs::path& path) {
    return base::equal_ignoring_case(os::to_utf8(path.extension()), ".lua");
}

int exists(lua_State* L) {
    std::error_code ignored;
    lua_pushboolean(L, fs::exists(check_path(L, 1), ignored) ? 1 : 0);
    return 1;
}

int child(lua_State* L) {
    lua::push_text(L, os::to_utf8(child_of(check_path(L, 1), check_path(L, 2))));
    return 1;
}

// list(folder, "folders", "scripts" or "files")
int list(lua_State* L) {
    const bool wants_folders = lua::check_text(L, 2) == "folders";
    const bool wants_scripts = lua::check_text(L, 2) == "scripts";
    lua_newtable(L);
    lua_Integer count = 0;
    for (const fs::directory_entry& entry : entries_of(check_path(L, 1))) {
        std::error_code ignored;
        if (!is_hidden(entry) && entry.is_directory(ignored) == wants_folders &&
            (!wants_scripts || is_script(entry))) {
            lua::push_text(L, os::to_utf8(entry));
            lua_rawseti(L, -2, ++count);
        }
    }
    return 1;
}

// Returns the text, or nil, the reason and whether that lies in the file's encoding.
template <std::string (*reader)(const fs::path&)>
int read(lua_State* L) {
    try {
        lua::push_text(L, reader(check_path(L, 1)));
        return 1;
    } catch (const Error& error) {
        lua_pushnil(L);
        lua::push_text(L, error.what());
        lua_pushboolean(L, dynamic_cast<const base::EncodingError*>(&error) != nullptr ? 1 : 0);
        return 3;
    }
}

int write(lua_State* L) {
    const std::string_view text = lua::check_text(L, 2);
    write_whole(check_path(L, 1), text);
    return 0;
}

int make_folder(lua_State* L) {
    std::error_code error;
    fs::create_directories(check_path(L, 1), error);
    lua_pushboolean(L, error ? 0 : 1);
    return 1;
}

int rename(lua_State* L) {
    std::error_code error;
    fs::rename(check_path(L, 1), check_path(L, 2), error);
    lua_pushboolean(L, error ? 0 : 1);
    return 1;
}

// Equal for as long as no script below the folder, nor its library, is added, removed or changed.
int fingerprint(lua_State* L) {
    std::string text;
    std::vector<fs::path> folders{check_path(L, 1)};
    const fs::path library = library_of(folders[0]);
    for (int seen = 0; !folders.empty() && seen < max_watched_entries;) {
        const auto entries = entries_of(folders.back());
        folders.pop_back();
        for (const fs::directory_entry& entry : entries) {
            std::error_code ignored;
            ++seen;
            if (is_hidden(entry)) {
                continue;
            }
            if (is_script(entry) || entry.path() == library) {
                text += fingerprint_of(entry);
            } else if (entry.is_directory(ignored)) {
                folders.push_back(entry);
            }
        }
    }
    lua::push_text(L, text);
    return 1;
}

} // namespace

void write_whole(const fs::path& given, std::string_view text) {
    std::error_code error;
    const fs::path file = fs::is_symlink(given, error) ? fs::weakly_canonical(given) : given;
    const fs::path draft = fs::path(file).concat(".new");
    fs::create_directories(file.parent_path(), error);
    std::ofstream stream(draft, std::ios::binary);
    stream << text;
    stream.close();
    error = stream ? std::error_code() : std::error_code(errno, std::generic_category());
    if (stream) {
        fs::rename(draft, file, error);
    }
    if (!stream || error) {
        std::error_code ignored;
        fs::remove(draft, ignored);
        fail("{}: {}", os::to_utf8(file), error.message());
    }
}

bool is_hidden(const fs::path& path) {
    return os::to_utf8(path.filename()).starts_with('.');
}

std::vector<fs::directory_entry> entries_of(const fs::path& folder) {
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        entries.push_back(*entry);
    }
    std::ranges::sort(entries);
    return entries;
}

std::string fingerprint_of(const fs::path& file) {
    std::error_code ignored;
    return fmt::format("{} {} {}\n", os::to_utf8(file), fs::file_size(file, ignored), os::write_stamp(file));
}

fs::path child_of(const fs::path& folder, const fs::path& name) {
    // Windows would take any spelling, but scripts look for the real one in their own paths.
    if (std::error_code ignored; os::is_windows || !fs::exists(folder / name, ignored)) {
        for (const fs::directory_entry& entry : entries_of(folder)) {
            if (base::equal_ignoring_case(os::to_utf8(entry.path().filename()), os::to_utf8(name))) {
                return entry;
            }
        }
    }
    return folder / name;
}

void add_file_functions(lua_State* L) {
    using lua::guarded;
    lua::set_functions(L, {{"exists", guarded<exists>},
                           {"child", guarded<child>},
                           {"list", guarded<list>},
                           {"read", guarded<read<base::read_text>>},
                           {"read_script", guarded<read<base::read_source>>},
                           {"write", guarded<write>},
                           {"make_folder", guarded<make_folder>},
                           {"rename", guarded<rename>},
                           {"fingerprint", guarded<fingerprint>}});
    add_ini_functions(L);
}

} // namespace uthunk::mods
