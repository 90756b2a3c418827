#ifndef _WIN32
#include "common/system/system.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <dlfcn.h>
#include <new>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

namespace sandbox {

static_assert(sizeof(CriticalSection) == sizeof(pthread_mutex_t));
static_assert(sizeof(ReadWriteLock) == sizeof(pthread_rwlock_t));

CriticalSection::CriticalSection() {
    new (storage_) pthread_mutex_t PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

void CriticalSection::lock() {
    pthread_mutex_lock(reinterpret_cast<pthread_mutex_t*>(storage_));
}

void CriticalSection::unlock() {
    pthread_mutex_unlock(reinterpret_cast<pthread_mutex_t*>(storage_));
}

void ReadWriteLock::lock() {
    pthread_rwlock_wrlock(reinterpret_cast<pthread_rwlock_t*>(storage_));
}

void ReadWriteLock::unlock() {
    pthread_rwlock_unlock(reinterpret_cast<pthread_rwlock_t*>(storage_));
}

void* reserve_memory(std::size_t size) {
    void* region =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return region != MAP_FAILED ? region : nullptr;
}

// A page is committed when it is first touched.
bool commit_memory(void* /*start*/, std::size_t /*size*/) {
    return true;
}

std::int64_t local_time() {
    timespec time{};
    clock_gettime(CLOCK_REALTIME, &time);
    std::tm local{};
    localtime_r(&time.tv_sec, &local);
    return (time.tv_sec + local.tm_gmtoff) * 10'000'000 + time.tv_nsec / 100;
}

void sleep_for(int milliseconds) {
    timespec left{milliseconds / 1000, milliseconds % 1000 * 1'000'000L};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

std::string place_in_module(const void* address) {
    Dl_info module{};
    Dl_info program{};
    dladdr(address, &module);
    dladdr(reinterpret_cast<const void*>(getauxval(AT_PHDR)), &program);
    const std::string_view path = module.dli_fname;
    char offset[24];
    std::snprintf(offset, sizeof offset, "0x%tx",
                  static_cast<const char*>(address) - static_cast<const char*>(module.dli_fbase));
    return (module.dli_fbase != program.dli_fbase ? std::string(path.substr(path.rfind('/') + 1)) + '+'
                                                  : "") +
           offset;
}

std::string wait_for_byte(int descriptor) {
    char byte = 0;
    while (read(descriptor, &byte, 1) < 0) {
        if (errno != EINTR) {
            return std::strerror(errno);
        }
    }
    return {};
}

gzFile_s* open_gzip(const std::string& path) {
    return gzopen(path.c_str(), "rb");
}

} // namespace sandbox
#endif
