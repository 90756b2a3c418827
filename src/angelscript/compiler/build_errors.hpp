#pragma once

// From the compiler's messages to one error for each mistake.

#include "angelscript/compiler/program.hpp"

namespace uthunk::angelscript {

// Adds them to the program's faults. An error in a declaration keeps the compiler from the bodies, so such
// declarations are blanked in the code instead. Returns true then, and the code is to be built again.
bool record_build_errors(Program& program, const std::vector<Registry::Message>& messages);

} // namespace uthunk::angelscript
