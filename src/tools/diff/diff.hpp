#pragma once

// `uthunk diff`: what changed between two dumps.

#include <filesystem>

namespace uthunk::diff {

// Prints a line for each change and then their counts. Returns whether there are any.
// Throws if a file is no dump.
bool print_changes(const std::filesystem::path& old_dump, const std::filesystem::path& new_dump,
                   bool with_offsets);

} // namespace uthunk::diff
