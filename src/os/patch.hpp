#pragma once

// Changing machine code that other threads may be running.

#include <cstddef>
#include <cstdint>
#include <span>

namespace uthunk::os {

// How many bytes of readable, executable memory start at that address.
std::size_t code_bytes_at(std::uintptr_t address);

// Executable memory within 1 GiB of the address, or zero. It is never freed, since a thread could be in it.
std::uintptr_t allocate_code_near(std::uintptr_t address, std::size_t size);

// For code that no thread can be running. Throws if the system refuses.
void write_idle_code(std::uintptr_t address, std::span<const std::byte> bytes);

struct ThreadMove {
    std::uintptr_t from;
    std::uintptr_t to;
};

// Stops the other threads, writes, and lets a thread that stood at a `from` go on at its `to`. Throws, with
// nothing changed, if a thread does not stop or the system refuses.
// Linux stops them with a real-time signal, so one that blocks that signal keeps running.
void patch_live_code(std::uintptr_t address, std::span<const std::byte> bytes,
                     std::span<const ThreadMove> moves);

} // namespace uthunk::os
