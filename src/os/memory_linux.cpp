#include "os/memory.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

extern "C" void __register_frame(const void* frames);
extern "C" void __deregister_frame(const void* frames);
// Fills in three addresses, of which the last is the function's.
extern "C" const void* _Unwind_Find_FDE(void* instruction, void* bases);

namespace uthunk::os {
namespace {

constexpr std::size_t arena_size = std::size_t{256} << 20; // address space only, until written

// For containers that forbid process_vm_readv: write() also reports a bad address instead of faulting.
bool read_through_pipe(std::uintptr_t address, std::byte* out, std::size_t size) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        return false;
    }
    std::size_t done = 0;
    while (done < size) {
        const std::size_t step = std::min(size - done, page_size);
        const auto expected = static_cast<long>(step);
        if (syscall(SYS_write, ends[1], address + done, step) != expected ||
            read(ends[0], out + done, step) != expected) {
            break;
        }
        done += step;
    }
    close(ends[0]);
    close(ends[1]);
    return done == size;
}

// A memory file, mapped only to execute and written through its descriptor.
struct Arena {
    int file = -1;
    std::byte* base = nullptr;
    std::size_t used = 0;
    bool is_anonymous = false; // then the file is the process's own memory
};
Arena arena;

// Maps a new file that holds what is written so far, in the arena's place if there is one.
bool map_arena() {
    // Past this limit, sizing the file would kill the process with SIGXFSZ.
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < arena_size) {
        return false;
    }
    const int file = memfd_create("uthunk-code", MFD_CLOEXEC);
    if (file < 0) {
        return false;
    }
    void* base = MAP_FAILED;
    if (ftruncate(file, arena_size) == 0 &&
        (arena.used == 0 || pwrite(file, arena.base, arena.used, 0) == static_cast<ssize_t>(arena.used))) {
        const int placement = arena.base != nullptr ? MAP_FIXED : 0;
        base = mmap(arena.base, arena_size, PROT_READ | PROT_EXEC, MAP_SHARED | placement, file, 0);
    }
    if (base == MAP_FAILED) {
        close(file);
        return false;
    }
    arena.file = file;
    arena.base = static_cast<std::byte*>(base);
    return true;
}

// A forked server must not write into its parent's code.
void unshare_arena() {
    close(arena.file);
    arena.file = arena.is_anonymous ? open("/proc/self/mem", O_RDWR | O_CLOEXEC) : -1;
    if (!arena.is_anonymous) {
        map_arena();
    }
}

} // namespace

bool try_read(std::uintptr_t address, void* out, std::size_t size) {
    const iovec local{out, size};
    const iovec remote{reinterpret_cast<void*>(address), size};
    const ssize_t copied = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
    if (copied < 0 && (errno == EPERM || errno == ENOSYS)) {
        return read_through_pipe(address, static_cast<std::byte*>(out), size);
    }
    return copied == static_cast<ssize_t>(size);
}

std::span<const std::byte> code_arena() {
    static const bool mapped = map_arena() && pthread_atfork(nullptr, nullptr, unshare_arena) == 0;
    return {arena.base, mapped ? arena_size : 0};
}

bool make_code_arena_anonymous() {
    const int memory =
        code_arena().empty() || arena.used != 0 ? -1 : open("/proc/self/mem", O_RDWR | O_CLOEXEC);
    if (memory < 0) {
        return false;
    }
    // The system may forbid writing through that file to what is not writable.
    constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void* mapped = mmap(nullptr, arena_size, PROT_READ | PROT_EXEC, anonymous, -1, 0);
    const bool works = mapped != MAP_FAILED && pwrite(memory, "", 1, reinterpret_cast<off_t>(mapped)) == 1;
    munmap(mapped, arena_size);
    if (!works ||
        mmap(arena.base, arena_size, PROT_READ | PROT_EXEC, anonymous | MAP_FIXED, -1, 0) == MAP_FAILED) {
        close(memory);
        return false;
    }
    close(std::exchange(arena.file, memory));
    arena.is_anonymous = true;
    return true;
}

bool write_code(const std::byte* where, std::span<const std::byte> code) {
    const off_t offset = where - arena.base;
    const off_t position = arena.is_anonymous ? reinterpret_cast<off_t>(where) : offset;
    if (pwrite(arena.file, code.data(), code.size(), position) != static_cast<ssize_t>(code.size())) {
        return false;
    }
    arena.used = std::max(arena.used, static_cast<std::size_t>(offset) + code.size());
    return true;
}

std::uintptr_t function_start(std::uintptr_t instruction) {
    std::array<std::uintptr_t, 3> bases{};
    return _Unwind_Find_FDE(reinterpret_cast<void*>(instruction), bases.data()) != nullptr ? bases[2] : 0;
}

void register_unwind_data(const std::byte* frames) {
    __register_frame(frames);
}

void unregister_unwind_data(const std::byte* frames) {
    __deregister_frame(frames);
}

} // namespace uthunk::os
