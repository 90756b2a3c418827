#pragma once

// Keeps the small blocks that Lua's collector frees for Lua's next allocations. The collector frees thousands
// at once, and the C library's quick lists hold only a few of each size.

#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace uthunk::lua {

class SpareBlocks {
public:
    SpareBlocks() = default;
    SpareBlocks(const SpareBlocks&) = delete;
    SpareBlocks& operator=(const SpareBlocks&) = delete;

    ~SpareBlocks() {
        for (void* block : first_) {
            while (block != nullptr) {
                std::free(std::exchange(block, next_of(block)));
            }
        }
    }

    // As realloc, for a size that is not 0.
    void* resize(void* block, std::size_t old_size, std::size_t size) {
        if (block != nullptr || size > largest || first_[class_of(size)] == nullptr) {
            return block != nullptr && capacity_for(old_size) == capacity_for(size)
                       ? block
                       : std::realloc(block, capacity_for(size));
        }
        bytes_ -= capacity_for(size);
        return std::exchange(first_[class_of(size)], next_of(first_[class_of(size)]));
    }

    void release(void* block, std::size_t size) {
        if (block == nullptr || size > largest || bytes_ >= most_bytes) {
            return std::free(block);
        }
        bytes_ += capacity_for(size);
        std::memcpy(block, &first_[class_of(size)], sizeof(void*));
        first_[class_of(size)] = block;
    }

private:
#ifdef __SANITIZE_ADDRESS__
    static constexpr std::size_t largest = 0; // so that a use of a freed block shows
#else
    static constexpr std::size_t largest = 200;
#endif
    static constexpr std::size_t most_bytes = 1 << 20;

    // The sizes that the C library rounds to anyway.
    static constexpr std::size_t class_of(std::size_t size) { return (size + 7) / 16; }
    static constexpr std::size_t capacity_for(std::size_t size) {
        return size > largest ? size : 16 * class_of(size) + 8;
    }

    static void* next_of(const void* block) {
        void* next = nullptr;
        std::memcpy(&next, block, sizeof next);
        return next;
    }

    std::array<void*, largest / 16 + 2> first_{};
    std::size_t bytes_ = 0;
};

} // namespace uthunk::lua
