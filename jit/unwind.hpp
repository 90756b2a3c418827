#pragma once

// Lets exceptions, crash reporters and profilers walk through a thunk.

#include "jit/abi.hpp"

#include <cstddef>
#include <vector>

namespace uthunk::jit {

// Every thunk's frame is made by pushes and one subtraction from rsp, and unmade in the reverse order.
// Positions are offsets into the code, each just past the instruction that it describes.
struct StackFrame {
    struct Push {
        std::uint32_t position;
        Register saved;
    };
    // From here on, this many bytes lie between rsp and the return address.
    struct Depth {
        std::uint32_t position;
        std::uint32_t bytes;
    };

    std::uint32_t prologue_begin = 0; // code before this has no frame
    std::uint32_t prologue_end = 0;
    std::uint32_t allocation = 0;
    std::vector<Push> pushes;
    std::vector<Depth> depths; // in the prologue, and in and after each epilogue

    [[nodiscard]] bool exists() const { return prologue_end != 0; }
};

// A CIE, an FDE and the zero word that ends them, for code at that address.
std::vector<std::byte> dwarf_unwind_data(const StackFrame& frame, const std::byte* code,
                                         std::size_t code_size);

// UNWIND_INFO for the code from prologue_begin on.
std::vector<std::byte> windows_unwind_data(const StackFrame& frame);

} // namespace uthunk::jit
