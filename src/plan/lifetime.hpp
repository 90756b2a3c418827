#pragma once

// Making, writing, resetting and destroying values of any kind. Safe on any thread.

#include "plan/types.hpp"

namespace uthunk::plan {

// Gives zeroed memory its type's zero value: a struct is constructed, and then its fields are cleared.
void initialize(const Type& type, std::byte* value);
// Leaves memory that owns nothing.
void destroy(const Type& type, std::byte* value);
// Gives an initialised value its type's zero value.
void reset(const Type& type, std::byte* value);
// Onto an initialised value. Of a struct that no loaded property has, only the reflected fields can be
// copied.
void copy(const Type& type, std::byte* to, const std::byte* from);

// The parameters and the result.
void initialize_params(const Function& function, std::byte* block);
void destroy_params(const Function& function, std::byte* block);
void initialize_locals(const Function& function, std::byte* block);
void destroy_locals(const Function& function, std::byte* block);

// A zeroed, aligned block in the calling C++ function's stack frame.
#define UTHUNK_STACK_BLOCK(size, alignment)                                                                  \
    ::uthunk::plan::zeroed_block(__builtin_alloca((size) + (alignment)), (size), (alignment))

// Uninitialised.
// NOLINTBEGIN(bugprone-macro-parentheses): Element is a type
#define UTHUNK_STACK_ARRAY(Element, count) static_cast<Element*>(__builtin_alloca(sizeof(Element) * (count)))
// NOLINTEND(bugprone-macro-parentheses)

inline std::byte* zeroed_block(void* storage, std::size_t size, std::size_t alignment) {
    const auto start = (reinterpret_cast<std::uintptr_t>(storage) + alignment - 1) & ~(alignment - 1);
    return static_cast<std::byte*>(std::memset(reinterpret_cast<void*>(start), 0, size));
}

inline std::int64_t read_integer(const Type& type, const std::byte* value) {
    const bool is_signed = type.kind == Kind::signed_integer;
    switch (type.size) {
    case 1:
        return is_signed ? std::int64_t{engine::load<std::int8_t>(value)} : engine::load<std::uint8_t>(value);
    case 2:
        return is_signed ? std::int64_t{engine::load<std::int16_t>(value)}
                         : engine::load<std::uint16_t>(value);
    case 4:
        return is_signed ? std::int64_t{engine::load<std::int32_t>(value)}
                         : engine::load<std::uint32_t>(value);
    default:
        return engine::load<std::int64_t>(value);
    }
}

// Keeps the low bits.
inline void write_integer(const Type& type, std::byte* value, std::int64_t number) {
    switch (type.size) {
    case 1:
        return engine::store(value, 0, static_cast<std::uint8_t>(number));
    case 2:
        return engine::store(value, 0, static_cast<std::uint16_t>(number));
    case 4:
        return engine::store(value, 0, static_cast<std::uint32_t>(number));
    default:
        return engine::store(value, 0, number);
    }
}

inline bool read_bool(const Type& type, const std::byte* value) {
    return type.whole_word ? engine::load<std::uint32_t>(value) != 0
                           : (engine::load<std::uint8_t>(value, type.byte_offset) & type.mask) != 0;
}

// Leaves the other bits of a bit-field's byte alone.
inline void write_bool(const Type& type, std::byte* value, bool truth) {
    if (type.whole_word) {
        engine::store(value, 0, std::uint32_t{0});
    }
    const auto others = engine::load<std::uint8_t>(value, type.byte_offset) & ~type.mask;
    engine::store(value, type.byte_offset, static_cast<std::uint8_t>(others | (truth ? type.true_bits : 0)));
}

} // namespace uthunk::plan
