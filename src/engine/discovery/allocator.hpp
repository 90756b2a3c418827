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

struct AllocatingSlots {
    std::optional<int> malloc;
    std::optional<int> realloc;
};

// `called` are the slots before Free that code which gets new memory calls. `table` is a stock version's, and
// only its distances count. A slot that could be another function is left out.
AllocatingSlots tell_apart(const std::set<int>& called, int free_slot, const Layout::Slots& table);

// Settles the global, which it returns, and the slots. `allocating` are functions that get new memory. Malloc
// or Realloc may stay 0, since either serves to allocate.
Address settle_allocator(Findings& findings, const Trace& exec, std::span<const Address> allocating,
                         const Layout::Slots& table);

} // namespace uthunk::engine::discovery
