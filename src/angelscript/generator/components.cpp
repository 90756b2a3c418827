#include "angelscript/generator/components.hpp"

#include "angelscript/engine_names.hpp"
#include "angelscript/generator/widgets.hpp"
#include "base/letter_case.hpp"
#include "builder/objects.hpp"
#include "engine/names.hpp"
#include "plan/describe.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

using engine::load;
using engine::Object;

std::string value_of(const Variable& property, std::string_view specifier) {
    const Specifier* found = property.macro.find(specifier);
    return found != nullptr ? found->value : "";
}

bool has(const Variable& property, std::string_view specifier) {
    return property.macro.find(specifier) != nullptr;
}

// The nearest script member that declares or overrides that component, or null.
const Field* find_component_field(const ValueType* type, std::string_view name) {
    for (; type != nullptr && type->script != nullptr; type = type->parent) {
        for (std::size_t index = 0; index < type->fields.size(); ++index) {
            const Variable& property = type->script->properties[index];
            if (has(property, "DefaultComponent") ? property.name == name
                                                  : value_of(property, "OverrideComponent") == name) {
                return &type->fields[index];
            }
        }
    }
    return nullptr;
}

// The member of an engine's class that has that name, or that holds the component of that name.
engine::Property find_native_component(engine::Class type, std::string_view name) {
    const auto has_name = [&](const std::string& other) { return base::equal_ignoring_case(other, name); };
    engine::Property found = type.find_property(name);
    for (engine::Struct owner = type; owner && !found; owner = owner.super()) {
        for (engine::Property property = owner.first_property(); property && !found;
             property = property.next()) {
            const std::string member = engine::to_string(property.fname());
            const Object part = engine::read_object_member(type.default_object(), member);
            if ((part && has_name(part.name())) ||
                std::ranges::any_of(aliases_of(owner.name() + "." + member), has_name)) {
                found = property;
            }
        }
    }
    return found;
}

bool is_abstract(const ValueType& type) {
    return type.script != nullptr ? type.script->macro.find("Abstract") != nullptr
                                  : (engine::Class(type.reflected).class_flags() & CLASS_Abstract) != 0;
}

void check_attachment(TypeTable& types, const ValueType& owner, const Variable& property) {
    std::set<std::string> seen{property.name};
    for (std::string name = value_of(property, "Attach"); !name.empty();) {
        const Field* own = find_component_field(&owner, name);
        const engine::Class base(owner.engine_ancestor().reflected);
        const engine::Property inherited =
            own == nullptr ? find_native_component(base, name) : engine::Property();
        const ValueType* type = own != nullptr ? own->type
                                : inherited    ? &types.of(plan::field_of(inherited, base).type)
                                               : nullptr;
        if (type == nullptr || !type->derives_from(types.get("USceneComponent"))) {
            fail("'{}' cannot attach to '{}', which is no scene component of {}", property.name, name,
                 owner.name);
        }
        if (!seen.insert(name).second) {
            fail("'{}' would be attached to itself", name);
        }
        const auto next = std::ranges::find(owner.script->properties, name, &Variable::name);
        name = next != owner.script->properties.end() ? value_of(*next, "Attach") : "";
    }
}

void check_component(TypeTable& types, const ValueType& owner, const Variable& property,
                     const ValueType& type) {
    const bool is_placed =
        has(property, "RootComponent") || has(property, "Attach") || has(property, "AttachSocket");
    if (is_placed && !has(property, "DefaultComponent")) {
        fail("RootComponent, Attach and AttachSocket need DefaultComponent");
    }
    if (!has(property, "DefaultComponent") && !has(property, "OverrideComponent")) {
        return;
    }
    if (!owner.derives_from(types.get("AActor")) || !type.derives_from(types.get("UActorComponent"))) {
        fail("'{}' must be a component, and a member of an actor", property.name);
    }
    if (is_abstract(type)) {
        fail("'{}' cannot be created, since {} is abstract", property.name, type.name);
    }
    if (is_placed && !type.derives_from(types.get("USceneComponent"))) {
        fail("'{}' is no scene component, so it can be neither the root nor attached", property.name);
    }
    if (has(property, "RootComponent") && has(property, "Attach")) {
        fail("the root component cannot be attached to another");
    }
    check_attachment(types, owner, property);
    const Object defaults = engine::Class(owner.engine_ancestor().reflected).default_object();
    if (!has(property, "OverrideComponent")) {
        if (const Object other = builder::find_child(defaults, property.name)) {
            fail("{} already has a part named '{}'", owner.engine_ancestor().name, other.name());
        }
        return;
    }
    const std::string name = value_of(property, "OverrideComponent");
    const Field* overridden =
        has(property, "DefaultComponent") ? nullptr : find_component_field(owner.parent, name);
    if (overridden == nullptr) {
        fail("OverrideComponent needs a default component of a script parent, and '{}' is none", name);
    }
    if (!type.derives_from(*overridden->type)) {
        fail("'{}' overrides '{}', so it must be a {}", property.name, name, overridden->type->name);
    }
}

std::uint32_t offset_of(engine::Class type, std::string_view name) {
    const engine::Property property = type.find_property(name);
    return property ? property.offset() : 0;
}

} // namespace

