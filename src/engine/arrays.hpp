#pragma once

// A TArray's storage. Elements are moved as bytes, and it is the caller who constructs and destroys them.

#include "engine/engine.hpp"

namespace uthunk::engine {

// Adds zeroed elements and returns the first. Throws, and changes nothing, if memory is short.
std::byte* append_zeroed(void* array, std::size_t count, std::size_t element_size, std::uint32_t alignment);
void remove_element(void* array, std::int32_t index, std::size_t element_size);

// Leaves it empty. A string is such an array too.
inline void free_array(void* array) {
    release(load<TArray>(array).data);
    store(array, 0, TArray{});
}

} // namespace uthunk::engine
