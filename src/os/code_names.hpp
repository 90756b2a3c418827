#pragma once

// Names for generated code, in perf and gdb. Linux only: on Windows these do nothing. Game thread only.

#include <cstddef>
#include <span>
#include <string_view>

namespace uthunk::os {

// For the code that is made from now on.
void start_naming_code();
bool names_code();

// Only if names_code().
void name_code(std::span<const std::byte> code, std::string_view name,
               std::span<const std::byte> unwind_data);
void forget_code_name(const std::byte* code);

} // namespace uthunk::os
