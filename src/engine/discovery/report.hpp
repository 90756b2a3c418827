#pragma once

// What discovery found and how, to be written in the syntax of uthunk.ini.

#include "engine/discovery/overrides.hpp"
#include "engine/engine.hpp"

namespace uthunk::engine {

class Report {
public:
    // How a member came by its value, unless a step has said otherwise.
    static constexpr std::string_view unsettled = "from the table";

    void set_version(const Layout& layout, std::string_view how);
    void set_address(std::string_view key, std::string_view value, std::string_view how);
    void set_member(const LayoutMember& member, std::string_view how);
    void add_remark(std::string_view text);

    // Takes over what the calls on the game thread have changed.
    void update(const Binding& attached);

    [[nodiscard]] bool has_found_tables() const { return find("object_array") != nullptr; }
    [[nodiscard]] std::string text() const;
    // A sentence for each proposal that the game contradicts.
    [[nodiscard]] std::vector<std::string> refusals(const Overrides& given) const;

private:
    struct Line {
        std::string_view section;
        std::string_view key;
        std::string value;
        std::string how;
    };

    void set(Line line);
    [[nodiscard]] const Line* find(std::string_view key) const;

    std::string remarks_;
    std::vector<Line> lines_;
};

} // namespace uthunk::engine
