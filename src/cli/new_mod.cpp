#include "cli/new_mod.hpp"

#include "cli/files.hpp"

#include <api_types.hpp>
#include <template_scripts.hpp>

namespace uthunk::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view editor_settings = R"({
  "runtime.version": "Lua 5.4",
  "workspace.library": ["types"]
}
)";

std::string lua_string(std::string_view text) {
    std::string literal = "\"";
    for (const char letter : text) {
        const bool is_special = static_cast<unsigned char>(letter) < ' ' || letter == '"' || letter == '\\';
        literal += is_special ? fmt::format("\\{:03}", int{letter}) : std::string(1, letter);
    }
    return literal + '"';
}

} // namespace

void new_mod(const std::string& folder) {
    const fs::path root = fs::weakly_canonical(fs::absolute(os::to_path(folder)) / "").parent_path();
    if (fs::exists(root) && (!fs::is_directory(root) || !fs::is_empty(root))) {
        fail("{} exists already, and is not an empty folder", folder);
    }
    fs::create_directories(root / "tests");
    for (const auto& [stem, text] : template_scripts) {
        constexpr std::string_view placeholder = "\"NAME\"";
        std::string script(text);
        if (const std::size_t at = script.find(placeholder); at != std::string::npos) {
            script.replace(at, placeholder.size(), lua_string(root.filename().string()));
        }
        write_file((stem.ends_with("_test") ? root / "tests" : root) / fmt::format("{}.lua", stem), script);
    }
    write_file(root / ".luarc.json", editor_settings);
    write_api_types((root / "types").string());
    fmt::print("Made {}. `uthunk test` and `uthunk run` take that folder.\n", folder);
}

void write_api_types(const std::string& folder) {
    fs::create_directories(os::to_path(folder));
    for (const auto& [stem, text] : api_types) {
        write_file(os::to_path(folder) / fmt::format("uthunk_{}.lua", stem), text);
    }
}

} // namespace uthunk::cli
