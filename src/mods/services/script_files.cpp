#include "mods/services/script_files.hpp"

#include "base/letter_case.hpp"
#include "base/text_file.hpp"
#include "engine/names.hpp"
#include "mods/services/files.hpp"
#include "os/system.hpp"

#include <algorithm>
#include <cstdlib>

namespace uthunk::mods {
namespace {

namespace fs = std::filesystem;

bool is_named(const fs::path& path, std::string_view name) {
    return base::equal_ignoring_case(os::to_utf8(path.filename()), name);
}

bool is_skipped(const fs::path& folder) {
    return is_named(folder, "Editor") || is_named(folder, "Examples") || is_named(folder, "Dev");
}

// The "(...)" of each line of an .ini file that adds to the list `key`, which is in lower case.
std::vector<std::string> rows_of(const fs::path& file, const std::string& key) {
    std::error_code ignored;
    const std::string text =
        is_named(file.extension(), ".ini") && fs::is_regular_file(file, ignored) ? base::read_text(file) : "";
    const std::string lowered = base::lower_case(text);
    const std::string start = key + "=(";
    std::vector<std::string> rows;
    for (std::size_t at = lowered.find(start); at != std::string::npos; at = lowered.find(start, at)) {
        const std::size_t row = at + key.size() + 1;
        const char first = text[text.find_last_of("\r\n", at) + 1];
        at = std::min(text.find_first_of("\r\n", row), text.size());
        if (first != ';' && first != '-') {
            rows.push_back(text.substr(row, at - row));
        }
    }
    return rows;
}

// Without its quotes, and empty if the row lacks it. `name` is in lower case.
std::string field_in(const std::string& row, const std::string& name) {
    const std::size_t found = base::lower_case("," + row.substr(1)).find("," + name + "=");
    if (found == std::string::npos) {
        return "";
    }
    const std::size_t value = found + name.size() + 2;
    return row[value] == '"' ? row.substr(value + 1, row.find('"', value + 1) - value - 1)
                             : row.substr(value, row.find_first_of(",)", value) - value);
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
    std::vector<std::string> tags;
    for (const fs::path& file : files) {
        for (const std::string& row : rows_of(file, "gameplaytaglist")) {
            tags.push_back(field_in(row, "tag"));
        }
    }
    return tags;
}

angelscript::Channels channels_of(const fs::path& mod_folder) {
    constexpr std::string_view prefix = "ecc_gametracechannel";
    angelscript::Channels channels;
    for (const std::string& row :
         rows_of(child_of(child_of(mod_folder, "Config"), "DefaultEngine.ini"), "defaultchannelresponses")) {
        const std::string channel = base::lower_case(field_in(row, "channel"));
        std::string name = field_in(row, "name");
        if (channel.starts_with(prefix) && !name.empty()) {
            channels[std::strtoll(channel.c_str() + prefix.size(), nullptr, 10)] = {
                std::move(name), base::equal_ignoring_case(field_in(row, "btracetype"), "true")};
        }
    }
    return channels;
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
