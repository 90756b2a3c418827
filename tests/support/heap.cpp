#include "support/heap.hpp"

#include <atomic>
#include <cstddef>

namespace {

std::atomic<std::uint64_t> allocations = 0;

} // namespace

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)

extern "C" void __sanitizer_malloc_hook(const volatile void*, std::size_t) {
    ++allocations;
}

#elif defined(_WIN32)

// The linker's --wrap sends the program's calls here.
extern "C" void* __real_malloc(std::size_t size);
extern "C" void* __real_realloc(void* block, std::size_t size);

extern "C" void* __wrap_malloc(std::size_t size) {
    ++allocations;
    return __real_malloc(size);
}

extern "C" void* __wrap_realloc(void* block, std::size_t size) {
    ++allocations;
    return __real_realloc(block, size);
}

#else

extern "C" void* __libc_malloc(std::size_t size);
extern "C" void* __libc_realloc(void* block, std::size_t size);

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library uses reserved names
extern "C" void* malloc(std::size_t size) noexcept {
    ++allocations;
    return __libc_malloc(size);
}

extern "C" void* realloc(void* block, std::size_t size) noexcept {
    ++allocations;
    return __libc_realloc(block, size);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#endif

std::uint64_t uthunk::test::heap_allocations() {
    return allocations;
}
