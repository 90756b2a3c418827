// What differs between Linux and Windows. No system header is included here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

struct gzFile_s;

namespace sandbox {

#ifdef _WIN32
constexpr bool is_windows = true;
#else
constexpr bool is_windows = false;
#endif

// A CRITICAL_SECTION or a recursive pthread mutex. It is never destroyed.
class CriticalSection {
public:
    CriticalSection();
    CriticalSection(const CriticalSection&) = delete;
    CriticalSection& operator=(const CriticalSection&) = delete;

    void lock();
    void unlock();

private:
    std::uint64_t storage_[5];
};

// An SRWLOCK or a pthread reader/writer lock. Zeroed bytes are an open one.
class ReadWriteLock {
public:
    void lock();
    void unlock();

private:
    std::uint64_t storage_[is_windows ? 1 : 7];
};

template <class Lock>
class ScopeLock {
public:
    explicit ScopeLock(Lock& lock) : lock_(lock) { lock_.lock(); }
    ScopeLock(const ScopeLock&) = delete;
    ScopeLock& operator=(const ScopeLock&) = delete;
    ~ScopeLock() { lock_.unlock(); }

private:
    Lock& lock_;
};

// Address space only, or null. A range must be committed before it is touched, and then starts as zeros.
void* reserve_memory(std::size_t size);
bool commit_memory(void* start, std::size_t size);

// In units of 100 ns since the start of 1970, in the local time zone.
std::int64_t local_time();
void sleep_for(int milliseconds);

// Such as "0x1a20" in the program, or "libToy-Core.so+0x1a20" in a library.
std::string place_in_module(const void* address);

// Waits for one byte or the end of file on a descriptor or HANDLE. Returns what went wrong, if anything.
std::string wait_for_byte(int descriptor);

// The path is UTF-8. Null with errno set on failure.
gzFile_s* open_gzip(const std::string& path);

// A row of exec functions, each of which calls sandbox_run_entry with its number as a fourth argument.
constexpr int exec_entry_count = 0x20000;
const void* exec_entry(int number);

} // namespace sandbox
