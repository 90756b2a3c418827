#pragma once

// The files that are shipped beside the command, and whole files as text.

#include "base/letter_case.hpp"
#include "base/log.hpp"
#include "os/system.hpp"

#include <fstream>
#include <sstream>

namespace uthunk::cli {

inline constexpr const char* linux_library = "libuthunk.so";
inline constexpr const char* windows_library = "uthunk.dll";
inline constexpr const char* own_library = os::is_windows ? windows_library : linux_library;

inline std::filesystem::path beside_this_program(const std::string& name) {
    std::filesystem::path file = os::program_file().replace_filename(name);
    if (!std::filesystem::exists(file)) {
        fail("{} is missing", file.string());
    }
    return file;
}

inline std::string sibling_program(const std::string& name) {
    return beside_this_program(name + (os::is_windows ? ".exe" : "")).string();
}

inline std::string lower_name(const std::filesystem::path& path) {
    return base::lower_case(os::to_utf8(path.filename()));
}

// Empty if it cannot be read.
inline std::string read_file(const std::filesystem::path& file) {
    std::ostringstream bytes;
    bytes << std::ifstream(file, std::ios::binary).rdbuf();
    return std::move(bytes).str();
}

inline void write_file(const std::filesystem::path& file, std::string_view text) {
    if (!(std::ofstream(file, std::ios::binary) << text << std::flush)) {
        fail("could not write {}", file.string());
    }
}

} // namespace uthunk::cli
