// What the engine does with a property's values. Zeroed bytes are a valid value of every kind.
#pragma once

#include "ue3/engine/object.hpp"

namespace sandbox::ue3 {

template <class T>
T* target_of(const UProperty* property) {
    return static_cast<T*>(static_cast<const UTargetProperty*>(property)->Target);
}

inline bool read_bool(const UProperty* property, const void* word) {
    return (*static_cast<const UBOOL*>(word) & static_cast<const UBoolProperty*>(property)->BitMask) != 0;
}

inline void write_bool(const UProperty* property, void* word, bool value) {
    const std::uint32_t mask = static_cast<const UBoolProperty*>(property)->BitMask;
    *static_cast<UBOOL*>(word) = (*static_cast<UBOOL*>(word) & ~mask) | (value ? mask : 0);
}

bool owns_memory(const UProperty* property);

// These take one element, and those named `whole` all of a fixed array. What was there must be valid.
void copy_value(const UProperty* property, void* to, const void* from);
void copy_whole(const UProperty* property, void* to, const void* from);
void clear_value(const UProperty* property, void* value);
void clear_whole(const UProperty* property, void* value);

void destroy_struct(const UStruct* type, void* value);
void resize_array(const UProperty* inner, FScriptArray& array, int count);

// Null unless the object's class or a super lists the interface.
void* interface_address(UObject* object, const UClass* interface);
void install_interface_vtables(UObject* object); // Where its constructor has set none.

} // namespace sandbox::ue3
