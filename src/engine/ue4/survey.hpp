#pragma once

// Finds the objects against which the layout is measured.

#include "engine/ue4/object_table.hpp"
#include "engine/ue4/shapes.hpp"

namespace uthunk::engine::discovery {

struct Landmarks {
    Address class_class = 0;
    Address struct_class = 0;
    Address actor_class = 0;
    Address interface_class = 0;
    Address guid_struct = 0;
    Address vector_struct = 0;
    Address plain_object = 0;   // Object's default object
    Address default_engine = 0; // GameEngine's
    Address string_length = 0;  // KismetStringLibrary.Len
    Address live_engine = 0;
    // These may be missing.
    Address map_property_class = 0; // before 4.25
    Address concatenate = 0;        // KismetStringLibrary.Concat_StrStr
    Address string_to_text = 0;     // KismetTextLibrary.Conv_StringToText
    Address resolve_soft = 0;       // KismetSystemLibrary.Conv_SoftObjectReferenceToObject
    Address spawn_object = 0;       // GameplayStatics.SpawnObject
    // Samples, which may be empty.
    std::vector<Address> classes;
    std::vector<Address> enums;
    std::vector<Address> blueprint_functions;
    std::int32_t highest_serial = 0;
};

// What can be measured on the first objects alone: an object's class, name and outer, and a type's base.
// Returns the class Class.
Address measure_object(Findings& findings, const ObjectArray& objects, const NameTable& names);

// Throws until the game has them all.
Landmarks find_landmarks(const Layout& layout, const ObjectArray& objects, const NameTable& names,
                         Address class_class);

} // namespace uthunk::engine::discovery
