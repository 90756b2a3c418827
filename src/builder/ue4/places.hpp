#pragma once

// The members that only new functions and types need. Each group is measured on first use, on types that
// every game has, and its function throws if the game does not show it.

#include "engine/reflection.hpp"

namespace uthunk::builder::ue4 {

bool is_at_least(int major, int minor);

// The four chains of a type's properties, in the order that both their heads and their links have.
enum Chain : std::uint8_t { every_property, references, destructors, post_construct, chain_count };

struct FunctionPlaces {
    int chain_heads = 0;  // in UStruct
    int chain_links = 0;  // in a property
    int param_count = 0;  // in UFunction; ParmsSize and ReturnValueOffset follow
    int function_map = 0; // in UClass
    int function_cache = 0;
    engine::SetLayout map_layout;
    int map_value = 0;
    engine::Property map_key; // any name property, for its hash
};

struct ClassPlaces {
    int constructor = 0; // two more function pointers follow
    int within = 0;
    int config_name = 0;
    int token_stream = 0; // with its lock, as far as `token_stream_end`
    int token_stream_end = 0;
};

const FunctionPlaces& function_places();
const ClassPlaces& class_places();

} // namespace uthunk::builder::ue4
