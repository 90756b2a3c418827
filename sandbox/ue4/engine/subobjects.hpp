// Default subobjects: the parts that an object's constructor makes, such as a character's mesh.
#pragma once

#include "ue4/engine/object.hpp"

namespace sandbox {

// Gives a default object, or a subobject of one, a part that every instance and subclass then gets a copy of.
UObject* add_default_subobject(UObject* owner, UClass* type, FName name);

// For the default object of `owner`, before it is made: that part is to be of another class than its super's.
void set_default_subobject_class(const UClass* owner, FName name, UClass* type);

// Copies the parts of the archetype, or without one those of the nearest default object.
void instance_subobjects(UObject* object, const UObject* archetype);

// Copied values still refer to the archetype and its parts. This makes them refer to the object and its own.
void adopt_subobjects(UObject* object, const UObject* archetype);

void forget_subobjects(const UObject* object);

} // namespace sandbox
