#include "os/last_error.hpp"

#include <windows.h>

#include <cerrno>

namespace uthunk::os {

std::intptr_t errno_place() {
    return reinterpret_cast<std::intptr_t>(&errno);
}

std::uint32_t last_error() {
    return GetLastError();
}

void set_last_error(std::uint32_t code) {
    SetLastError(code);
}

} // namespace uthunk::os
