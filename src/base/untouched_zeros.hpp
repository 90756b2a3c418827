#pragma once

#include <cstddef>
#include <cstdlib>
#include <new>

namespace uthunk::base {

// An allocator for a large vector of pointers that only grows, and of which little is used. It takes zeros
// from the system and does not write them again, so a page costs nothing until it is touched.
template <class T>
struct UntouchedZeros {
    using value_type = T;

    UntouchedZeros() = default;
    template <class Other>
    explicit UntouchedZeros(const UntouchedZeros<Other>& /*other*/) {}

    T* allocate(std::size_t count) {
        void* block = std::calloc(count, sizeof(T));
        return block != nullptr ? static_cast<T*>(block) : throw std::bad_alloc();
    }
    void deallocate(T* block, std::size_t /*count*/) { std::free(static_cast<void*>(block)); }
    void construct(T* /*place*/) {}
    void construct(T* place, T value) { *place = value; }

    bool operator==(const UntouchedZeros&) const = default;
};

} // namespace uthunk::base
