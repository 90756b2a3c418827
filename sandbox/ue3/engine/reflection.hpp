// Making, linking and searching types.
#pragma once

#include "ue3/engine/values.hpp"

#include <vector>

namespace sandbox::ue3 {

Constructor property_constructor(Kind kind);

UClass* new_class(UObject* package, std::string_view name, UClass* super);
UProperty* clone_property(const UProperty* original, UObject* outer);
void add_child(UStruct* owner, UField* child); // At the end of Children.

// Builds the chains from Children, and a function's counts. The super and the members' structs come first.
void link(UStruct* type);

// In the type or a super. The second is null unless it is of that kind.
const UProperty* find_property(const UStruct* type, std::string_view name);
const UProperty* find_property(const UStruct* type, std::string_view name, Kind kind);

// In a class or state, or a super of it.
UFunction* find_function_in(const UStruct* scope, FName name);
// As a virtual call does: the object's state first.
UFunction* find_function(const UObject* object, FName name);

const UProperty* return_property(const UFunction* function);
std::vector<const UProperty*> parameters_of(const UFunction* function); // Without the result.

// Null if a dump has left the member out, or given it another kind.
template <class T>
T* member_of(UObject* object, std::string_view name, Kind kind) {
    const UProperty* property = find_property(object->Class, name, kind);
    return property != nullptr && to_size(property->ElementSize) == sizeof(T)
               ? at<T>(object, property->Offset)
               : nullptr;
}

template <class T>
void set_member(UObject* object, std::string_view name, Kind kind, const T& value) {
    if (T* member = member_of<T>(object, name, kind)) {
        *member = value;
    }
}

void set_flag(UObject* object, std::string_view name, bool value);

} // namespace sandbox::ue3
