#include "builder/ue4/places.hpp"

#include "engine/features.hpp"
#include "engine/lookup.hpp"

namespace uthunk::builder::ue4 {

bool is_at_least(int major, int minor) {
    return std::pair{engine::layout().major, engine::layout().minor} >= std::pair{major, minor};
}

const FunctionPlaces& function_places() {
    static const FunctionPlaces places = [] {
        engine::require(engine::Feature::new_functions);
        const int value = (engine::layout().names.size + 7) / 8 * 8;
        const int next = value + 8;
        return FunctionPlaces{engine::layout().building,
                              {next, next + 4, next + 8, 8, next + 8},
                              value,
                              engine::find_function("/Script/Engine.KismetStringLibrary:Conv_StringToName")
                                  .first_property()
                                  .next()};
    }();
    return places;
}

const ClassPlaces& class_places() {
    static const ClassPlaces places = [] {
        engine::require(engine::Feature::new_classes);
        return ClassPlaces{engine::layout().building,
                           static_cast<int>(engine::core_class("Class").size() - sizeof(engine::TArray))};
    }();
    return places;
}

} // namespace uthunk::builder::ue4
