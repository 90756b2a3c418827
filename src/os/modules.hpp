#pragma once

// The program and the libraries that it has loaded.

#include "os/memory.hpp"

#include <string>

namespace uthunk::os {

struct Module {
    std::string name;              // of its file, without the folder
    std::vector<Segment> segments; // in the order of their addresses
};

struct ModuleName {
    std::string name;
    std::uintptr_t handle = 0;
};

// The program comes first.
std::vector<ModuleName> module_names();
// Empty if it has been unloaded.
std::vector<Segment> segments_of(std::uintptr_t handle);

// The function that a slot of a module's table of imports will hold once it has been called, where the system
// binds it only then. Else 0.
std::uintptr_t lazily_bound_import(std::uintptr_t slot);

} // namespace uthunk::os
