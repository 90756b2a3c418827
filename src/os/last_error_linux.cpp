#include "os/last_error.hpp"

#include "os/thread.hpp"

#include <cerrno>

namespace uthunk::os {

// The C library's thread-local data is static, so it lies at one distance from every thread's pointer.
std::intptr_t errno_place() {
    return static_cast<std::intptr_t>(reinterpret_cast<std::uintptr_t>(&errno) - thread_token());
}

} // namespace uthunk::os
