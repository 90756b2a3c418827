#include "angelscript/explain.hpp"

#include "angelscript/reflected_types.hpp"
#include "engine/suggest.hpp"

#include <set>

namespace uthunk::angelscript {
namespace {

namespace fs = std::filesystem;

// Without the folders that a shipped game skips.
std::set<fs::path> neighbours_of(const fs::path& file) {
    fs::path root = fs::absolute(file).lexically_normal();
    while (root.filename() != "Script") {
        if (!root.has_relative_path()) {
            return {};
        }
        root = root.parent_path();
    }
    std::set<fs::path> files;
    for (fs::recursive_directory_iterator entry(root), end; entry != end; ++entry) {
        const fs::path name = entry->path().filename();
        if (name == "Editor" || name == "Examples" || name == "Dev") {
            entry.disable_recursion_pending();
        } else if (engine::lower_case(name.extension().string()) == ".as" && entry->is_regular_file() &&
                   !fs::equivalent(*entry, file)) {
            files.insert(entry->path());
        }
    }
    return files;
}

} // namespace

std::string explain(const fs::path& file, std::string (*read)(const fs::path&)) {
    std::vector<SourceFile> sources{{file.string(), read(file)}};
    for (const fs::path& other : neighbours_of(file)) {
        sources.push_back({other.string(), read(other)});
    }
    ReflectedTypes types;
    const Module module = preprocess(sources, types);
    return to_string(module, module.sections[0]);
}

} // namespace uthunk::angelscript
