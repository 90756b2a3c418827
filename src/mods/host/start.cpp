#include "mods/host/start.hpp"

#include "base/text_file.hpp"
#include "mods/host/journal.hpp"
#include "mods/services/files.hpp"
#include "mods/services/mod_libraries.hpp"
#include "mods/services/script_files.hpp"

#include <algorithm>

namespace uthunk::mods {
namespace {

namespace fs = std::filesystem;

bool has_child(const fs::path& folder, const char* name) {
    std::error_code ignored;
    return fs::exists(child_of(folder, name), ignored);
}

// Where a UE4SS mod has it, unless the folder has one itself.
fs::path main_script(const fs::path& folder) {
    return child_of(has_child(folder, "main.lua") ? folder : child_of(folder, "Scripts"), "main.lua");
}

bool is_mod(const fs::path& folder) {
    std::error_code ignored;
    return fs::exists(main_script(folder), ignored) || has_child(folder, library_name) ||
           !script_files(folder).empty();
}

bool is_mods_folder(const fs::path& folder) {
    return folder == child_of(folder.parent_path(), "mods");
}

} // namespace

void start_root(const fs::path& root, const fs::path& program_folder, const Options& options) {
    open_journal(child_of(root, "logs"));
    start_manager(fs::absolute(root), program_folder, {}, options);
}

void start_paths(std::span<const fs::path> paths, const Options& options) {
    if (std::error_code ignored;
        paths.size() == 1 && fs::is_directory(paths[0], ignored) && !is_mod(paths[0])) {
        if (const fs::path folder = fs::canonical(paths[0]);
            has_child(folder, "mods") || is_mods_folder(folder)) {
            start_root(has_child(folder, "mods") ? folder : folder.parent_path(), {}, options);
            return;
        }
    }
    fs::path root;
    std::vector<Source> sources;
    for (const fs::path& path : paths) {
        if (std::error_code ignored; !fs::is_directory(path, ignored)) {
            const auto found =
                std::ranges::find_if(sources, [](const Source& source) { return !source.scripts.empty(); });
            Source& loose = found != sources.end()
                                ? *found
                                : sources.emplace_back(Source{fs::absolute(path).parent_path(), {}});
            loose.scripts.emplace_back(path, base::read_source(path));
        } else if (is_mod(path)) {
            if (fs::exists(main_script(path))) {
                base::read_source(main_script(path));
            }
            const fs::path parent =
                sources.emplace_back(Source{fs::canonical(path), {}}).folder.parent_path();
            // A mod in its place keeps its settings, saves and libraries.
            root = root.empty() && is_mods_folder(parent) ? parent.parent_path() : root;
        } else {
            fail("{}: a mod's folder needs a main.lua, or .as files in Script", path.string());
        }
    }
    if (!sources.empty() || !options.tool.script.empty() || !options.control_folders.empty()) {
        start_manager(root, {}, sources, options);
    }
}

} // namespace uthunk::mods
