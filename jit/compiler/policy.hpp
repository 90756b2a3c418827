#pragma once

#include <cstdint>
#include <string_view>

namespace uthunk::jit::compiler {

// When a function is compiled. It holds for the whole process.
enum class Policy : std::uint8_t {
    hot,   // once it has run often, and only if that promises to be quicker
    eager, // after its first call
    off,
};

Policy policy();
// It applies to the functions that start to warm up from now on.
void set_policy(Policy wanted);
// Throws for an unknown name.
Policy parse_policy(std::string_view name);

} // namespace uthunk::jit::compiler
