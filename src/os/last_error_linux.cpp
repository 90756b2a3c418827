#include "os/last_error.hpp"

#include "os/thread.hpp"

#include <cerrno>

namespace uthunk::os {

// The C library's thread-local data is static, so it lies at one distance from every thread's pointer.
std::intptr_t errno_place() {
    return static_cast<std::intptr_t>(reinterpret_cast<std::uintptr_t>(&errno) - thread_token());
}

std::uint32_t last_error() {
    return 0;
}

void set_last_error(std::uint32_t) {}

} // namespace uthunk::os
