#include "mods/services/script_files.hpp"

#include "base/letter_case.hpp"
#include "base/text_file.hpp"
#include "engine/names.hpp"
#include "mods/services/files.hpp"
#include "os/system.hpp"

#include <algorithm>

namespace uthunk::mods {
namespace {

namespace fs = std::filesystem;

bool is_named(const fs::path& path, std::string_view name) {
    return base::equal_ignoring_case(os::to_utf8(path.filename()), name);
}

bool is_skipped(const fs::path& folder) {
    return is_named(folder, "Editor") || is_named(folder, "Examples") || is_named(folder, "Dev");
}

} // namespace

std::vector<fs::path> script_files(const fs::path& mod_folder) {
    std::vector<fs::path> files;
    std::vector<fs::path> folders{child_of(mod_folder, "Script")};
    // A link may lead back to a folder that is already listed.
    std::vector<fs::path> visited;
    while (!folders.empty()) {
        const fs::path folder = std::move(folders.back());
        folders.pop_back();
        std::error_code ignored;
        const fs::path real = fs::canonical(folder, ignored);
        if (!real.empty() && std::ranges::find(visited, real) != visited.end()) {
            continue;
        }
        visited.push_back(real);
        for (const fs::directory_entry& entry : entries_of(folder)) {
            if (is_hidden(entry)) {
                continue;
            }
            if (!entry.is_directory(ignored)) {
                if (is_named(entry.path().extension(), ".as")) {
                    files.push_back(entry);
                }
            } else if (!is_skipped(entry)) {
                folders.push_back(entry);
            }
        }
    }
    std::ranges::sort(files);
    return files;
}

std::vector<std::string> gameplay_tags_of(const fs::path& mod_folder) {
    const fs::path config = child_of(mod_folder, "Config");
    std::vector<fs::path> files{child_of(config, "DefaultGameplayTags.ini")};
    for (const fs::directory_entry& entry : entries_of(child_of(config, "Tags"))) {
        files.push_back(entry);
    }
    constexpr std::string_view start = "gameplaytaglist=(tag=\"";
    std::vector<std::string> tags;
    for (const fs::path& file : files) {
        std::error_code ignored;
        const std::string text = is_named(file.extension(), ".ini") && fs::is_regular_file(file, ignored)
                                     ? base::read_text(file)
                                     : "";
        const std::string lowered = base::lower_case(text);
        for (std::size_t at = lowered.find(start); at != std::string::npos;
             at = lowered.find(start, at + 1)) {
            const std::size_t name = at + start.size();
            if (const char first = text[text.find_last_of("\r\n", at) + 1]; first != ';' && first != '-') {
                tags.push_back(text.substr(name, text.find('"', name) - name));
            }
        }
    }
    return tags;
}

std::vector<fs::path> neighbours_of(const fs::path& file) {
    fs::path root = fs::absolute(file).lexically_normal();
    while (!is_named(root, "Script")) {
        if (!root.has_relative_path()) {
            return {};
        }
        root = root.parent_path();
    }
    std::vector<fs::path> files = script_files(root.parent_path());
    std::erase_if(files, [&](const fs::path& other) { return fs::equivalent(other, file); });
    return files;
}

} // namespace uthunk::mods
