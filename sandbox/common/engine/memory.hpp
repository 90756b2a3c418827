#pragma once

#include "common/engine/abi.hpp"

namespace sandbox {

struct FMalloc;

union MallocSlot {
    void (*unused)() = unimplemented_virtual;
    void* (*malloc)(FMalloc*, std::size_t size, std::uint32_t alignment);
    void* (*realloc)(FMalloc*, void* block, std::size_t size, std::uint32_t alignment);
    void (*free)(FMalloc*, void* block);
    bool (*is_thread_safe)(FMalloc*);
};

constexpr int malloc_slot = abi_slot(stock::slot::malloc);
constexpr int realloc_slot = abi_slot(stock::slot::realloc);
constexpr int free_slot = abi_slot(stock::slot::free);
constexpr int thread_safety_slot = free_slot + (stock::major == 5 && stock::minor >= 5 ? 14 : 10);

struct FMalloc {
    const MallocSlot* vptr;
};

extern FMalloc* GMalloc; // Null until the first allocation.

struct FMemory {
    static void* Malloc(std::size_t size, std::uint32_t alignment = 0);
    static void* MallocZeroed(std::size_t size, std::uint32_t alignment = 0);
    static void* Realloc(void* block, std::size_t size, std::uint32_t alignment = 0);
    static void Free(void* block);
};

void create_global_allocator();
FMalloc* create_binned_allocator();
std::int64_t count_live_blocks();
std::size_t live_block_size(const void* block); // 0 unless a live block of GMalloc starts there.

} // namespace sandbox
