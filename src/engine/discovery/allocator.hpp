#pragma once

// GMalloc and its virtuals, by the engine's own calls of them.

#include "engine/discovery/findings.hpp"
#include "engine/discovery/tracer.hpp"

#include <set>

namespace uthunk::engine::discovery {

struct Allocator {
    Address global = 0;           // 0 if the trace calls none
    std::optional<int> free_slot; // none if no call is seen to get the string's memory
};

// `exec` is the trace of a native that takes a string.
Allocator find_allocator(const Image& image, const Trace& exec);

// The virtuals that the trace calls on the object that the global points to.
std::set<int> slots_called_on(Address global, const Trace& trace);

// Settles the global, which it returns, and the slots. `allocating` are functions that get new memory, and
// `expected` has Malloc and Realloc where a table would have them beside that Free. One of those two may stay
// 0, since either serves to allocate.
Address settle_allocator(Findings& findings, const Trace& exec, std::span<const Address> allocating,
                         const std::function<Layout::Slots(int free_slot)>& expected);

} // namespace uthunk::engine::discovery
