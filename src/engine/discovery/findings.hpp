#pragma once

// The layout as discovery settles it, member by member, with how it came by each.

#include "engine/discovery/image.hpp"
#include "engine/discovery/report.hpp"

#include <functional>

namespace uthunk::engine {

struct DiscoveryFailure {
    std::string step;
    std::string reason;
    // The engine may still be starting, so a later attempt can succeed.
    bool may_be_early = false;
    // Of uthunk.ini: the one that would supply what is missing, or whose value is refused.
    std::string_view key = {};

    [[nodiscard]] std::string message() const;
};

namespace discovery {

// The values that a member may have.
struct Range {
    int first;
    int last;
    int step = 8;
};

// Every `member` is one of `layout`. A step that cannot go on throws a DiscoveryFailure.
class Findings {
public:
    using Test = std::function<bool(int)>;

    Findings(const Overrides& overrides, const Image& game, Report& out)
        : image(game), report(out), overrides_(overrides) {}

    // Starts afresh from that table.
    void reset(const Layout& table);

    [[nodiscard]] bool is_given(const int& member) const;
    [[nodiscard]] std::optional<int> proposal_for(const int& member) const;

    // Takes the value that passes the test and is nearest to the present one, or else a proposal that passes,
    // and says whether there is one. A given value stands unless it fails where another passes, since the
    // test may be what a game breaks.
    bool try_measure(int& member, Range range, const Test& test);
    void measure(int& member, Range range, const Test& test);
    // For a member that a game can do without. It is 0 if nothing passes, or if that is given.
    void measure_optional(int& member, Range range, const Test& test);
    // For a value that another step has found, or that follows from a neighbour. A given value stands.
    void take(int& member, int value, std::string_view how);
    // The same for a value that is certain, so that another one is refused.
    void insist(int& member, int value);

    // Takes the slot that code shows, or else the one that is given, or else 0. Giving 0 sets it aside.
    void settle_slot(int& slot, std::optional<int> found, Address object, const char* step);
    // The same for one that attaching needs.
    void require_slot(int& slot, std::optional<int> found, Address object, const char* step,
                      const char* missing);

    // Null unless it is given. Throws until the module that it names is loaded.
    [[nodiscard]] std::optional<Address> given_address(std::string_view key) const;
    // As settle_slot. `fits` checks a given address where none was found. `what` names the step too.
    Address settle_address(std::string_view key, const char* what, Address found, std::string_view how,
                           const std::function<bool(Address)>& fits);
    void note_address(std::string_view key, Address address, std::string_view how);
    // For a given address that is wrong. `found` is 0 if the right one is not known.
    [[nodiscard]] DiscoveryFailure wrong_address(std::string_view key, const char* step, const char* what,
                                                 Address found) const;

    void report_members();

    Layout layout;
    const Image& image;
    Report& report;

private:
    [[nodiscard]] std::string_view key_of(const int& member) const;
    [[nodiscard]] std::string address_text(Address address) const;
    [[nodiscard]] DiscoveryFailure wrong_member(const int& member, int found) const;

    const Overrides& overrides_;
    std::map<std::string_view, std::string_view> notes_;
};

// Runs one generation's steps, and has them finish their report also if they throw a DiscoveryFailure.
template <class Steps>
auto run_and_report(Steps&& steps) {
    try {
        auto binding = steps.run();
        steps.report();
        return binding;
    } catch (const DiscoveryFailure&) {
        steps.report();
        throw;
    }
}

} // namespace discovery
} // namespace uthunk::engine
