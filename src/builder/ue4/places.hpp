#pragma once

// Where the members lie that only new functions and types need. Each function throws if the game does not
// show them.

#include "engine/reflection.hpp"

namespace uthunk::builder::ue4 {

bool is_at_least(int major, int minor);

// The four chains of a type's properties, in the order that both their heads and their links have.
enum Chain : std::uint8_t { every_property, references, destructors, post_construct, chain_count };

struct FunctionPlaces : engine::Layout::Building {
    engine::SetLayout map_layout; // of UClass::FuncMap
    int map_value = 0;
    engine::Property map_key; // any name property, for its hash
};

struct ClassPlaces : engine::Layout::Building {
    int token_stream_end = 0;
};

const FunctionPlaces& function_places();
const ClassPlaces& class_places();

} // namespace uthunk::builder::ue4
