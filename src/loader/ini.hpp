#pragma once

#include "engine/discovery/overrides.hpp"
#include "jit/compiler/policy.hpp"

#include <filesystem>

namespace uthunk::loader {

// The loader's part of uthunk.ini.
struct Ini {
    engine::Overrides overrides;
    std::optional<int> timeout_seconds;
    bool profiles = false;
    bool names_thunks = false;
    bool has_control = true;
    std::optional<jit::compiler::Policy> compile;
    std::optional<double> time_limit;
    std::optional<double> load_limit;
    std::optional<std::size_t> memory_limit;
    // Names the first line that could not be read, which may be why discovery fails.
    std::string skipped_line;
};

std::int32_t parse_number(std::string_view key, std::string_view text);
double parse_seconds(std::string_view key, std::string_view text);
std::size_t parse_megabytes(std::string_view key, std::string_view text);

// A missing file is an empty one. Throws on a key or value that would otherwise be ignored.
Ini read_ini(const std::filesystem::path& file);

} // namespace uthunk::loader
