#pragma once

// The calling thread's machine frames, by their unwind data. Nothing here allocates.

#include <array>
#include <cstdint>
#include <span>

namespace uthunk::os {

struct NativeFrame {
    std::uintptr_t instruction = 0; // within the one that is running
    std::uintptr_t stack = 0;
    std::uintptr_t r12 = 0;
};

// Fills `room` from the innermost on, and counts in `count` as it goes, since a wrecked stack may fault.
// Given the system's record of a fault on this thread, it starts there.
void walk_stack(std::span<NativeFrame> room, std::size_t& count, void* fault = nullptr);

struct PlaceInModule {
    std::uintptr_t base = 0;     // 0 outside every module
    std::array<char, 64> file{}; // without the folder
    const char* symbol = nullptr;
};

PlaceInModule place_in_module(std::uintptr_t address);

} // namespace uthunk::os
