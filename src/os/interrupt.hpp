#pragma once

#include <cstdint>

namespace uthunk::os {

// A thread that another can stop at any instruction.
class InterruptibleThread {
public:
    // The calling thread, for the rest of the process's life.
    InterruptibleThread();

    // Runs `action` while that thread is stopped, so it must be fit for a signal handler. It may not run, if
    // the thread blocks signals. For one caller at a time.
    void interrupt(void (*action)()) const;

private:
    std::uintptr_t thread_;
};

} // namespace uthunk::os
