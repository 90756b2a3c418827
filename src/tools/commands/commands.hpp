#pragma once

// The commands that run inside the sandbox, beside a mod: `uthunk test`, `repl`, `stubs` and `check MOD`.
// Each is a Lua script.

#include <string_view>

namespace uthunk::tools {

// Throws if there is no such tool.
std::string_view script_of(std::string_view name);

} // namespace uthunk::tools
