#include "cli/game_folder.hpp"

#include "base/letter_case.hpp"
#include "cli/files.hpp"
#include "loader/protocol.hpp"

#include <algorithm>
#include <fstream>

namespace uthunk::cli {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

constexpr std::string_view starting_ini =
#include "uthunk_ini.inc"
    ;

Paths entries_of(const fs::path& folder) {
    std::error_code ignored;
    Paths entries(fs::directory_iterator(folder, ignored), fs::directory_iterator{});
    std::ranges::sort(entries);
    return entries;
}

// Ignores case, as Windows and Wine do whatever the file system. `name` is in lower case.
fs::path child_named(const fs::path& folder, std::string_view name) {
    const Paths entries = entries_of(folder);
    const auto found = std::ranges::find(entries, name, lower_name);
    return found != entries.end() ? *found : folder / name;
}

bool is_present(const fs::path& path) {
    return fs::exists(fs::symlink_status(path));
}

enum class System { none, windows, linux_ };

System system_of_program(const fs::path& file) {
    const std::string name = lower_name(file);
    std::array<char, 4> magic{};
    if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
        std::ifstream(file, std::ios::binary).read(magic.data(), magic.size());
    }
    const std::string_view start(magic.data(), magic.size());
    if (name.ends_with(".exe") && start.starts_with("MZ")) {
        return System::windows;
    }
    const bool is_library = name.ends_with(".so") || name.find(".so.") != std::string::npos;
    return start == "\177ELF" && !is_library ? System::linux_ : System::none;
}

struct Game {
    fs::path folder;
    System system = System::none;
};

Game game_in(const fs::path& folder, std::string_view part_of_name = "") {
    for (const fs::path& file : entries_of(folder)) {
        if (lower_name(file).find(part_of_name) != std::string::npos &&
            system_of_program(file) != System::none) {
            return {folder, system_of_program(file)};
        }
    }
    return {};
}

// The program in a game's root only starts the real one, which is PROJECT/Binaries/PLATFORM/NAME.
std::vector<Game> games_under(const fs::path& root) {
    std::vector<Game> games;
    const auto search = [&](const fs::path& project, std::string_view part_of_name) {
        for (const char* platform : {"win64", "wingdk", "linux"}) {
            const Game game = game_in(child_named(child_named(project, "binaries"), platform), part_of_name);
            if (game.system != System::none) {
                games.push_back(game);
            }
        }
    };
    if (lower_name(root.parent_path()) == "binaries" && game_in(root).system != System::none) {
        return {game_in(root)};
    }
    search(root, "");
    for (const fs::path& project : entries_of(root)) {
        if (lower_name(project) != "engine") {
            search(project, "");
        }
    }
    // Engine/ holds the crash reporter, and the game too if that has no code of its own.
    if (games.empty()) {
        search(child_named(root, "engine"), "game");
    }
    return games;
}

Game find_game(const std::string& given) {
    std::error_code error;
    const fs::path path = fs::canonical(os::to_path(given), error);
    if (error) {
        fail("{}: there is no such file or folder", given);
    }
    const bool is_folder = fs::is_directory(path);
    const std::vector<Game> games = games_under(is_folder ? path : path.parent_path());
    if (games.size() > 1) {
        fail("{} holds more than one game: name {} or {}", given, games[0].folder.string(),
             games[1].folder.string());
    }
    if (games.size() == 1) {
        return games[0];
    }
    if (system_of_program(path) == System::none) {
        fail("{}: there is no program in a */Binaries/Win64 or */Binaries/Linux folder. Name the game's root "
             "folder, or its executable",
             given);
    }
    return {path.parent_path(), system_of_program(path)};
}

bool is_ours(const fs::path& file) {
    return fs::is_regular_file(fs::symlink_status(file)) &&
           read_file(file).find(loader::ownership_mark) != std::string::npos;
}

fs::path proxy_file(const fs::path& folder, std::string_view name) {
    return child_named(folder, std::string(name) + ".dll");
}

std::string_view choose_proxy(const fs::path& folder) {
    const auto* chosen =
        std::ranges::find_if(proxy_names, [&](auto name) { return is_ours(proxy_file(folder, name)); });
    if (chosen == proxy_names.end()) {
        chosen = std::ranges::find_if(proxy_names,
                                      [&](auto name) { return !is_present(proxy_file(folder, name)); });
    }
    if (chosen == proxy_names.end()) {
        fail(
            "{} already has a dwmapi.dll, a version.dll and a dinput8.dll that are not uthunk's. Nothing was "
            "changed",
            folder.string());
    }
    return *chosen;
}

// By renaming, so that a running game keeps the file that it has loaded and a failure leaves the old one.
void replace_file(const fs::path& from, const fs::path& to) {
    fs::path partial = to;
    partial += ".uthunk-new";
    std::error_code error;
    fs::remove(partial, error);
    if (fs::copy_file(from, partial, error)) {
        fs::rename(partial, to, error);
    }
    if (error) {
        const std::string reason = error.message();
        fs::remove(partial, error);
        fail("could not write {}: {}", to.string(), reason);
    }
    fmt::print("Installed {}\n", to.string());
}

