#pragma once

// Finds objects by name. Case is ignored, and '.' and ':' are the same separator.

#include "engine/reflection.hpp"

#include <string_view>

namespace uthunk::engine {

// A type that a mod has described anew, or one of its functions. Only its complete path finds it.
bool is_superseded(Object object);

// Takes a complete path, optionally after the exact class name and a space. Null if there is none.
Object find_object(std::string_view path);

// Takes a path or any tail of it, such as "Engine.Actor" or "Actor", and finds the object of that kind.
// Null if there is none. Throws if there are several.
Object try_find(Cast kind, std::string_view name);

Function try_find_function(std::string_view path);

// The same, but a miss throws and suggests the nearest names.
Class find_class(std::string_view name);
// One of the classes that the engine itself is built on, such as "Function".
Class core_class(std::string_view name);
Struct find_script_struct(std::string_view name);
Struct find_class_or_struct(std::string_view name);
Object find_enum(std::string_view name);
Function find_function(std::string_view path);

// The class that a function's path names, whether or not it has that function. Null if there is none.
Class try_find_owner(std::string_view function_path);
// What that path has after the class. Empty if it names another class.
std::string_view function_name_in(std::string_view function_path, Class owner);

// Whether find_function would take that path for the function.
bool is_known_as(Function function, std::string_view path);
bool has_path(Object object, std::string_view path);

// The tail of an error message about a name that `type` lacks.
std::string suggest_property(Struct type, std::string_view name);
std::string suggest_function(Struct type, std::string_view name);
// The same, with the class that declares each.
std::string suggest_function_path(Struct type, std::string_view name);

} // namespace uthunk::engine
