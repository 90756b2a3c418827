#include "support/system.hpp"

#include <execinfo.h>

#include <fstream>

namespace uthunk::test {

std::vector<void*> stack_trace() {
    std::vector<void*> frames(256);
    frames.resize(static_cast<std::size_t>(backtrace(frames.data(), static_cast<int>(frames.size()))));
    return frames;
}

bool is_read_only_code(const void* address) {
    const auto number = reinterpret_cast<std::uintptr_t>(address);
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        if (number < std::stoull(line.substr(line.find('-') + 1), nullptr, 16)) {
            return line.find(" r-x") != std::string::npos;
        }
    }
    return false;
}

std::vector<std::string> writable_code() {
    std::vector<std::string> found;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        const bool is_ours = line.find("uthunk-code") != std::string::npos;
        if (line.find(" rwx") != std::string::npos || (is_ours && line.find(" r-xs") == std::string::npos)) {
            found.push_back(line);
        }
    }
    return found;
}

} // namespace uthunk::test
