#pragma once

#include "engine/layout.hpp"
#include "uthunk/addresses.hpp"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace uthunk::engine {

// A member of a Layout, under the name that uthunk.ini and the report give it.
struct LayoutMember {
    bool is_slot;
    std::string_view key;
    int* value;
};

std::vector<LayoutMember> members_of(Layout& layout);

// "addresses", "offsets" or "slots".
std::string_view section_of(std::string_view key);

struct GivenAddress {
    std::uintptr_t offset = 0;
    std::string module = {};  // the file that it counts from; empty for the program
    bool is_absolute = false; // as an embedder gives it
};

// Another tool's value, which counts only if the game bears it out.
struct Proposal {
    int value = 0;
    std::string file;
};

// What discovery is told instead of having to find it.
struct Overrides {
    Overrides() = default;
    Overrides(const Addresses& known);

    // From uthunk.ini. Both throw on what is unknown.
    void set(std::string_view section, std::string_view key, std::int32_t value,
             std::string_view module = {});
    void set_version(std::string_view text);

    std::map<std::string_view, GivenAddress> addresses;
    std::map<std::string_view, int> members;
    const Layout* version = nullptr; // one of stock_layouts(), or ue3_layout()

    std::map<std::string_view, Proposal> proposals; // by the same keys as `members`
    const Layout* proposed_version = nullptr;
};

} // namespace uthunk::engine
