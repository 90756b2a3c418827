#pragma once

// Structs such as a vector, whose fields are floats in UE4 and doubles in UE5. Both functions go as far as
// the shorter side has numbers.

#include "angelscript/compiler/values.hpp"

#include <random>
#include <span>

namespace uthunk::angelscript {

inline std::mt19937_64& random_numbers() {
    static std::mt19937_64 generator(std::random_device{}());
    return generator;
}

inline void read_numbers(const plan::Struct& type, const std::byte* value, std::span<double> numbers) {
    for (std::size_t index = 0; index < numbers.size() && index < type.fields.size(); ++index) {
        const plan::Field& field = type.fields[index];
        convert(field.type, reinterpret_cast<std::byte*>(&numbers[index]), sizeof(double),
                value + field.offset, field.type.size);
    }
}

inline void write_numbers(const plan::Struct& type, std::byte* value, std::span<const double> numbers) {
    for (std::size_t index = 0; index < numbers.size() && index < type.fields.size(); ++index) {
        const plan::Field& field = type.fields[index];
        convert(field.type, value + field.offset, field.type.size,
                reinterpret_cast<const std::byte*>(&numbers[index]), sizeof(double));
    }
}

} // namespace uthunk::angelscript
