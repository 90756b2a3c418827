#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace uthunk::os {

inline constexpr std::size_t page_size = 4096;

// Copies from an address that may be unmapped, or unmapped by another thread meanwhile. Never faults.
bool try_read(std::uintptr_t address, void* out, std::size_t size);

// Replaces a pointer in the program or one of its libraries, read-only or not, with one atomic store.
bool patch_pointer(void** where, void* value);

struct Segment {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    bool writable = false;
    bool executable = false;
};

std::vector<Segment> main_module_segments();

// Where the function that holds the instruction starts, by its unwind data. 0 if it has none, as a leaf on
// Windows has not.
std::uintptr_t function_start(std::uintptr_t instruction);

// The process's code arena is executable and never writable at that address, so other threads may
// run one part while another is written. Returns an empty span where the system refuses it.
std::span<const std::byte> code_arena();
bool write_code(const std::byte* where, std::span<const std::byte> code);

// Linux only, and only before any code is written: perf takes names for no other kind of memory.
bool make_code_arena_anonymous();

// A RUNTIME_FUNCTION, and the address that its offsets count from.
struct FunctionTable {
    std::uint32_t begin;
    std::uint32_t end;
    std::uint32_t unwind_info;
    std::uintptr_t base;
};

// `frames` is a CIE, an FDE and a zero word, or on Windows a FunctionTable. It stays where it is until
// unregistered.
void register_unwind_data(const std::byte* frames);
void unregister_unwind_data(const std::byte* frames);

} // namespace uthunk::os
