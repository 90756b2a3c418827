#pragma once

#include "angelscript/compiler/program.hpp"

namespace uthunk::angelscript {

// Sets Program::compiled. Returns whether the host's cache had it. Throws the compiler's errors.
bool load_or_build(Program& program);

// The errors, with the notes that follow them.
std::string error_text(const std::vector<Registry::Message>& messages);

} // namespace uthunk::angelscript
