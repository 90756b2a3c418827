#include "os/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

namespace uthunk::os {

std::filesystem::path program_file() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

std::filesystem::path own_module_file() {
    Dl_info module{};
    dladdr(reinterpret_cast<void*>(own_module_file), &module);
    return std::filesystem::canonical(module.dli_fname);
}

std::int64_t write_stamp(const std::filesystem::path& file) {
    std::error_code error;
    const auto time = std::filesystem::last_write_time(file, error);
    return error ? 0 : time.time_since_epoch().count();
}

std::vector<std::string> program_arguments(int count, char** words) {
    return {words, words + count};
}

std::optional<std::string> read_variable(const std::string& name) {
    const char* found = std::getenv(name.c_str());
    return found != nullptr ? std::optional<std::string>(found) : std::nullopt;
}

void remove_variable(const std::string& name) {
    unsetenv(name.c_str());
}

Stack own_stack() {
    pthread_attr_t attributes;
    void* lowest = nullptr;
    std::size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    return {reinterpret_cast<std::uintptr_t>(lowest), size};
}

void write_byte(Handle pipe, char byte) {
    [[maybe_unused]] const auto written = write(static_cast<int>(pipe), &byte, 1);
}

void set_inherited(Handle handle, bool inherited) {
    fcntl(static_cast<int>(handle), F_SETFD, inherited ? 0 : FD_CLOEXEC);
}

} // namespace uthunk::os