void check_components(TypeTable& types, const ValueType& type, Faults& faults) {
    bool has_root = false;
    for (std::size_t index = 0; index < type.fields.size(); ++index) {
        const Variable& property = type.script->properties[index];
        if (faults.incomplete.contains(type.name) ||
            faults.incomplete.contains(type.fields[index].type->name) ||
            faults.mistyped.contains(property.name) || faults.broken.contains(value_of(property, "Attach"))) {
            continue;
        }
        faults.attempt(type.script->file, property.line, [&] {
            check_bound_widget(type, property, *type.fields[index].type);
            check_component(types, type, property, *type.fields[index].type);
            if (has(property, "RootComponent") && std::exchange(has_root, true)) {
                fail("{} has a RootComponent already", type.name);
            }
        });
    }
}

void list_components(const ValueType& type, ScriptData& data) {
    for (std::size_t index = 0; index < type.fields.size(); ++index) {
        const Variable& property = type.script->properties[index];
        const Field& field = type.fields[index];
        const engine::Class component(field.type->reflected);
        if (has(property, "DefaultComponent")) {
            data.default_components.push_back(
                {component, field.name, field.offset, has(property, "RootComponent"), property.editor_only,
                 value_of(property, "Attach"), value_of(property, "AttachSocket")});
        } else if (has(property, "OverrideComponent")) {
            data.override_components.push_back(
                {component, value_of(property, "OverrideComponent"), field.name, field.offset});
        }
    }
}

Components::Components(const ValueType& type)
    : root_offset_(offset_of(engine::Class(type.reflected), "RootComponent")) {
    add_parts(type, type);
    for (Part& part : parts_) {
        part.attach_parent = offset_of(part.type, "AttachParent");
        part.attach_socket = offset_of(part.type, "AttachSocketName");
    }
}

void Components::add_parts(const ValueType& leaf, const ValueType& type) {
    if (type.script == nullptr) {
        return;
    }
    add_parts(leaf, *type.parent);
    ScriptData own;
    list_components(type, own);
    for (const DefaultComponent& component : own.default_components) {
        for (Part& earlier : parts_) {
            earlier.is_root = earlier.is_root && !component.is_root;
        }
        parts_.push_back({component.component_class,
                          engine::make_name(component.component_name),
                          {component.variable_offset},
                          component.is_root});
        if (!component.attach.empty()) {
            const Field* declared = find_component_field(&leaf, component.attach);
            parts_.back().parent_offset =
                declared != nullptr
                    ? declared->offset
                    : find_native_component(engine::Class(leaf.engine_ancestor().reflected), component.attach)
                          .offset();
        }
        parts_.back().socket =
            component.attach_socket.empty() ? engine::FName() : engine::make_name(component.attach_socket);
    }
    for (const OverrideComponent& component : own.override_components) {
        const auto part = std::ranges::find_if(
            parts_, [&](const Part& it) { return engine::name_equals(it.name, component.overridden_name); });
        part->type = component.component_class;
        part->offsets.push_back(component.variable_offset);
    }
}

void Components::create(Object actor, Object pattern) const {
    if (parts_.empty()) {
        return;
    }
    const auto member = [](Object object, std::uint32_t offset) {
        return Object(load<void*>(object.address(), offset));
    };
    // A root that a native constructor has made is the actor's own. Any other is a copy of the pattern's.
    const Object native =
        root_offset_ != 0 && member(actor, root_offset_) && member(actor, root_offset_).outer() == actor
            ? member(actor, root_offset_)
            : Object();
    Object root = native;
    for (const Part& part : parts_) {
        const Object counterpart =
            part.offsets[0] < pattern.type().size() ? member(pattern, part.offsets[0]) : Object();
        const Object made = builder::new_part(
            part.type, actor, part.name,
            counterpart && part.type.derives_from(counterpart.type()) ? counterpart : Object());
        for (const std::uint32_t offset : part.offsets) {
            engine::store(actor.address(), offset, made);
        }
        root = part.is_root || (!root && part.attach_parent != 0 && !part.parent_offset) ? made : root;
    }
    for (const Part& part : parts_) {
        const Object made = member(actor, part.offsets[0]);
        if (part.attach_parent != 0 && part.attach_socket != 0) {
            const bool names_other = part.parent_offset && *part.parent_offset != root_offset_;
            engine::store(made.address(), part.attach_parent,
                          made == root  ? Object()
                          : names_other ? member(actor, *part.parent_offset)
                                        : root);
            engine::store_name(made.address() + part.attach_socket, part.socket);
        }
    }
    if (std::byte* parent = native != root ? engine::find_object_member(native, "AttachParent") : nullptr) {
        engine::store(parent, 0, root);
    }
    if (root_offset_ != 0) {
        engine::store(actor.address(), root_offset_, root);
    }
}

void Components::for_each(Object actor, const std::function<void(Object)>& visit) const {
    for (const Part& part : parts_) {
        if (const Object component(load<void*>(actor.address(), part.offsets[0])); component) {
            visit(component);
        }
    }
}

} // namespace uthunk::angelscript
