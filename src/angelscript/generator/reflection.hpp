#pragma once

// A script's types as the builder takes them.

#include "angelscript/compiler/program.hpp"

namespace uthunk::angelscript {

inline constexpr const char* script_package = "/Script/Angelscript";

// Without the letter before it.
std::string reflected_name(const ValueType& type);
// The methods that get a UFunction in that class.
std::vector<Method*> reflected_methods(const ValueType& type);

// Its parent and the types of its members, unless they are the scripts' own.
std::set<const void*> foreign_types_of(const ValueType& type);

// The types that these mention must have been made, or for a class declared.
builder::EnumDescription describe_enum(const ValueType& type);
builder::StructDescription describe_struct(const ValueType& type);
builder::FunctionDescription describe_signature(const ValueType& type);
builder::ClassDescription describe_class(const ValueType& type);

// Adds to the faults whatever the builder would refuse. Warns of what will have no effect.
void check_reflection(Program& program);

} // namespace uthunk::angelscript
