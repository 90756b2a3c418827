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

// What discovery is told instead of having to find it.
struct Overrides {
    Overrides() = default;
    Overrides(const Addresses& known);

    // From uthunk.ini, whose addresses count from the start of the main module. Both throw on what is
    // unknown.
    void set(std::string_view section, std::string_view key, std::int32_t value);
    void set_version(std::string_view text);

    Addresses addresses; // its slots are in `members`
    std::map<std::string_view, int> members;
    const Layout* version = nullptr; // one of stock_layouts(), or ue3_layout()
};

} // namespace uthunk::engine
