#pragma once

#include "engine/reflection.hpp"

#include <string>

namespace uthunk::inspection {

// The function's signature, its locals, and a line for each statement. It trusts no byte of the script, and
// its last line says so if it has had to stop. Game thread only.
std::string disassemble(engine::Function function);

} // namespace uthunk::inspection
