#include "engine/discovery/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace uthunk::engine {
namespace {

std::string version_text(const Layout& layout) {
    return layout.major == 3 ? "3" : fmt::format("{}.{}", layout.major, layout.minor);
}

std::string number_text(bool is_slot, int value) {
    return is_slot ? std::to_string(value) : fmt::format("{:#x}", value);
}

} // namespace

const Report::Line* Report::find(std::string_view key) const {
    const auto line = std::ranges::find(lines_, key, &Line::key);
    return line != lines_.end() ? &*line : nullptr;
}

void Report::set(Line line) {
    const auto present = std::ranges::find(lines_, line.key, &Line::key);
    (present != lines_.end() ? *present : lines_.emplace_back()) = std::move(line);
}

void Report::set_version(const Layout& layout, std::string_view how) {
    set({"discovery", "version", version_text(layout), std::string(how)});
}

void Report::set_address(std::string_view key, std::string_view value, std::string_view how) {
    set({"addresses", key, std::string(value), std::string(how)});
}

void Report::set_member(const LayoutMember& member, std::string_view how) {
    set({member.is_slot ? "slots" : "offsets", member.key, number_text(member.is_slot, *member.value),
         std::string(how)});
}

void Report::add_remark(std::string_view text) {
    remarks_ += fmt::format("; {}\n", text);
}

void Report::update(const Binding& attached) {
    Layout layout = attached.layout;
    const Line* version = find("version");
    const bool has_told = std::has_single_bit(attached.possible_versions) && !attached.version_is_given;
    if (version != nullptr && has_told &&
        (version->value != version_text(layout) || !version->how.starts_with("stated"))) {
        set_version(layout, "told by the game");
    }
    for (const LayoutMember& member : members_of(layout)) {
        const Line* line = find(member.key);
        if (line != nullptr && line->value != number_text(member.is_slot, *member.value)) {
            set_member(member, fmt::format("NOT USED: a call through {} gave a wrong result", line->value));
        }
    }
}

std::string Report::text() const {
    std::string text = remarks_;
    for (const std::string_view section : {"discovery", "addresses", "offsets", "slots"}) {
        text +=
            std::ranges::count(lines_, section, &Line::section) != 0 ? fmt::format("[{}]\n", section) : "";
        for (const Line& line : lines_) {
            if (line.section == section) {
                text += fmt::format("{:<37} ; {}\n", fmt::format("{} = {}", line.key, line.value), line.how);
            }
        }
    }
    return text;
}

std::vector<std::string> Report::refusals(const Overrides& given) const {
    std::vector<std::string> sentences;
    const auto check = [&](std::string_view file, const Line* line, const std::string& proposed) {
        if (line != nullptr && line->how != unsettled && line->value != proposed) {
            sentences.push_back(fmt::format("{} has {} = {}, which is refused: this game has {} ({})", file,
                                            line->key, proposed, line->value, line->how));
        }
    };
    if (given.proposed_version != nullptr) {
        check("UE4SS-settings.ini", find("version"), version_text(*given.proposed_version));
    }
    for (const auto& [key, proposal] : given.proposals) {
        check(proposal.file, find(key), number_text(section_of(key) == "slots", proposal.value));
    }
    return sentences;
}

} // namespace uthunk::engine
