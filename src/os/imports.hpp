#pragma once

// Loading a library that imports functions which this one does not export.

#include <filesystem>
#include <span>
#include <string_view>

namespace uthunk::os {

struct Import {
    std::string_view name;
    void* address;
};

// Binds the library's imports of those names to those addresses, whatever else in the process has such names,
// and adds no such name to the process. The library stays loaded. Throws with the system's reason.
void* load_with_imports(const std::filesystem::path& file, std::span<const Import> imports);

} // namespace uthunk::os
