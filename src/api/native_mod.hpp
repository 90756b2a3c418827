#pragma once

#include "base/log.hpp"

#include <filesystem>
#include <functional>

namespace uthunk::api {

// Runs the library's entry point, and returns what unloads the mod. Throws if it is no mod, or fails to load.
//
// It is a copy that runs, so that the file can be built again meanwhile. The copy stays in memory for good:
// the engine may be running its code on any thread, and its objects still need their destructors.
std::function<void()> load_native_mod(const std::filesystem::path& file, std::string name,
                                      std::function<void(base::Level, std::string_view)> print);

// The mod whose library starts at that address, or empty. It allocates nothing.
std::string_view native_mod_at(std::uintptr_t module);

} // namespace uthunk::api
