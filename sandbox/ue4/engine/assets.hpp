// What is not loaded until something asks for it: the contents of paks, and the assets that tests declare.
// Nothing keeps a loaded one, and after it is collected it loads afresh.
#pragma once

#include "common/schema/schema.hpp"
#include "ue4/engine/object.hpp"

namespace sandbox {

constexpr std::uint32_t asset_flags = RF_Public | RF_Standalone | RF_WasLoaded;

// Takes the schema over if it has entries of paks.
void keep_paks(Schema&& schema);

// False for actors, types, packages and abstract classes.
bool can_be_asset(const UClass* type);

// Finds the object, or loads it. Null if there is none.
UObject* load_object(std::string_view path);

// Each returns a rooted archetype in the transient package, whose values a load copies, or null for a bad
// path or type. A name that ends in _C is a Blueprint class below `type`. A table's has the map `Rows`.
UObject* declare_asset(std::string_view path, UClass* type);
UObject* declare_data_table(std::string_view path, UScriptStruct* row_struct);
void forget_asset(std::string_view path);

// An asset of the built-in world.
void declare_asset(std::string_view path, void (*fill)(UObject* asset), UClass* type);

} // namespace sandbox
