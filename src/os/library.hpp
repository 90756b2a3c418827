#pragma once

#include <string>

namespace uthunk::os {

// Takes a path as given, and completes a bare name with the system's prefix and suffix. `global` also makes
// its symbols part of the default namespace. Throws with the system's reason.
void* load_library(const std::string& name, bool global);
void unload_library(void* library);

// A null `library` is the process's default namespace. Throws with the system's reason.
void* find_symbol(void* library, const std::string& name);

} // namespace uthunk::os
