#pragma once

#include "engine/engine.hpp"
#include "os/thread.hpp"
#include "plan/types.hpp"

namespace uthunk::frames {

// A call that the generic path is running on the game thread: of a hooked function, or of a new one. Thunks
// keep no such record, since the machine's stack shows them. No Lua error may pass it.
class RunningCall {
public:
    // It records nothing without a function, or on another thread.
    RunningCall(const plan::Function* called, void* on_object, void* engine_frame)
        : function(os::thread_token() == engine::current().game_thread ? called : nullptr), self(on_object),
          frame(engine_frame), outer(function != nullptr ? innermost : nullptr) {
        if (function != nullptr) {
            innermost = this;
        }
    }
    RunningCall(const RunningCall&) = delete;
    RunningCall& operator=(const RunningCall&) = delete;
    ~RunningCall() {
        if (function != nullptr) {
            innermost = outer;
        }
    }

    static inline const RunningCall* innermost = nullptr;

    const plan::Function* const function;
    void* const self;
    void* const frame; // its own, or that of the bytecode that calls it
    const RunningCall* const outer;
    // Where it is on the machine's stack, which a sanitizer may have moved the record away from.
    const std::uintptr_t position = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
};

} // namespace uthunk::frames
