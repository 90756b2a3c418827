#pragma once

// The engine's functions as methods and in namespaces, and what those share with its properties.

#include "angelscript/compiler/program.hpp"

namespace uthunk::angelscript {

// Calls `add` with each spelling of the name that scripts have and the scope lacks. What it cannot make is
// left out.
template <class Add>
void for_each_spelling(Program& program, std::string_view scope, std::string_view name, Add add) {
    for (const std::string& spelling : program.vocabulary.spellings(name)) {
        try {
            if (program.registry.claim(scope, spelling)) {
                add(spelling);
            }
        } catch (const Error& error) {
            program.registry.explain_absence(spelling, error.what());
        }
    }
}

// A class's own, and those of its interfaces.
void register_engine_methods(Program& program, const ValueType& type);
// GetX() reads as X, and SetX(Value) writes it. Call it after everything else that may be named X.
void register_engine_accessors(Program& program, const ValueType& type);
// The getter of a member that is assigned through its setter.
void register_member_getter(Program& program, const ValueType& type, engine::Property property,
                            const std::string& name);

} // namespace uthunk::angelscript
