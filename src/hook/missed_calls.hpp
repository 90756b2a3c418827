#pragma once

#include "plan/types.hpp"

namespace uthunk::hooks {

// Says, once for each function, if the game can run its body without passing a hook.
void warn_of_missed_calls(const plan::Function& function);

// For a tool that hooks every function only to call it itself.
void keep_quiet_about_missed_calls();

} // namespace uthunk::hooks
