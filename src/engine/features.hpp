#pragma once

// What a game can do without. A finding that is in doubt is 0, and turns off the features that need it.

#include "engine/engine.hpp"

#include <string>
#include <vector>

namespace uthunk::engine {

enum class Feature : std::uint8_t {
    hooks,
    owning_values,
    keys,
    sparse_delegates,
    new_object_notices,
    moving_unreachable_flag,
    new_objects,
    new_functions,
    new_classes,
    new_references,
};

struct MissingFeature {
    std::string_view name; // in the plural
    std::string_view key;  // of uthunk.ini: the first finding that it lacks
};

// Without those that the game's version does not have.
std::vector<MissingFeature> missing_features(const Binding& binding);

// Throws, with the key that would supply the feature, if the attached game lacks it.
void require(Feature feature);

} // namespace uthunk::engine
