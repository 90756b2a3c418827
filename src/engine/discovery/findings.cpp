#include "engine/discovery/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace uthunk::engine {

std::string DiscoveryFailure::message() const {
    return fmt::format("discovery failed at step '{}': {}", step, reason);
}

namespace discovery {

void Findings::reset(const Layout& table) {
    layout = table;
    notes_.clear();
    for (const LayoutMember& member : members_of(layout)) {
        if (const auto given = overrides_.members.find(member.key); given != overrides_.members.end()) {
            *member.value = given->second;
            notes_[member.key] = "given, unchecked";
        }
    }
}

std::string_view Findings::key_of(const int& member) const {
    const auto members = members_of(const_cast<Layout&>(layout));
    return std::ranges::find(members, &member, &LayoutMember::value)->key;
}

bool Findings::is_given(const int& member) const {
    return overrides_.members.contains(key_of(member));
}

bool Findings::try_measure(int& member, Range range, const Test& test) {
    std::vector<int> values;
    for (int value = range.first; value <= range.last; value += range.step) {
        values.push_back(value);
    }
    std::ranges::sort(values, {}, [&](int value) { return std::pair{std::abs(value - member), value}; });
    const std::string_view key = key_of(member);
    if (is_given(member)) {
        if (test(member)) {
            notes_[key] = "given";
        } else if (const auto other = std::ranges::find_if(values, test); other != values.end()) {
            throw DiscoveryFailure{
                std::string(key),
                fmt::format("{:#x} is given, but known objects show {:#x}", member, *other)};
        }
        return true;
    }
    const auto found = std::ranges::find_if(values, test);
    if (found == values.end()) {
        return false;
    }
    member = *found;
    notes_[key] = "measured";
    return true;
}

void Findings::measure(int& member, Range range, const Test& test) {
    if (!try_measure(member, range, test)) {
        notes_[key_of(member)] = "NOT FOUND";
        // Types are linked some time after their objects appear.
        throw DiscoveryFailure{std::string(key_of(member)),
                               "no value fits the known objects; uthunk.ini can give one", true};
    }
}

void Findings::take(int& member, int value, std::string_view how) {
    if (!is_given(member)) {
        member = value;
        notes_[key_of(member)] = how;
    }
}

void Findings::note_address(std::string_view key, std::uintptr_t from_module, std::string_view how) {
    addresses_ += fmt::format("{:<38}; {}\n", fmt::format("{} = {:#x}", key, from_module), how);
}

std::string Findings::text() const {
    std::string offsets = "[offsets]\n";
    std::string slots = "[slots]\n";
    Layout copy = layout;
    for (const auto& [is_slot, key, value] : members_of(copy)) {
        const auto note = notes_.find(key);
        const std::string line =
            is_slot ? fmt::format("{} = {}", key, *value) : fmt::format("{} = {:#x}", key, *value);
        (is_slot ? slots : offsets) +=
            fmt::format("{:<38}; {}\n", line, note != notes_.end() ? note->second : "from the table");
    }
    return offsets + slots;
}

} // namespace discovery
} // namespace uthunk::engine
