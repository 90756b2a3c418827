#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace uthunk::os {

// Copies from an address that may be unmapped, or unmapped by another thread meanwhile. Never faults.
bool try_read(std::uintptr_t address, void* out, std::size_t size);

// Replaces a pointer in the main module, read-only or not, with one atomic store.
bool patch_pointer(void** where, void* value);

struct Segment {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    bool writable = false;
    bool executable = false;
};

std::vector<Segment> main_module_segments();

// The process's code arena is executable and has no writable mapping at any time, so other threads may
// run one part while another is written. Returns an empty span where the system refuses it.
std::span<const std::byte> code_arena();
bool write_code(const std::byte* where, std::span<const std::byte> code);

// `frames` is a CIE, an FDE and a zero word, and stays where it is until unregistered.
void register_unwind_data(const std::byte* frames);
void unregister_unwind_data(const std::byte* frames);

} // namespace uthunk::os
