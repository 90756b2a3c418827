#pragma once

// New classes, structs and enums. They stay for the life of the process.
//
// Each function throws, and changes nothing, for a bad description. Describing a type again gives the same
// one if its values are laid out alike. Otherwise the earlier one is retired: it and its instances stay as
// they are, and its name goes to the new one, in a package of its own.

#include "builder/functions.hpp"

#include <functional>

namespace uthunk::builder {

// What a class runs for each instance, its default object and those of subclasses included. They may run on
// any thread, and never throw.
struct Lifecycle {
    std::function<void(void* object)> construct; // after the parent's, with the properties initialised
    std::function<void(void* object)> destruct;  // before the properties are destroyed
    // Visits the pointers to objects that no property describes. Game thread only.
    std::function<void(void* object, const std::function<void(void** pointer)>& visit)> references;
};

// For classes that refer to each other. Descriptions may name the result at once, as a target or as the
// parent of another declared class. It must be defined before the engine runs again, and is always a new one.
engine::Class declare_class(std::string_view package, std::string_view name, engine::Class parent);
// Throws if define_class() would refuse it for its parent, properties or functions.
void check_class(const ClassDescription& description);

// `bodies` has one for each function, or is empty. The class is its maker's until release_class(), and cannot
// be described again before that.
engine::Class define_class(const ClassDescription& description,
                           std::vector<std::unique_ptr<Body>> bodies = {}, Lifecycle lifecycle = {});
// Takes the bodies of its functions away, and its `construct`. Its `references` runs until the class is
// described again. An instance is always destructed by the callback that came with the one that constructed
// it.
void release_class(engine::Class type);
// Releases it, and has the next class of its name be a new one, whatever its layout.
void retire_class(engine::Class type);

// For values that belong to no property: what copies, compares and hashes a kind that holds no other type.
plan::Type detached_type(Kind kind);

engine::Struct define_struct(const StructDescription& description);
// Throws if define_enum() would refuse its values.
void check_enum(const EnumDescription& description);
engine::Object define_enum(const EnumDescription& description);

} // namespace uthunk::builder