void remove_if_ours(const fs::path& file) {
    if (std::error_code error; is_ours(file)) {
        if (!fs::remove(file, error)) {
            fail("could not remove {}: {}", file.string(), error.message());
        }
        fmt::print("Removed {}\n", file.string());
    }
}

void make_root(const fs::path& root) {
    fs::create_directories(child_named(root, "mods"));
    if (const fs::path ini = child_named(root, loader::ini_name); !is_present(ini)) {
        write_file(ini, starting_ini);
    }
}

fs::path root_for(const std::string& program) {
    const fs::path here = fs::current_path();
    const bool is_path = program.find('/') != std::string::npos;
    for (const fs::path& start :
         {is_path ? fs::weakly_canonical(here / program).parent_path() : here, here}) {
        Paths folders{start};
        for (const Game& game : games_under(start)) {
            folders.push_back(game.folder);
        }
        for (const fs::path& folder : folders) {
            if (fs::is_directory(folder / loader::root_name)) {
                return folder / loader::root_name;
            }
        }
    }
    fail("no folder '{}' belongs to {} or is here. Run `uthunk install` on the game first, or give --root",
         loader::root_name, program);
}

} // namespace

void install(const Installation& wanted) {
    const Game game = find_game(wanted.game);
    const bool for_windows = game.system == System::windows;
    if (!for_windows && !wanted.proxy.empty()) {
        fail("--proxy is for Windows games, and {} holds a Linux one", game.folder.string());
    }
    const std::string proxy(!for_windows || !wanted.proxy.empty() ? wanted.proxy : choose_proxy(game.folder));
    const Words names = for_windows ? Words{windows_library, proxy + ".dll"} : Words{linux_library};
    const fs::path from = wanted.from.empty() ? os::program_file().parent_path() : os::to_path(wanted.from);
    const fs::path root =
        for_windows ? child_named(game.folder, loader::root_name) : game.folder / loader::root_name;

    // Everything is checked before anything is written.
    std::vector<std::pair<fs::path, fs::path>> copies;
    for (const std::string& name : names) {
        const fs::path source = fs::exists(from / name) ? from / name : from / "proxies" / name;
        const fs::path target = child_named(game.folder, name);
        if (!is_ours(source)) {
            fail("this game needs uthunk's {}, which is not in {}. Name the folder that holds it with --from",
                 name, from.string());
        }
        if (is_present(target) && !is_ours(target)) {
            fail("{} is not uthunk's, so it stays. Nothing was changed", target.string());
        }
        copies.emplace_back(source, target);
    }
    if (is_present(root) && !fs::is_directory(root)) {
        fail("{} is not a folder, so it stays. Nothing was changed", root.string());
    }
    for (const auto& [source, target] : copies) {
        replace_file(source, target);
    }
    make_root(root);
    fmt::print("Mods go into {}\n", (root / "mods").string());
    if (for_windows) {
        fmt::print("Under Proton or Wine, start the game with WINEDLLOVERRIDES=\"{}=n,b\"\n", proxy);
    } else {
        fmt::print("Start the game with: uthunk launch -- COMMAND\n");
    }
}

void uninstall(const std::string& game) {
    const fs::path folder = find_game(game).folder;
    for (const std::string_view name : proxy_names) {
        remove_if_ours(proxy_file(folder, name));
    }
    remove_if_ours(child_named(folder, windows_library));
    remove_if_ours(child_named(folder, linux_library));
    fmt::print("uthunk's loader is not in {}\n", folder.string());
    if (const fs::path root = child_named(folder, loader::root_name); fs::is_directory(root)) {
        fmt::print("Your mods, settings and saves stay in {}\n", root.string());
    }
}

Paths roots_under(const fs::path& folder) {
    Paths roots{child_named(folder, loader::root_name)};
    for (const Game& game : games_under(folder)) {
        roots.push_back(child_named(game.folder, loader::root_name));
    }
    return roots;
}

int launch(const Words& command, const std::string& root) {
    if (os::is_windows) {
        fail("launch is for Linux games. After `uthunk install`, start a Windows game as usual");
    }
    if (!root.empty() && !fs::is_directory(root)) {
        fail("--root {}: there is no such folder", root);
    }
    const std::string prefix = fmt::format("{}=", loader::root_variable);
    Words environment = own_environment();
    std::erase_if(environment, [&](const std::string& variable) { return variable.starts_with(prefix); });
    environment.push_back(prefix + (root.empty() ? root_for(command[0]) : fs::canonical(root)).string());
    preload(environment, beside_this_program(own_library));
    return become(command, environment);
}

} // namespace uthunk::cli
