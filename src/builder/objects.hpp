#pragma once

// New objects, through the engine's own construction. Game thread only, like the rest of this layer.

#include "engine/reflection.hpp"

namespace uthunk::builder {

// As the running engine has them.
struct ObjectFlags {
    std::uint64_t is_public;
    std::uint64_t standalone;
    std::uint64_t transient;
    std::uint64_t archetype;
    std::uint64_t root_set; // never collected
};

const ObjectFlags& object_flags();

struct NewObject {
    engine::Class type;
    engine::Object outer = {}; // else the transient package
    std::string name = {};     // else a generated one
    std::uint64_t flags = 0;
    engine::Object pattern = {}; // to copy properties from; else the default object
    bool is_name_free = false;   // find_child() has just said so, and it reads every object
};

// Why no object can be made in this game, or nothing. The first call searches the game's code.
std::string creation_obstacle();

// Null for a top-level package.
engine::Object outer_for(const NewObject& request);
// Throws for whatever the engine would stop the game for, such as a name that is taken.
engine::Object new_object(const NewObject& request);
// For Lifecycle::construct. It checks nothing: the class must be one that new_object() takes, and the name
// free.
engine::Object new_part(engine::Class type, engine::Object outer, engine::FName name, engine::Object pattern);
// Gives the reflected properties of an existing object the values that a new one would have.
void reset_object(engine::Object object, engine::Object pattern);

// Null if there is none. It may be destroyed, and still holds its name.
engine::Object find_child(engine::Object outer, std::string_view name);
engine::Object transient_package();
// Finds or makes a top-level package. One that is made stays.
engine::Object package(std::string_view name);

// Keeps it from being collected until as many calls of let_go().
void keep(engine::Object object);
void let_go(engine::Object object);

} // namespace uthunk::builder
