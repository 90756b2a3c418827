#include "angelscript/generator/widgets.hpp"

#include "angelscript/library/calls.hpp"
#include "base/letter_case.hpp"
#include "base/log.hpp"
#include "builder/objects.hpp"
#include "engine/lookup.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

using engine::Object;

// By itself, or within Meta.
bool has_specifier(const Variable& property, std::string_view name) {
    const Specifier* meta = property.macro.find("Meta");
    return property.macro.find(name) != nullptr ||
           (meta != nullptr && std::ranges::any_of(meta->inner, [&](const Specifier& it) {
                return base::equal_ignoring_case(it.name, name);
            }));
}

// Made if the engine has not made it yet.
Object part_in(Object owner, std::string_view member, std::string_view type) {
    std::byte* place = engine::find_object_member(owner, member);
    if (place == nullptr) {
        fail("{} has no {} in this game", script_name(owner.type()), member);
    }
    if (!engine::load<Object>(place)) {
        engine::store(place, 0, builder::new_object({engine::find_class(type), owner}));
    }
    return engine::load<Object>(place);
}

Object make_child(Object widget, Object tree, const BoundWidget& member) {
    for (Object around = widget; around; around = around.outer()) {
        if (around.type() == member.type) {
            fail("'{}' is a {} within one of its own kind, which would never end", member.name,
                 script_name(member.type));
        }
    }
    if ((member.type.class_flags() & CLASS_Abstract) != 0) {
        fail("'{}' cannot be made, since {} is abstract", member.name, script_name(member.type));
    }
    // A user widget initialises itself when it is first shown.
    const Object child = builder::new_object({member.type, tree, member.name});
    Call(part_in(tree, "RootWidget", "/Script/UMG.VerticalBox"), "AddChild").with("", child).run();
    return child;
}

} // namespace

void check_bound_widget(const ValueType& owner, const Variable& property, const ValueType& type) {
    if ((has_specifier(property, "BindWidget") || has_specifier(property, "BindWidgetOptional")) &&
        (!owner.has_ancestor("UUserWidget") || !type.has_ancestor("UWidget"))) {
        fail("'{}' is bound, so it must be a widget, and a member of a UUserWidget", property.name);
    }
}

std::vector<BoundWidget> bound_widgets(const ValueType& type) {
    std::vector<BoundWidget> found =
        type.parent->script != nullptr ? bound_widgets(*type.parent) : std::vector<BoundWidget>();
    for (std::size_t index = 0; index < type.fields.size(); ++index) {
        const Field& field = type.fields[index];
        const bool is_optional = has_specifier(type.script->properties[index], "BindWidgetOptional");
        if (is_optional || has_specifier(type.script->properties[index], "BindWidget")) {
            found.push_back({field.name, engine::Class(field.type->reflected), field.offset, is_optional});
        }
    }
    return found;
}

void bind_widgets(Object widget, const std::vector<BoundWidget>& members) {
    if (members.empty()) {
        return;
    }
    const Object tree = part_in(widget, "WidgetTree", "/Script/UMG.WidgetTree");
    const bool has_design = bool(engine::read_object_member(tree, "RootWidget"));
    for (const BoundWidget& member : members) {
        if (engine::load<Object>(widget.address(), member.offset)) {
            continue;
        }
        const Object child = has_design           ? builder::find_child(tree, member.name)
                             : member.is_optional ? Object()
                                                  : make_child(widget, tree, member);
        if (child && child.type().derives_from(member.type)) {
            engine::store(widget.address(), member.offset, child);
        } else if (!member.is_optional) {
            fail("its design has no {} named '{}'", script_name(member.type), member.name);
        }
    }
}

} // namespace uthunk::angelscript
