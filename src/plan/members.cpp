#include "plan/members.hpp"

#include "engine/ue3/states.hpp"
#include "plan/authored_names.hpp"
#include "plan/describe.hpp"

namespace uthunk::plan {

Member find_member(engine::Class type, std::string_view name) {
    if (const engine::Property property = type.find_property(name)) {
        // Compiled code serves all the classes whose member has one declarer.
        engine::Struct declarer = type;
        while (declarer.super() && declarer.super().find_property(name).address() == property.address()) {
            declarer = declarer.super();
        }
        return PlacedField{field_of(property, declarer), {Place::direct, property.offset()}};
    }
    if (engine::ue3::is_overridden_in_a_state(type, name)) {
        return StateFunction{};
    }
    const engine::Function function = type.find_function(name);
    return function ? Member(function) : Member();
}

Member find_member(const Struct& type, std::string_view name) {
    const std::size_t number = find_field_number(type, name);
    if (number == 0) {
        return {};
    }
    const Field& field = type.fields[number - 1];
    return PlacedField{field, {Place::direct, field.offset}};
}

} // namespace uthunk::plan
