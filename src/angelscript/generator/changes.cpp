#include "angelscript/generator/changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace uthunk::angelscript {
namespace {

std::string text_of(const Specifier& specifier) {
    std::string text = fmt::format("{}={}(", specifier.name, specifier.value);
    for (const Specifier& inner : specifier.inner) {
        text += text_of(inner);
    }
    return text + ")";
}

// In no order. Metadata is what only an editor would read.
std::set<std::string> specifiers_of(const Macro& macro, bool metadata) {
    std::set<std::string> found{macro.present && !metadata ? "macro" : ""};
    for (const Specifier& specifier : macro.specifiers) {
        if ((specifier.name == "Category" || specifier.name == "DisplayName" || specifier.name == "Meta") ==
            metadata) {
            found.insert(text_of(specifier));
        }
    }
    return found;
}

bool differ(const Macro& left, const Macro& right, bool metadata) {
    return specifiers_of(left, metadata) != specifiers_of(right, metadata);
}

std::string signature_of(const Function& function) {
    std::string text =
        fmt::format("{} {} {}", to_string(function.result), function.is_const, function.overrides);
    for (const Variable& param : function.params) {
        text += ", " + to_string(param.type);
    }
    return text;
}

// With the names and the default values, and without blanks.
std::string head_of(const Function& function) {
    std::string text = function.declaration;
    for (const Variable& param : function.params) {
        text += param.name + ",";
    }
    std::erase(text, ' ');
    return text;
}

bool is_reflected(const Type& type, const Function& function) {
    return function.macro.present || type.category == Category::delegate || type.category == Category::event;
}

const Function* find_reflected(const Type& type, std::string_view name) {
    const auto found = std::ranges::find_if(
        type.functions, [&](const Function& it) { return it.name == name && is_reflected(type, it); });
    return found != type.functions.end() ? &*found : nullptr;
}

class Comparison {
public:
    Changes run(const Versions& made, const Versions& wanted) {
        for (const auto& [name, version] : made) {
            if (!wanted.contains(name)) {
                type_ = &version.description;
                note(Need::full_required, type_->line, "it is removed");
            }
        }
        for (const auto& [name, version] : wanted) {
            type_ = &version.description;
            const auto old = made.find(name);
            old != made.end() ? compare_types(old->second, version)
                              : note(Need::full_suggested, type_->line, "it is new");
        }
        for (std::size_t before = 0; std::exchange(before, changes_.stale.size()) != changes_.stale.size();) {
            for (const auto& [name, version] : wanted) {
                if (depends_on_stale(version.description)) {
                    changes_.stale.insert(name);
                }
            }
        }
        return std::move(changes_);
    }

private:
    void note(Need need, int line, std::string_view what) {
        changes_.stale.insert(type_->name);
        required_of_ = need == Need::full_required ? type_ : required_of_;
        if (need > changes_.need) {
            changes_.need = need;
            changes_.reasons.clear();
        }
        if (need == changes_.need) {
            changes_.reasons += fmt::format("{}{}:{}: {}: {}", changes_.reasons.empty() ? "" : "\n",
                                            type_->file, line, type_->name, what);
        }
    }

    void compare_types(const Version& old, const Version& now) {
        const Type& was = old.description;
        if (was.category != type_->category || was.parent != type_->parent) {
            note(Need::full_required, type_->line, "its parent or its kind has changed");
            return;
        }
        compare_properties(was);
        compare_functions(was);
        if (required_of_ != type_ && !std::ranges::includes(now.foreign_types, old.foreign_types)) {
            note(Need::full_required, type_->line,
                 "a type of the game or of another mod that it uses has been replaced");
        }
        if (old.defaults != now.defaults) {
            note(Need::full_suggested, type_->line, "its default values have changed");
        }
        if (differ(was.macro, type_->macro, false) || differ(was.macro, type_->macro, true)) {
            note(Need::full_suggested, type_->line, "its specifiers have changed");
        }
        // Objects hold the old numbers, which new code would misread.
        for (const Enumerator& value : type_->values) {
            const auto before = std::ranges::find(was.values, value.name, &Enumerator::name);
            if (before != was.values.end() && before->value != value.value) {
                note(Need::full_required, type_->line, fmt::format("'{}' has another number", value.name));
                break;
            }
        }
        if (!std::ranges::equal(was.values, type_->values,
                                [](const Enumerator& left, const Enumerator& right) {
                                    return left.name == right.name && left.value == right.value;
                                })) {
            note(Need::full_suggested, type_->line, "its values have changed");
        }
    }

