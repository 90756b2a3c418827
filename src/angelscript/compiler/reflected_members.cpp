// The members of classes and structs.

#include "angelscript/compiler/engine_functions.hpp"
#include "engine/names.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"

namespace uthunk::angelscript {
namespace {

constexpr std::uint32_t max_direct_offset = 32767;

// A member that the compiler cannot address by itself.
struct Place {
    const ValueType* type;
    plan::Type stored;
    std::uint32_t offset;
};

void get_member(const NativeCall& call) {
    const auto& [type, stored, offset] = call.data_as<Place>();
    std::byte* value = call.self() + offset;
    if (type->form == Form::boolean) {
        call.give(plan::read_bool(stored, value));
    } else if (type->form == Form::enumeration) {
        convert(stored, call.result(), type->script_size(), value, stored.size);
    } else {
        type->is_scalar() ? call.give_copy(*type, value) : call.give(value);
    }
}

void set_member(const NativeCall& call) {
    const auto& [type, stored, offset] = call.data_as<Place>();
    std::byte* value = call.self() + offset;
    if (type->form == Form::boolean) {
        plan::write_bool(stored, value, call.value<bool>(0));
    } else if (type->form == Form::enumeration) {
        convert(stored, value, stored.size, call.argument(0), type->script_size());
    } else {
        assign(*type, value, call.operand(0, *type));
    }
}

// `head` is a name, and `tail` follows the parameters.
void register_reading(Registry& registry, const ValueType& owner, const std::string& head, const Place& place,
                      std::string_view tail) {
    registry.method(
        owner,
        fmt::format("{}{} {}() const{}", place.type->name, place.type->is_scalar() ? "" : "&", head, tail),
        get_member, &registry.keep<Place>(place));
}

void register_writing(Registry& registry, const ValueType& owner, const std::string& head, const Place& place,
                      std::string_view tail) {
    const ValueType& type = *place.type;
    const Signature setter{
        nullptr, {{"", &type, type.is_scalar() ? Reference::none : Reference::in, !type.is_scalar()}}};
    registry.method(owner, declaration_of(setter, head).append(tail), set_member,
                    &registry.keep<Place>(place));
}

void register_property(Registry& registry, const ValueType& owner, const std::string& name,
                       const Place& place, bool is_writable = true) {
    const ValueType& type = *place.type;
    const bool is_odd = type.form == Form::boolean
                            ? place.stored.mask != UINT8_MAX || place.stored.size != 1
                            : type.form == Form::enumeration && place.stored.size != type.script_size();
    if (!is_odd && place.offset <= max_direct_offset && (is_writable || type.form != Form::object)) {
        registry.property(owner, fmt::format("{}{} {}", is_writable ? "" : "const ", type.name, name),
                          place.offset);
        return;
    }
    register_reading(registry, owner, "get_" + name, place, " property");
    if (is_writable) {
        register_writing(registry, owner, "set_" + name, place, " property");
    }
    registry.claim(owner, name);
}

Place place_of(Program& program, engine::Property property, engine::Struct owner) {
    const plan::Field field = plan::field_of(property, owner);
    return {&program.types.of(field.type), field.type, field.offset};
}

void register_engine_properties(Program& program, const ValueType& type, engine::Struct owner) {
    for (engine::Property property = owner.first_property(); property; property = property.next()) {
        for_each_spelling(
            program, type.name, engine::to_string(property.fname()), [&](const std::string& name) {
                const plan::Field field = plan::field_of(property, owner);
                if (field.type.kind == plan::Kind::sparse_multicast && type.form == Form::object) {
                    program.registry.property(
                        type, fmt::format("{} {}", register_sparse_event(program, field).name, name),
                        field.offset);
                } else {
                    register_property(program.registry, type, name,
                                      {&program.types.of(field.type), field.type, field.offset});
                }
            });
    }
}

// GetX() and SetX(Value) for a member X that has no such functions.
void register_member_functions(Program& program, const ValueType& type, engine::Struct owner) {
    for (engine::Property property = owner.first_property(); property; property = property.next()) {
        for (const std::string verb : {"Get", "Set"}) {
            for_each_spelling(
                program, type.name, verb + engine::to_string(property.fname()), [&](const std::string& name) {
                    if (type.form != Form::object || !owner.find_function(name)) {
                        (verb == "Get" ? register_reading : register_writing)(
                            program.registry, type, name, place_of(program, property, owner), "");
                    }
                });
        }
    }
}

// A class inherits, and a struct has to repeat the members of its ancestors.
template <class Visit>
void for_each_declarer(const ValueType& type, Visit visit) {
    for (engine::Struct owner(type.script == nullptr ? type.reflected : engine::Object()); owner;
         owner = type.form == Form::object ? engine::Struct() : owner.super()) {
        visit(owner);
    }
}

} // namespace

void register_member_getter(Program& program, const ValueType& type, engine::Property property,
                            const std::string& name) {
    register_reading(program.registry, type, "get_" + name,
                     place_of(program, property, engine::Struct(type.reflected)), " property");
}

void register_members(Program& program, const ValueType& type) {
    for (std::size_t index = 0; index < type.fields.size(); ++index) {
        const Field& field = type.fields[index];
        const Place place{field.type, field.type->planned, field.offset};
        if (type.script != nullptr) {
            program.faults.attempt(type.script->file, type.script->properties[index].line,
                                   [&] { register_property(program.registry, type, field.name, place); });
            continue;
        }
        // A map's element, whose key cannot change.
        register_property(program.registry, type, field.name, place, index != 0);
        if (index != 0) {
            register_writing(program.registry, type, "SetValue", place, "");
        }
        program.registry.method(type,
                                fmt::format("{}{}{} Get{}() const",
                                            index == 0 && !field.type->is_scalar() ? "const " : "",
                                            field.type->name, field.type->is_scalar() ? "" : "&", field.name),
                                get_member, &program.registry.keep<Place>(place));
    }
    register_methods(program, type);
    for_each_declarer(type, [&](engine::Struct owner) { register_engine_properties(program, type, owner); });
    const bool is_engine_class = type.form == Form::object && type.script == nullptr;
    if (is_engine_class) {
        register_engine_methods(program, type);
    }
    if (type.form == Form::object) {
        register_object_methods(program, type);
    } else if (has_arithmetic(type)) {
        register_arithmetic(program, type);
    }
    register_library_mixins(program, type);
    if (is_engine_class) {
        register_engine_accessors(program, type);
    }
    for_each_declarer(type, [&](engine::Struct owner) { register_member_functions(program, type, owner); });
}

} // namespace uthunk::angelscript
