#pragma once

// Which back end runs a plan. This is the policy only: whoever changes it has the thunks swapped.

#include "plan/types.hpp"
#include "uthunk/mode.hpp"

#include <string_view>

namespace uthunk::plan {

// Goes up with each change, for whoever remembers a function's mode.
inline constinit std::uint32_t mode_version = 1;

Mode default_mode();
Mode mode_of(const Function& function);

// Also drops every function's own mode.
void set_default_mode(Mode mode);
void set_mode_of(const Function& function, Mode mode);

const char* mode_name(Mode mode);
// Throws for an unknown name.
Mode parse_mode(std::string_view name);

} // namespace uthunk::plan
