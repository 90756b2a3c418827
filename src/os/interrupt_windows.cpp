#include "os/interrupt.hpp"
#include "os/windows.hpp"

namespace uthunk::os {

InterruptibleThread::InterruptibleThread()
    : thread_(reinterpret_cast<std::uintptr_t>(
          OpenThread(THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT, FALSE, GetCurrentThreadId()))) {}

void InterruptibleThread::interrupt(void (*action)()) const {
    auto* thread = reinterpret_cast<HANDLE>(thread_);
    if (SuspendThread(thread) == static_cast<DWORD>(-1)) {
        return;
    }
    // Suspending only asks. Reading the context waits until it has happened.
    CONTEXT context{};
    context.ContextFlags = CONTEXT_CONTROL;
    if (GetThreadContext(thread, &context) != 0) {
        action();
    }
    ResumeThread(thread);
}

} // namespace uthunk::os
