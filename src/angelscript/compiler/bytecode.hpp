#pragma once

#include "angelscript/compiler/program.hpp"

namespace uthunk::angelscript {

// Sets Program::compiled. Returns whether the host's cache had it. The compiler's errors go to its faults.
bool load_or_build(Program& program);

} // namespace uthunk::angelscript
