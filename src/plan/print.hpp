#pragma once

#include "plan/types.hpp"

namespace uthunk::plan {

// One line, such as "static native function int /Script/Engine.KismetStringLibrary:Len(string S)".
std::string signature(const Function& function);

// The signature, the route, and a table of the parameter block.
std::string to_string(const Function& function);

const char* direction_name(Direction direction);
const char* path_name(Path path);

} // namespace uthunk::plan
