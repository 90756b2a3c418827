#pragma once

// The little of UnrealScript's bytecode that uthunk reads and writes.

#include "engine/reflection.hpp"

#include <optional>

namespace uthunk::engine::ue3 {

enum class Op : std::uint8_t {
    local_variable = 0x00,
    return_value = 0x04,
    nothing = 0x0B,
    end_of_arguments = 0x16,
    skip = 0x18,
    native_param = 0x29,
    wide_string = 0x34,
    cast = 0x38,
    default_value = 0x49,
    omitted = 0x4A,
    end_of_script = 0x53,
    extended_native = 0x60, // plus the index's high bits; the low byte follows
};

// Indices below it are opcodes, whatever a function claims.
inline constexpr std::uint16_t first_native_index = 0x70;
inline constexpr std::uint16_t native_count = 0x1000;

// Op::native_param and its property.
inline constexpr std::size_t param_token_size = 9;

class Bytecode {
public:
    template <class... Parts>
    Bytecode& add(const Parts&... parts) {
        (append(&parts, sizeof parts), ...);
        return *this;
    }

    void append(const void* data, std::size_t size) {
        const auto* first = static_cast<const std::byte*>(data);
        bytes.insert(bytes.end(), first, first + size);
    }

    std::vector<std::byte> bytes;
};

// What makes a native take its arguments from its frame's locals and out records.
std::vector<std::byte> argument_code(Function function);

// The size of the entries for optional parameters that a script starts with. Empty if it has other contents.
std::optional<std::size_t> size_of_defaults(Function function, std::span<const std::byte> script);

// Evaluates one expression, on the default Object.
void evaluate(const Bytecode& expression, std::byte* locals, void* result);

} // namespace uthunk::engine::ue3
