#pragma once

// Arrays, sets, maps and optionals, with their elements constructed and destroyed.

#include "engine/sets.hpp"
#include "plan/types.hpp"

namespace uthunk::plan {

// Of an array or a fixed array.
struct Elements {
    std::byte* first;
    std::size_t count;
    std::size_t size;

    std::byte* operator[](std::size_t index) const { return first + index * size; }
};

Elements elements_of(const Type& array, const std::byte* value);
// Appends zero values, and returns the first.
std::byte* append(const Type& array, std::byte* value, std::size_t count);

inline engine::Set set_of(const Type& set, const std::byte* value) {
    return {value, set.set_layout, engine::Property(set.element->property)};
}

// Moves `key`, which the set lacks, into a new element, and leaves a zero value there. A map's value is zero.
std::int32_t insert(const Type& set, std::byte* value, std::byte* key);
void erase(const Type& set, std::byte* value, std::int32_t slot);

inline bool is_set(const Type& optional, const std::byte* value) {
    return value[optional.element->size] != std::byte{0};
}

// An optional that becomes set holds the zero value.
void mark_set(const Type& optional, std::byte* value, bool set);

// Empties an array, set or map. Unlike reset(), it is safe on one element of a fixed array.
void clear(const Type& container, std::byte* value);

} // namespace uthunk::plan
