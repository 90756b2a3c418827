// UE3's GMalloc, whose sizes have 32 bits, in front of the allocator that all profiles share.
#include "common/engine/memory.hpp"

#include <cstring>

namespace sandbox {

FMalloc* GMalloc = nullptr;

namespace {

union NarrowSlot {
    void (*unused)() = unimplemented_virtual;
    std::uint32_t (*quantize_size)(FMalloc*, std::uint32_t size, std::uint32_t alignment);
    void* (*malloc)(FMalloc*, std::uint32_t size, std::uint32_t alignment);
    void* (*realloc)(FMalloc*, void* block, std::uint32_t size, std::uint32_t alignment);
    void (*free)(FMalloc*, void* block);
};

// Some games declare it before Malloc, and ask it how much room to give an array that grows.
constexpr int quantize_slot = abi_slot(1);
constexpr bool has_quantize_size = malloc_slot != quantize_slot;

FMalloc* bins;

std::uint32_t quantize_size(FMalloc* /*self*/, std::uint32_t size, std::uint32_t /*alignment*/) {
    return size;
}

void* narrow_malloc(FMalloc* /*self*/, std::uint32_t size, std::uint32_t alignment) {
    return bins->vptr[malloc_slot].malloc(bins, size, alignment);
}

void* narrow_realloc(FMalloc* /*self*/, void* block, std::uint32_t size, std::uint32_t alignment) {
    return bins->vptr[realloc_slot].realloc(bins, block, size, alignment);
}

void narrow_free(FMalloc* /*self*/, void* block) {
    bins->vptr[free_slot].free(bins, block);
}

constexpr auto narrow_vtable = [] {
    VTable<NarrowSlot, free_slot + 12> table;
    if (has_quantize_size) {
        table[quantize_slot] = {.quantize_size = quantize_size};
    }
    table[malloc_slot] = {.malloc = narrow_malloc};
    table[realloc_slot] = {.realloc = narrow_realloc};
    table[free_slot] = {.free = narrow_free};
    return table;
}();

[[gnu::noinline, gnu::cold]] void create_global_allocator() {
    bins = create_binned_allocator();
    GMalloc = new FMalloc{reinterpret_cast<const MallocSlot*>(narrow_vtable.slots)};
}

const NarrowSlot* allocator_slots() {
    if (GMalloc == nullptr) {
        create_global_allocator();
    }
    return reinterpret_cast<const NarrowSlot*>(GMalloc->vptr);
}

std::uint32_t narrowed(std::size_t size) {
    if (size > UINT32_MAX) {
        fatal("cannot allocate more than 4 GiB");
    }
    return static_cast<std::uint32_t>(size);
}

} // namespace

void* FMemory::Malloc(std::size_t size, std::uint32_t alignment) {
    const NarrowSlot* slots = allocator_slots();
    return slots[malloc_slot].malloc(GMalloc, narrowed(size), alignment != 0 ? alignment : 8);
}

void* FMemory::MallocZeroed(std::size_t size, std::uint32_t alignment) {
    return std::memset(Malloc(size, alignment), 0, size);
}

void* FMemory::Realloc(void* block, std::size_t size, std::uint32_t alignment) {
    const NarrowSlot* slots = allocator_slots();
    if constexpr (has_quantize_size) {
        size = slots[quantize_slot].quantize_size(GMalloc, narrowed(size), alignment);
    }
    return slots[realloc_slot].realloc(GMalloc, block, narrowed(size), alignment != 0 ? alignment : 8);
}

void FMemory::Free(void* block) {
    const NarrowSlot* slots = allocator_slots();
    slots[free_slot].free(GMalloc, block);
}

} // namespace sandbox
