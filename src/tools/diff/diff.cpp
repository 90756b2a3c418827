#include "tools/diff/diff.hpp"

#include "base/letter_case.hpp"
#include "tools/diff/types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace uthunk::diff {
namespace {

constexpr int max_ancestors = 200;

bool same_text(const std::string& left, const std::string& right) {
    return base::lower_case(left) == base::lower_case(right);
}

const Type* find_type(const Types& types, const std::string& path) {
    const auto found = types.find(base::lower_case(path));
    return found != types.end() ? &found->second : nullptr;
}

// The nearest ancestor that has the part.
const Type* inherited_from(const Types& types, const Type& type, const std::string& key) {
    const Type* ancestor = find_type(types, type.parent);
    for (int depth = 0; ancestor != nullptr && !ancestor->parts.contains(key); ++depth) {
        ancestor = depth < max_ancestors ? find_type(types, ancestor->parent) : nullptr;
    }
    return ancestor;
}

// The types that the other dump lacks, by their kind and their short name.
std::multimap<std::string, const Type*> only_in(const Types& types, const Types& other) {
    std::multimap<std::string, const Type*> found;
    for (const auto& [key, type] : types) {
        if (!other.contains(key)) {
            found.emplace(type.noun + (' ' + short_name(key)), &type);
        }
    }
    return found;
}

class Changes {
public:
    Changes(const Types& before, const Types& after, bool with_offsets)
        : after_(after), with_offsets_(with_offsets) {
        const auto gone = only_in(before, after);
        auto fresh = only_in(after, before);
        for (const auto& [key, type] : before) {
            const std::string name = type.noun + (' ' + short_name(key));
            if (const Type* same = find_type(after, key)) {
                compare(type, *same);
            } else if (gone.count(name) == 1 && fresh.count(name) == 1) {
                const Type& moved = *fresh.extract(name).mapped();
                moved_.push_back(fmt::format("{} {}: it is now {}", type.noun, type.path, moved.path));
                compare(type, moved);
            } else {
                is_package(type) ? compare(type, {})
                                 : removed_.push_back(fmt::format("{} {}", type.noun, type.path));
            }
        }
        for (const auto& [name, type] : fresh) {
            is_package(*type) ? compare({}, *type)
                              : added_.push_back(fmt::format("{} {}", type->noun, type->path));
        }
    }

    // What breaks a mod comes first.
    bool print() {
        std::string counts;
        bool has_any = false;
        for (const auto& [verb, lines] : {std::pair{"removed", &removed_},
                                          {"changed", &changed_},
                                          {"moved", &moved_},
                                          {"added", &added_}}) {
            std::ranges::sort(*lines);
            for (std::string& line : *lines) {
                std::ranges::replace_if(
                    line, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
                fmt::print("{} {}\n", verb, line);
            }
            counts += fmt::format("{}{} {}", counts.empty() ? "" : ", ", lines->size(), verb);
            has_any = has_any || !lines->empty();
        }
        fmt::print("{}\n", has_any ? counts : "no changes");
        return has_any;
    }

private:
    // A package is listed only by the delegate signatures in it.
    static bool is_package(const Type& type) { return std::string_view(type.noun) == "package"; }

    static std::string title(const Type& type, const Part& part) {
        return fmt::format("{} {}{}{}", part.noun, type.path, is_package(type) ? '.' : ':', part.name);
    }

    void compare(const Type& before, const Type& after) {
        if (std::string_view(before.noun) != after.noun) {
            changed_.push_back(
                fmt::format("{} {}: it is now of the kind {}", before.noun, before.path, after.noun));
        } else if (!same_text(short_name(before.parent), short_name(after.parent))) {
            const auto name = [](const std::string& parent) {
                return parent.empty() ? "none" : short_name(parent);
            };
            changed_.push_back(fmt::format("{} {}: its parent was {}, and is {}", before.noun, before.path,
                                           name(before.parent), name(after.parent)));
        }
        for (const auto& [key, part] : before.parts) {
            const Type* holder = after.parts.contains(key) ? &after : inherited_from(after_, after, key);
            if (holder == nullptr) {
                removed_.push_back(fmt::format("{}: {}", title(before, part), part.declaration));
                continue;
            }
            if (holder != &after) {
                moved_.push_back(
                    fmt::format("{}: it is now inherited from {}", title(before, part), holder->path));
            }
            const Part& now = holder->parts.at(key);
            if (!same_text(part.declaration, now.declaration)) {
                changed_.push_back(
                    fmt::format("{}: {} -> {}", title(before, part), part.declaration, now.declaration));
            }
            if (with_offsets_ && part.place != now.place) {
                moved_.push_back(fmt::format("{}: {} -> {}", title(before, part), part.place, now.place));
            }
        }
        for (const auto& [key, part] : after.parts) {
            if (!before.parts.contains(key)) {
                added_.push_back(fmt::format("{}: {}", title(after, part), part.declaration));
            }
        }
    }

    const Types& after_;
    bool with_offsets_;
    std::vector<std::string> removed_, changed_, moved_, added_;
};

} // namespace

bool print_changes(const std::filesystem::path& old_dump, const std::filesystem::path& new_dump,
                   bool with_offsets) {
    const Types before = read_types(old_dump);
    const Types after = read_types(new_dump);
    return Changes(before, after, with_offsets).print();
}

} // namespace uthunk::diff