    // Offsets are fixed, so any new member needs a new type.
    void compare_properties(const Type& was) {
        for (const Variable& old : was.properties) {
            if (std::ranges::find(type_->properties, old.name, &Variable::name) == type_->properties.end()) {
                note(Need::full_required, type_->line, fmt::format("the member '{}' is removed", old.name));
                return;
            }
        }
        const bool has_same_names = was.properties.size() == type_->properties.size();
        for (const Variable& now : type_->properties) {
            const auto old = std::ranges::find(was.properties, now.name, &Variable::name);
            const auto report = [&](Need need, std::string_view how) {
                note(need, now.line, fmt::format("the member '{}' {}", now.name, how));
            };
            if (old == was.properties.end()) {
                report(Need::full_required, "is new");
            } else if (to_string(old->type) != to_string(now.type)) {
                report(Need::full_required, "has another type");
            } else if (has_same_names && old - was.properties.begin() != &now - type_->properties.data()) {
                report(Need::full_required, "has moved");
            } else if (differ(old->macro, now.macro, false)) {
                report(Need::full_required, "has other specifiers");
            } else if (differ(old->macro, now.macro, true)) {
                report(Need::full_suggested, "has other metadata");
            }
        }
    }

    void compare_functions(const Type& was) {
        for (const Function& old : was.functions) {
            if (is_reflected(was, old) && find_reflected(*type_, old.name) == nullptr) {
                note(Need::full_required, type_->line,
                     fmt::format("the UFUNCTION '{}' is removed", old.name));
            }
        }
        for (const Function& now : type_->functions) {
            const Function* old = find_reflected(was, now.name);
            const auto report = [&](Need need, std::string_view how) {
                note(need, now.line, fmt::format("the function '{}' {}", now.name, how));
            };
            if (!is_reflected(*type_, now)) {
                continue;
            }
            if (old == nullptr) {
                report(now.macro.find("BlueprintEvent") != nullptr ? Need::full_required
                                                                   : Need::full_suggested,
                       "is new");
            } else if (signature_of(*old) != signature_of(now)) {
                report(Need::full_required, "has another signature");
            } else if (differ(old->macro, now.macro, false)) {
                report(Need::full_required, "has other specifiers");
            } else if (head_of(*old) != head_of(now) || differ(old->macro, now.macro, true)) {
                report(Need::full_suggested, "has other metadata, parameter names or default values");
            }
        }
    }

    [[nodiscard]] bool is_stale(const TypeName& type) const {
        return changes_.stale.contains(type.name) ||
               std::ranges::any_of(type.arguments, [this](const TypeName& inner) { return is_stale(inner); });
    }

    [[nodiscard]] bool depends_on_stale(const Type& type) const {
        const auto holds_stale = [this](const Variable& variable) { return is_stale(variable.type); };
        return changes_.stale.contains(type.parent) || std::ranges::any_of(type.properties, holds_stale) ||
               std::ranges::any_of(type.functions, [&](const Function& function) {
                   return is_reflected(type, function) &&
                          (is_stale(function.result) || std::ranges::any_of(function.params, holds_stale));
               });
    }

    Changes changes_;
    const Type* type_ = nullptr;
    const Type* required_of_ = nullptr; // the last that has been found to need a full reload
};

} // namespace

Changes compare(const Versions& made, const Versions& wanted) {
    return Comparison().run(made, wanted);
}

} // namespace uthunk::angelscript
