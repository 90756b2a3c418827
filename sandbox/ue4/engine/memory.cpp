#include "common/engine/memory.hpp"

#include <cstring>

extern "C" void sandbox_msvc_free(void* block); // in msvc/idioms.cpp

namespace sandbox {

[[gnu::used]] FMalloc* GMalloc = nullptr;

[[gnu::noinline, gnu::cold, gnu::used]] void create_global_allocator() {
    GMalloc = create_binned_allocator();
    asm volatile("" : : : "memory"); // A game's creator does much more here, and reads the global again.
    if (!GMalloc->vptr[thread_safety_slot].is_thread_safe(GMalloc)) {
        fatal("the allocator needs a proxy that locks it");
    }
}

namespace {

FMalloc* allocator() {
    if (GMalloc == nullptr) {
        create_global_allocator();
    }
    return GMalloc;
}

} // namespace

void* FMemory::Malloc(std::size_t size, std::uint32_t alignment) {
    FMalloc* self = allocator();
    return self->vptr[malloc_slot].malloc(self, size, alignment);
}

void* FMemory::MallocZeroed(std::size_t size, std::uint32_t alignment) {
    return std::memset(Malloc(size, alignment), 0, size);
}

void* FMemory::Realloc(void* block, std::size_t size, std::uint32_t alignment) {
    FMalloc* self = allocator();
    return self->vptr[realloc_slot].realloc(self, block, size, alignment);
}

void FMemory::Free(void* block) {
    if constexpr (stock::build.has_msvc_idioms) {
        sandbox_msvc_free(block);
        return;
    }
    if (block == nullptr) {
        return;
    }
    FMalloc* self = allocator();
    self->vptr[free_slot].free(self, block);
}

} // namespace sandbox
