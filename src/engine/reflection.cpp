#include "engine/reflection.hpp"

#include "base/log.hpp"
#include "engine/discovery/image.hpp"
#include "engine/features.hpp"
#include "engine/generation.hpp"
#include "engine/names.hpp"

#include <atomic>

namespace uthunk::engine {
namespace {

// Before 4.25 properties share their list with functions.
Property first_property_from(void* field) {
    while (field != nullptr && !Property(field).is(Cast::property)) {
        field = load<void*>(field, layout().property.next);
    }
    return Property(field);
}

Function first_function_from(void* field) {
    while (field != nullptr && !Object(field).is(Cast::function)) {
        field = load<void*>(field, layout().object.next);
    }
    return Function(Object(field));
}

Function first_function(Struct type) {
    return first_function_from(load<void*>(type.address(), layout().structure.children));
}

Function next_function(Function function) {
    return first_function_from(load<void*>(function.address(), layout().object.next));
}

template <class T>
std::atomic_ref<T> atomic_member(Object object, int offset) {
    return std::atomic_ref(*reinterpret_cast<T*>(object.address() + offset));
}

} // namespace

Property Property::next() const {
    return first_property_from(load<void*>(address_, layout().property.next));
}

std::string Property::class_name() const {
    const auto* type = load<const void*>(address_, layout().property.type);
    return to_string(
        load_name(type, layout().property.is_object ? layout().object.name : layout().field_class_name));
}

bool Property::is(Cast cast) const {
    if (layout().property.is_object) {
        return Object(address_).is(cast);
    }
    const auto* type = load<const void*>(address_, layout().property.type);
    return (load<std::uint64_t>(type, layout().field_class_cast_flags) & bit(cast)) != 0;
}

std::uint64_t Property::flags() const {
    return generation().flags(*this);
}

BoolMasks Property::bool_masks() const {
    return generation().bool_masks(*this);
}

// The virtuals are fatal errors for a property that has the shortcut flag.
void Property::initialize_zeroed(void* value) const {
    if ((flags() & property_flag::zero_constructor) == 0) {
        generation().construct(*this, value);
    }
}

void Property::destroy(void* value) const {
    if ((flags() & property_flag::no_destructor) == 0) {
        generation().destroy(*this, value);
    }
}

void Property::copy(void* to, const void* from, std::uint32_t count) const {
    if ((flags() & property_flag::plain_data) != 0) {
        std::memmove(to, from, std::size_t{count} * element_size());
    } else if (to != from) {
        generation().copy(*this, to, from, count);
    }
}

bool Property::identical(const void* left, const void* right) const {
    if (layout().slots.identical == 0) {
        require(Feature::keys);
    }
    using Identical = bool (*)(const void*, const void*, const void*, std::uint32_t port_flags);
    return virtual_function<Identical>(address_, layout().slots.identical)(address_, left, right, 0);
}

std::uint32_t Property::hash(const void* value) const {
    if ((flags() & property_flag::hashable) == 0) {
        fail("the engine has no hash for keys of this type");
    }
    if (layout().slots.hash_value == 0) {
        require(Feature::keys);
    }
    using Hash = std::uint32_t (*)(const void*, const void*);
    return virtual_function<Hash>(address_, layout().slots.hash_value)(address_, value);
}

std::uint32_t Struct::alignment() const {
    return generation().alignment(*this);
}

std::uint32_t Struct::struct_flags() const {
    return generation().struct_flags(*this);
}

void Struct::initialize_zeroed(void* value) const {
    generation().construct(*this, value);
}

void Struct::destroy(void* value) const {
    generation().destroy(*this, value);
}

std::int32_t Struct::depth() const {
    if (layout().structure.base_chain != 0) {
        return get<std::int32_t>(layout().structure.depth);
    }
    return super() ? super().depth() + 1 : 0;
}

std::uint64_t Class::cast_flags() const {
    return generation().cast_flags(*this);
}

bool Class::is_interface() const {
    return generation().is_interface(*this);
}

std::span<const ImplementedInterface> Class::own_interfaces() const {
    const auto list = layout().type.interfaces != 0 ? get<TArray>(layout().type.interfaces) : TArray();
    return {reinterpret_cast<const ImplementedInterface*>(list.data), static_cast<std::size_t>(list.count)};
}

std::byte* find_object_member(Object object, std::string_view name) {
    const Property property = object ? object.type().find_property(name) : Property();
    return property && (property.is(Cast::object) || property.is(Cast::object_pointer))
               ? object.address() + property.offset()
               : nullptr;
}

Object read_object_member(Object object, std::string_view name) {
    const std::byte* place = find_object_member(object, name);
    return Object(place != nullptr ? load<void*>(place) : nullptr);
}

void* sub_object(Object object, const ImplementedInterface& implemented) {
    return generation().sub_object(object, implemented);
}

const ImplementedInterface* Class::find_interface(std::int32_t at_depth, const void* entry) const {
    for (Class type = *this; type; type = Class(type.super())) {
        for (const ImplementedInterface& implemented : type.own_interfaces()) {
            if (const Struct interface{Object(implemented.type)};
                interface && interface.has_ancestor(at_depth, entry)) {
                return &implemented;
            }
        }
    }
    return nullptr;
}

Property Struct::first_property() const {
    return first_property_from(get<void*>(layout().structure.properties));
}

std::vector<Function> Struct::own_functions() const {
    std::vector<Function> functions;
    for (Function function = first_function(*this); function; function = next_function(function)) {
        functions.push_back(function);
    }
    return functions;
}

Property Struct::find_property(std::string_view name) const {
    for (Struct type = *this; type; type = type.super()) {
        for (Property property = type.first_property(); property; property = property.next()) {
            if (name_equals(property.fname(), name)) {
                return property;
            }
        }
    }
    return {};
}

Function Struct::find_function(std::string_view name) const {
    for (Struct type = *this; type; type = type.super()) {
        for (Function function = first_function(type); function; function = next_function(function)) {
            if (name_equals(function.fname(), name)) {
                return function;
            }
        }
        for (const auto& implemented :
             is(Cast::class_object) ? Class(type).own_interfaces() : std::span<ImplementedInterface>()) {
            if (const Function function = Struct(Object(implemented.type)).find_function(name)) {
                return function;
            }
        }
    }
    return {};
}

Class Function::owner() const {
    const Object parent = outer();
    return Class(parent && parent.is(Cast::state) && !parent.is(Cast::class_object) ? parent.outer()
                                                                                    : parent);
}

// Discovery can confirm that offset only once a Blueprint is loaded, so each value is checked.
void* Function::event_graph() const {
    void* graph = layout().function.event_graph != 0 ? get<void*>(layout().function.event_graph) : nullptr;
    return graph != nullptr && discovery::peek<std::byte*>(discovery::as_address(graph),
                                                           layout().object.type) == type().address()
               ? graph
               : nullptr;
}

TArray Function::real_script() const {
    return generation().real_script(*this);
}

const std::byte* Function::bytecode() const {
    const TArray real = real_script();
    return real.count > 0 ? real.data : nullptr;
}

void Function::set_flags(std::uint32_t flags, bool on) const {
    const auto word = atomic_member<std::uint32_t>(*this, layout().function.flags);
    if (on) {
        word |= flags;
    } else {
        word &= ~flags;
    }
}

void Function::set_exec(Exec exec) const {
    publish(address() + layout().function.exec, reinterpret_cast<void*>(exec));
}

void Function::set_event_graph(void* function) const {
    if (function != nullptr || event_graph() != nullptr) {
        publish(address() + layout().function.event_graph, function);
    }
}

EnumValues enum_values(Object enumeration) {
    return generation().enum_values(enumeration);
}

} // namespace uthunk::engine
