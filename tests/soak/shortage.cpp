// Preloaded into the soak's game, where it makes memory run out on request. Lua gets every block from
// realloc, and generated code is written with pwrite. shortages.lua calls the rest through the FFI.

#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace {

struct Shortage {
    int grants = 0;
    int refusals = 0;
    int refused = 0;

    bool refuses() {
        if (refusals == 0 || grants-- > 0) {
            return false;
        }
        --refusals;
        ++refused;
        errno = ENOMEM;
        return true;
    }
};

enum Resource { lua_heap, code };

// Other threads would make a run depend on more than its seed.
[[gnu::tls_model("initial-exec")]] thread_local std::array<Shortage, 2> shortages;

template <class Function>
Function* next_definition(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

} // namespace

extern "C" {

// After that many more requests, refuses that many. Returns how many it has refused so far.
int plan_shortage(int resource, int grants, int refusals) {
    Shortage& shortage = shortages[static_cast<std::size_t>(resource)];
    shortage = {grants, refusals, shortage.refused};
    return shortage.refused;
}

std::size_t heap_in_use() {
    if (const auto sanitizers = next_definition<std::size_t()>("__sanitizer_get_current_allocated_bytes")) {
        return sanitizers();
    }
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library uses reserved names
void* realloc(void* block, std::size_t size) noexcept {
    static const auto real = next_definition<void*(void*, std::size_t)>("realloc");
    return size != 0 && shortages[lua_heap].refuses() ? nullptr : real(block, size);
}

ssize_t pwrite(int file, const void* bytes, std::size_t size, off_t offset) {
    static const auto real = next_definition<ssize_t(int, const void*, std::size_t, off_t)>("pwrite");
    return shortages[code].refuses() ? -1 : real(file, bytes, size, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
}
