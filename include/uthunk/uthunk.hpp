#pragma once

#include "uthunk/addresses.hpp"
#include "uthunk/error.hpp"
#include "uthunk/hook.hpp"
#include "uthunk/mode.hpp"
#include "uthunk/object.hpp"
#include "uthunk/version.hpp"

namespace uthunk {

/// Finds the engine in this process and hooks its tick. Call it once, on the game thread, after the engine
/// has started; the rest of the API is for that thread too. If it throws, the game is untouched.
void attach(const Addresses& known = {});

/// Takes effect at once, for hooks and for every Lua state.
void set_mode(Mode mode);

} // namespace uthunk
