#pragma once

#include <string>

namespace uthunk::cli {

// Makes a mod with a test and editor settings in a folder that is new or empty.
void new_mod(const std::string& folder);

// The editor's types for uthunk's own API.
void write_api_types(const std::string& folder);

} // namespace uthunk::cli
