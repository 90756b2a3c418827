#pragma once

// What a new instance of a script's class needs beyond a copy of its default object: objects of its own in
// place of those that the initial values have made, references to its own components, and a widget's
// children.

#include "angelscript/generator/components.hpp"

namespace uthunk::angelscript {

// For a class that has been defined. It lasts as long as the process.
const Components& describe_instances(const ValueType& type);
// Call once its default object has its values.
void study_defaults(engine::Class type);
// Lifecycle::construct of that class.
void construct_instance(engine::Class own, void* address);

// The engine copies most values after the constructor, so the rest is done when scripts next run.
extern constinit bool has_new_instances;
void finish_new_instances();

// While one lasts, an object that a script makes without an outer belongs to that default object.
class SettingDefaults {
public:
    explicit SettingDefaults(engine::Object defaults);
    SettingDefaults(const SettingDefaults&) = delete;
    SettingDefaults& operator=(const SettingDefaults&) = delete;
    ~SettingDefaults();

    // Null if there is none.
    static engine::Object current();

private:
    engine::Object earlier_;
};

// Whether construct_instance() gives that member its value, and the engine is to leave it alone.
bool is_own_to_each(const ValueType& owner, const Field& field);

} // namespace uthunk::angelscript
