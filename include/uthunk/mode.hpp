#pragma once

namespace uthunk {

/// Which back end marshals calls, hooks and properties. Both give the same results and errors.
enum class Mode {
    jit,     ///< Generated thunks
    generic, ///< The interpreter
};

} // namespace uthunk
