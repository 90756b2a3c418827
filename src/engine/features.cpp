#include "engine/features.hpp"

#include "base/log.hpp"
#include "engine/discovery/overrides.hpp"

#include <array>

namespace uthunk::engine {
namespace {

// In the order of Feature.
constexpr std::array<std::string_view, 10> feature_names{
    "hooks",
    "strings, texts, arrays and other values that own memory",
    "sets, maps and the engine's comparisons",
    "sparse delegates",
    "notices of new objects",
    "early notices of collected objects",
    "new objects",
    "new functions",
    "new classes",
    "new references for the collector"};

struct Need {
    bool is_met;
    std::string_view key;
};

std::string_view first_unmet(std::initializer_list<Need> needs) {
    const auto* unmet = std::ranges::find(needs, false, &Need::is_met);
    return unmet != needs.end() ? unmet->key : "";
}

// Empty if it lacks none.
std::string_view missing_key(const Binding& game, Feature feature) {
    const Layout& at = game.layout;
    const Layout::Building& building = at.building;
    const std::pair version{at.major, at.minor};
    const auto all_of = [&](Feature other) {
        const std::string_view key = missing_key(game, other);
        return Need{key.empty(), key};
    };
    if (at.major == 3) { // It has none of these findings, or cannot attach without them.
        return "";
    }
    switch (feature) {
    case Feature::hooks:
        return first_unmet({{game.natives != nullptr, "natives"}});
    case Feature::owning_values:
        return first_unmet({{at.slots.copy_values != 0, "copy_values"},
                            {at.slots.destroy_value != 0, "destroy_value"},
                            {at.slots.initialize_value != 0, "initialize_value"},
                            {at.slots.initialize_struct != 0, "initialize_struct"}});
    case Feature::keys:
        return first_unmet(
            {{at.slots.identical != 0, "identical"}, {at.slots.hash_value != 0, "hash_value"}});
    case Feature::sparse_delegates:
        return first_unmet({{at.slots.add_delegate != 0 || version < std::pair{4, 23}, "add_delegate"}});
    case Feature::new_object_notices:
        return first_unmet({{at.create_listeners != 0, "object_array.create_listeners"}});
    case Feature::moving_unreachable_flag:
        return first_unmet(
            {{at.unreachable_flag != nullptr || version != std::pair{5, 4}, "unreachable_flag"}});
    case Feature::new_objects:
        return first_unmet(
            {{game.construct_object != nullptr, "construct_object"}, {building.within != 0, "class.within"}});
    case Feature::new_functions:
        return first_unmet(
            {all_of(Feature::new_objects),
             all_of(Feature::hooks),
             all_of(Feature::keys),
             {building.chain_heads != 0, "struct.property_link"},
             {building.chain_links != 0, "property.link_next"},
             {building.param_count != 0, "function.param_count"},
             {building.function_map != 0, "class.function_map"},
             {building.function_cache != 0, "class.function_cache"},
             {building.field_constructor != 0 || at.property.is_object, "field_class.constructor"}});
    case Feature::new_classes:
        // What lies between a class's UStruct and its constructor tells the engine of its ancestors. If that
        // is no base chain it is a place in a tree of all classes, which only the engine can give.
        return first_unmet({all_of(Feature::new_functions),
                            {building.constructor != 0, "class.constructor"},
                            {building.config_name != 0, "class.config_name"},
                            {building.token_stream != 0, "class.token_stream"},
                            {at.structure.base_chain != 0 || building.class_chain != 0 ||
                                 building.constructor <= at.structure.end,
                             "class.base_chain"}});
    case Feature::new_references:
        return first_unmet({{game.assemble_token_stream != nullptr, "assemble_token_stream"},
                            {building.constructor != 0, "class.constructor"}});
    }
    return "";
}

} // namespace

std::vector<MissingFeature> missing_features(const Binding& binding) {
    std::vector<MissingFeature> missing;
    for (std::size_t index = 0; index < feature_names.size(); ++index) {
        if (const std::string_view key = missing_key(binding, static_cast<Feature>(index)); !key.empty()) {
            missing.push_back({feature_names[index], key});
        }
    }
    return missing;
}

void require(Feature feature) {
    if (const std::string_view key = missing_key(current(), feature); !key.empty()) {
        fail("{} are off in this game, since {} is not known; [{}] in uthunk.ini can give it",
             feature_names.at(static_cast<std::size_t>(feature)), key, section_of(key));
    }
}

} // namespace uthunk::engine
