#pragma once

// UPROPERTY(BindWidget). The engine fills such members for a widget Blueprint that derives from the class. A
// widget of the script's class itself has no design, so its children are made here, and stacked in a vertical
// box.

#include "angelscript/compiler/value_types.hpp"

namespace uthunk::angelscript {

struct BoundWidget {
    std::string name;
    engine::Class type;
    std::uint32_t offset = 0;
    bool is_optional = false;
};

// Throws unless the member is a widget of a user widget, or has no such specifier.
void check_bound_widget(const ValueType& owner, const Variable& property, const ValueType& type);
// With those of its script parents, which come first. All classes must have been declared.
std::vector<BoundWidget> bound_widgets(const ValueType& type);
// Throws if one that is not optional can be neither found nor made.
void bind_widgets(engine::Object widget, const std::vector<BoundWidget>& members);

} // namespace uthunk::angelscript
