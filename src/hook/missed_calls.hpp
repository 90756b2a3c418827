#pragma once

#include "engine/reflection.hpp"
#include "plan/types.hpp"

namespace uthunk::hooks {

// Says, once for each function, if the game can run its body without passing a hook.
void warn_of_missed_calls(const plan::Function& function);
// For the deferred hook of `owner`, if its path names that class. Once for each.
void warn_if_function_is_missing(const std::string& owner, const std::string& path, engine::Class type);

// For a tool that hooks every function only to call it itself.
void keep_quiet_about_missed_calls();

} // namespace uthunk::hooks
