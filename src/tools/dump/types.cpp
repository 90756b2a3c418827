#include "tools/dump/types.hpp"

namespace uthunk::dump {
namespace {

bool is_uthunks_own(engine::Object object) {
    return object.outer() ? is_uthunks_own(object.outer()) : object.name() == "/Script/Uthunk";
}

} // namespace

bool is_type(engine::Object object) {
    using engine::Cast;
    return !object.is_template() &&
           (object.is(Cast::class_object) || object.is(Cast::script_struct) || object.is(Cast::enumeration) ||
            (object.is(Cast::function) && engine::Function(object).owner() == object.outer()));
}

std::vector<engine::Object> game_types() {
    std::vector<engine::Object> types;
    for (std::int32_t index = 0, count = engine::object_count(); index < count; ++index) {
        const engine::Object object = engine::live_object_at(index);
        if (object && is_type(object) && !object.is_loading() && !is_uthunks_own(object)) {
            types.push_back(object);
        }
    }
    return types;
}

} // namespace uthunk::dump
