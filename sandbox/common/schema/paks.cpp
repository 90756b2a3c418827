#include "common/schema/paks.hpp"

#include "common/schema/dump.hpp"

#include <filesystem>
#include <set>

namespace sandbox {
namespace {

namespace fs = std::filesystem;

fs::path path_from_utf8(const std::string& text) {
    return std::u8string(text.begin(), text.end());
}

std::string path_as_utf8(const fs::path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

// Games are played on Windows, where letter case does not count.
fs::path folder_named(const fs::path& parent, std::string_view lower_name) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
        if (lower_case(path_as_utf8(entry.path().filename())) == lower_name && entry.is_directory(ignored)) {
            return entry.path();
        }
    }
    return {};
}

} // namespace

std::string project_of_program(const std::string& program) {
    std::error_code ignored;
    const fs::path binaries =
        fs::weakly_canonical(path_from_utf8(program), ignored).parent_path().parent_path();
    return lower_case(path_as_utf8(binaries.filename())) == "binaries" ? path_as_utf8(binaries.parent_path())
                                                                       : "";
}

std::string project_directory(const std::string& project) {
    std::error_code error;
    const fs::path folder = fs::canonical(path_from_utf8(project.empty() ? "." : project), error);
    if (!project.empty() && !fs::is_directory(folder, error)) {
        throw std::runtime_error("--project " + project + ": there is no such folder");
    }
    return path_as_utf8(folder / "");
}

void mount_paks(Schema& game, const std::string& project_directory, Version engine) {
    const fs::path folder = folder_named(folder_named(path_from_utf8(project_directory), "content"), "paks");
    std::error_code ignored;
    std::set<std::string> files;
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied, ignored)) {
        if (lower_case(path_as_utf8(entry.path().extension())) == ".pak" && entry.is_regular_file(ignored)) {
            files.insert(path_as_utf8(entry.path()));
        }
    }
    for (const std::string& file : files) {
        try {
            mount(game, read_pak(file), engine);
        } catch (const SchemaError& error) {
            game.warnings.push_back(file + " is not mounted: " + error.what());
        }
    }
}

} // namespace sandbox
