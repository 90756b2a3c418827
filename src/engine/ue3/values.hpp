#pragma once

// Copying and destroying values by reflection alone, since the slots of UE3's property virtuals are not
// known. Every value is valid when all zero, and only strings and arrays own memory.

#include "engine/reflection.hpp"

namespace uthunk::engine::ue3 {

// Nothing shows where a struct keeps its own, so it follows from the members.
std::uint32_t alignment_of(Struct type);

bool owns_memory(Property property);
bool owns_memory(Struct type);

void destroy_values(Property property, std::byte* first, std::uint32_t count);
void destroy_fields(Struct type, std::byte* value);
void copy_values(Property property, std::byte* to, const std::byte* from, std::uint32_t count);

} // namespace uthunk::engine::ue3
