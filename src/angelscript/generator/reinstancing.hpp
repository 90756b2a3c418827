#pragma once

// After a full reload, the objects of the old classes give way to objects of the new ones.

#include "angelscript/generator/components.hpp"
#include "angelscript/library/actors.hpp"

namespace uthunk::angelscript {

struct Program;

struct Succession {
    engine::Class old_class;
    engine::Class new_class; // null if the script has removed it
    const Components* old_components;
    const Components* new_components;
};

class Reinstancer {
public:
    // Finds the instances, and destroys the actors among them. Their old code must still be in place.
    explicit Reinstancer(const std::vector<engine::Class>& old_classes);

    // Makes their successors, copies the members that match by name and type, points references at the new
    // objects and classes, and has the new actors begin play. It logs what it cannot do, and goes on.
    void finish(const std::vector<Succession>& successions, Program& program);
    // One that is given before finish() keeps its own values.
    void add_successor(engine::Object old, engine::Object made);
    // Null if it has none.
    [[nodiscard]] engine::Object successor_of(const void* old) const;

private:
    struct Instance {
        engine::Handle old;
        Placement placement = {};
        engine::Handle made = {};
    };

    void replace(Instance& instance, const Succession& succession);
    void copy_members(engine::Object made, engine::Object old) const;
    void migrate(const plan::Type& type, std::byte* value, const plan::Type& old_type,
                 const std::byte* old) const;
    // Gives a new element of a container the initial values of its struct.
    std::byte* initialized(const plan::Type& type, std::byte* value) const;
    [[nodiscard]] bool has_replaced_key(const plan::Type& type, const std::byte* value) const;
    void repoint(const plan::Type& type, std::byte* value) const;
    // Whether the successor of a delegate's object has its function, with the same parameters.
    [[nodiscard]] bool still_fits(const std::byte* binding) const;
    void repoint_everything() const;

    std::map<const void*, const ValueType*> structs_; // the scripts', by their reflection
    std::vector<Instance> instances_;
    std::vector<std::pair<engine::Object, engine::Object>> pairs_; // old and new, without the classes
    std::map<const void*, engine::Object> successors_;
    std::map<std::int32_t, std::size_t> by_old_serial_; // the index in `pairs_`
};

} // namespace uthunk::angelscript
