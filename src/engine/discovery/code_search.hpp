#pragma once

// Finding the engine's functions by the texts that they refer to.

#include "engine/discovery/image.hpp"

#include <set>

namespace uthunk::engine::discovery {

inline constexpr std::size_t max_references = 64;

// The instructions that load one of the addresses: `lea`, or `mov` where the program is not
// position-independent.
std::vector<Address> find_code_references(const Image& image, const std::vector<Address>& texts);

struct Branch {
    Address from;
    Address to;
    bool is_call;
};

// The calls and far jumps that lead to one of the places, or to at most `reach` bytes before it. Bytes that
// only look like such an instruction are among them.
std::vector<Branch> find_branches(const Image& image, const std::vector<Address>& places, std::size_t reach);

struct Walk {
    std::set<Address> seen;
    std::set<Address> callees;
};

// Follows jumps, and steps over calls.
Walk walk(const Image& image, Address entry);

} // namespace uthunk::engine::discovery
