#include "engine/discovery/findings.hpp"

#include "base/letter_case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace uthunk::engine {

std::string DiscoveryFailure::message() const {
    return fmt::format("discovery failed at step '{}': {}", step, reason);
}

namespace discovery {
namespace {

constexpr std::string_view not_found = "NOT FOUND";

} // namespace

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

std::optional<int> Findings::proposal_for(const int& member) const {
    const auto proposal = overrides_.proposals.find(key_of(member));
    return proposal != overrides_.proposals.end() ? std::optional(proposal->second.value) : std::nullopt;
}

DiscoveryFailure Findings::wrong_member(const int& member, int found) const {
    return {std::string(key_of(member)),
            fmt::format("{:#x} is given, but known objects show {:#x}", member, found), false,
            key_of(member)};
}

bool Findings::try_measure(int& member, Range range, const Test& test) {
    std::vector<int> values;
    for (int value = range.first; value <= range.last; value += range.step) {
        values.push_back(value);
    }
    std::ranges::sort(values, {}, [&](int value) { return std::pair{std::abs(value - member), value}; });
    const auto found = std::ranges::find_if(values, test);
    const std::string_view key = key_of(member);
    if (is_given(member)) {
        if (found != values.end() && *found != member) {
            throw wrong_member(member, *found);
        }
        notes_[key] = test(member) ? "given" : notes_[key];
    } else if (found != values.end()) {
        member = *found;
        notes_[key] = "measured";
    } else if (const auto proposed = proposal_for(member); proposed && test(*proposed)) {
        member = *proposed;
        notes_[key] = "from UE4SS's files, and borne out";
    } else {
        return false;
    }
    return true;
}

void Findings::measure(int& member, Range range, const Test& test) {
    if (!try_measure(member, range, test)) {
        notes_[key_of(member)] = not_found;
        // Types are linked some time after their objects appear.
        throw DiscoveryFailure{std::string(key_of(member)), "no value fits the known objects", true,
                               key_of(member)};
    }
}

void Findings::measure_optional(int& member, Range range, const Test& test) {
    const bool is_set_aside = is_given(member) && member == 0;
    if (!is_set_aside && !try_measure(member, range, test)) {
        take(member, 0, not_found);
    }
}

void Findings::take(int& member, int value, std::string_view how) {
    if (!is_given(member)) {
        member = value;
        notes_[key_of(member)] = how;
    }
}

void Findings::insist(int& member, int value) {
    if (is_given(member) && member != value) {
        throw wrong_member(member, value);
    }
    member = value;
    notes_[key_of(member)] = is_given(member) ? "given" : "measured";
}

void Findings::settle_slot(int& slot, std::optional<int> found, Address object, const char* step) {
    if (!is_given(slot)) {
        take(slot, found.value_or(0), found ? "by its code" : not_found);
    } else if (slot != 0 && found && *found != slot) {
        throw DiscoveryFailure{
            step, fmt::format("slot {} is given, but the code shows {} for {}", slot, *found, key_of(slot)),
            false, key_of(slot)};
    } else if (slot != 0 && found) {
        notes_[key_of(slot)] = "given";
    } else if (slot != 0 && object != 0 && !image.is_code(peek_slot(peek<Address>(object), slot))) {
        throw DiscoveryFailure{step, fmt::format("slot {} holds no function of the program", slot), false,
                               key_of(slot)};
    }
}

void Findings::require_slot(int& slot, std::optional<int> found, Address object, const char* step,
                            const char* missing) {
    settle_slot(slot, found, object, step);
    if (slot == 0) {
        throw DiscoveryFailure{
            step, found ? fmt::format("slot 0 is given, but the code shows {}", *found) : missing, false,
            key_of(slot)};
    }
}

std::optional<Address> Findings::given_address(std::string_view key) const {
    const auto given = overrides_.addresses.find(key);
    if (given == overrides_.addresses.end()) {
        return std::nullopt;
    }
    const auto& [offset, name, is_absolute] = given->second;
    if (is_absolute || offset == 0) {
        return offset;
    }
    for (const os::Module& module : image.modules()) {
        if (name.empty() || base::equal_ignoring_case(name, module.name)) {
            return module.segments.front().begin + offset;
        }
    }
    throw DiscoveryFailure{std::string(key), fmt::format("the game has no library called '{}'", name), true,
                           key};
}

std::string Findings::address_text(Address address) const {
    const os::Module* module = image.module_of(address);
    if (module == nullptr) {
        return fmt::format("{:#x}", address);
    }
    const bool is_program = module == &image.modules().front();
    return fmt::format("{}{:#x}", is_program ? "" : module->name + '+',
                       address - module->segments.front().begin);
}

void Findings::note_address(std::string_view key, Address address, std::string_view how) {
    report.set_address(key, address_text(address),
                       given_address(key) ? "given"
                       : address != 0     ? how
                                          : not_found);
}

DiscoveryFailure Findings::wrong_address(std::string_view key, const char* step, const char* what,
                                         Address found) const {
    return {step,
            fmt::format("the given address is not that of {}{}", what,
                        found != 0 ? ", which is at " + address_text(found) : ""),
            false, key};
}

Address Findings::settle_address(std::string_view key, const char* what, Address found, std::string_view how,
                                 const std::function<bool(Address)>& fits) {
    const Address address = given_address(key).value_or(found);
    if (address != 0 && address != found && (found != 0 || !fits(address))) {
        throw wrong_address(key, what, what, found);
    }
    note_address(key, address, how);
    if (address != 0 && found == 0) {
        report.set_address(key, address_text(address), "given, unchecked");
    }
    return address;
}

void Findings::report_members() {
    for (const LayoutMember& member : members_of(layout)) {
        const auto note = notes_.find(member.key);
        report.set_member(member, note != notes_.end() ? note->second : Report::unsettled);
    }
}

} // namespace discovery
} // namespace uthunk::engine
