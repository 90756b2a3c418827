#include "os/last_error.hpp"

#include <cerrno>

namespace uthunk::os {

std::intptr_t errno_place() {
    return reinterpret_cast<std::intptr_t>(&errno);
}

} // namespace uthunk::os
