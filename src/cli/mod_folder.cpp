#include "cli/mod_folder.hpp"

#include "cli/files.hpp"
#include "cli/zip.hpp"

#include <algorithm>
#include <chrono>

namespace uthunk::cli {
namespace {

namespace fs = std::filesystem;

bool has_code(const fs::path& folder) {
    std::error_code ignored;
    return std::ranges::any_of(
        fs::directory_iterator(folder, ignored), [&](const fs::directory_entry& entry) {
            const std::string name = lower_name(entry);
            if (name != "script" && name != "scripts") {
                return name == "main.lua" || name == "main.dll" || name == "main.so";
            }
            return std::ranges::any_of(fs::recursive_directory_iterator(entry, ignored),
                                       [&](const fs::path& file) {
                                           return name == "script" ? lower_name(file).ends_with(".as")
                                                                   : lower_name(file) == "main.lua";
                                       });
        });
}

// What only the mod's author needs, and what editors and systems leave behind.
bool is_left_out(const fs::directory_entry& entry, int depth) {
    const std::string name = lower_name(entry);
    if (name.starts_with('.') || name.ends_with('~') || name == "thumbs.db" || name == "desktop.ini") {
        return true;
    }
    if (depth == 0 && entry.is_directory()) {
        return name == "tests" || (name == "types" && fs::exists(entry.path() / "uthunk_ue.lua"));
    }
    return depth == 0 && (name.ends_with(".zip") || name.ends_with(".jmap") || name.ends_with(".jmap.gz") ||
                          name == "uthunk-trace.json" || name == "uthunk-control.txt");
}

std::vector<fs::path> files_to_pack(const fs::path& mod, const fs::path& archive) {
    std::vector<fs::path> files;
    for (fs::recursive_directory_iterator entry(mod, fs::directory_options::follow_directory_symlink), end;
         entry != end; ++entry) {
        std::error_code ignored;
        if (is_left_out(*entry, entry.depth())) {
            entry.disable_recursion_pending();
        } else if (entry->is_symlink() && entry->is_directory() &&
                   !os::to_utf8(
                        fs::canonical(entry->path().parent_path()).lexically_relative(fs::canonical(*entry)))
                        .starts_with("..")) {
            fail("{} is a link to a folder that holds it", os::to_utf8(*entry));
        } else if (!entry->is_directory() && !entry->is_regular_file()) {
            fail("{} is no file, or a link to one that is missing", os::to_utf8(*entry));
        } else if (entry->is_regular_file() && !fs::equivalent(*entry, archive, ignored)) {
            files.push_back(*entry);
        }
    }
    std::ranges::sort(files);
    return files;
}

} // namespace

Words mod_around(const std::string& folder) {
    const fs::path own = fs::canonical(os::to_path(folder));
    for (const fs::path& candidate : {own, own.parent_path()}) {
        if (has_code(candidate)) {
            return {os::to_utf8(candidate)};
        }
    }
    return {};
}

void pack_mod(const std::string& folder, const std::string& archive) {
    if (!has_code(os::to_path(folder))) {
        fail("{}: a mod's folder needs a main.lua, or .as files in Script", folder);
    }
    const fs::path mod = fs::canonical(os::to_path(folder));
    const fs::path output = archive.empty() ? mod.filename().concat(".zip") : os::to_path(archive);
    Zip zip;
    std::string listing;
    for (const fs::path& file : files_to_pack(mod, output)) {
        const std::string name = os::to_utf8(mod.filename() / file.lexically_relative(mod));
        const std::uintmax_t size = fs::file_size(file);
        const std::string bytes = size <= Zip::max_size ? read_file(file) : "";
        if (bytes.size() != size) {
            fail("could not read {}, or it has over 2 GB", os::to_utf8(file));
        }
        const auto written = std::chrono::file_clock::to_sys(fs::last_write_time(file));
        zip.add(name, bytes, std::chrono::floor<std::chrono::seconds>(written).time_since_epoch().count());
        listing += name + '\n';
    }
    write_file(output, zip.finish());
    fmt::print("{}Wrote {}\n", listing, os::to_utf8(output));
}

} // namespace uthunk::cli
