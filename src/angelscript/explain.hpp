#pragma once

#include <filesystem>
#include <string>

namespace uthunk::angelscript {

// What `uthunk explain` prints. A file below a folder named Script may use the types of the others there.
std::string explain(const std::filesystem::path& file, std::string (*read)(const std::filesystem::path&));

} // namespace uthunk::angelscript
