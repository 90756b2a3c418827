#pragma once

// The components that every instance of a script's class starts with.

#include "angelscript/compiler/value_types.hpp"
#include "angelscript/scripts.hpp"

namespace uthunk::angelscript {

// Finds each specifier that does not fit its member.
void check_components(TypeTable& types, const ValueType& type, Faults& faults);
// The class's own. All classes must have been declared.
void list_components(const ValueType& type, ScriptData& data);

// Those of a class and its script parents, as the overrides leave them.
class Components {
public:
    Components() = default;
    // The class must have been defined.
    explicit Components(const ValueType& type);

    // Each starts as a copy of its counterpart in `pattern`, an actor of this class or an ancestor.
    void create(engine::Object actor, engine::Object pattern) const;
    // Calls `visit` with each one of the actor's.
    void for_each(engine::Object actor, const std::function<void(engine::Object component)>& visit) const;

private:
    struct Part {
        engine::Class type;
        engine::FName name;
        std::vector<std::uint32_t> offsets; // the first is that of the member that declares it
        bool is_root = false;
        std::optional<std::uint32_t> parent_offset = {}; // of the member that it attaches to
        engine::FName socket = {};
        // Of its own AttachParent and AttachSocketName. 0 unless it is a scene component.
        std::uint32_t attach_parent = 0;
        std::uint32_t attach_socket = 0;
    };

    void add_parts(const ValueType& leaf, const ValueType& type);

    std::vector<Part> parts_;
    std::uint32_t root_offset_ = 0;
};

} // namespace uthunk::angelscript
