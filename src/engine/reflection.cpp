#include "engine/reflection.hpp"

#include "engine/names.hpp"
#include "os/log.hpp"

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

using ValueOperation = void (*)(const void* property, void* value);
using StructOperation = void (*)(const void* type, void* value, std::int32_t count);

} // namespace

Property Property::next() const {
    return first_property_from(load<void*>(address_, layout().property.next));
}

std::string Property::class_name() const {
    const auto* type = load<const void*>(address_, layout().property.type);
    return to_string(load_name(type, layout().property.is_object ? layout().object.name : 0));
}

bool Property::is(Cast cast) const {
    const auto* type = load<const void*>(address_, layout().property.type);
    const int offset =
        layout().property.is_object ? layout().type.cast_flags : layout().field_class_cast_flags;
    return (load<std::uint64_t>(type, offset) & bit(cast)) != 0;
}

// The virtuals are fatal errors for a property that has the shortcut flag.
void Property::initialize_zeroed(void* value) const {
    if ((flags() & property_flag::zero_constructor) == 0) {
        virtual_function<ValueOperation>(address_, layout().slots.initialize_value)(address_, value);
    }
}

void Property::destroy(void* value) const {
    if ((flags() & property_flag::no_destructor) == 0) {
        virtual_function<ValueOperation>(address_, layout().slots.destroy_value)(address_, value);
    }
}

void Property::copy(void* to, const void* from, std::uint32_t count) const {
    if ((flags() & property_flag::plain_data) != 0) {
        std::memmove(to, from, std::size_t{count} * element_size());
    } else if (to != from) {
        using Copy = void (*)(const void*, void*, const void*, std::uint32_t);
        virtual_function<Copy>(address_, layout().slots.copy_values)(address_, to, from, count);
    }
}

bool Property::identical(const void* left, const void* right) const {
    using Identical = bool (*)(const void*, const void*, const void*, std::uint32_t port_flags);
    return virtual_function<Identical>(address_, layout().slots.identical)(address_, left, right, 0);
}

std::uint32_t Property::hash(const void* value) const {
    if ((flags() & property_flag::hashable) == 0) {
        fail("the engine has no hash for keys of this type");
    }
    using Hash = std::uint32_t (*)(const void*, const void*);
    return virtual_function<Hash>(address_, layout().slots.hash_value)(address_, value);
}

void Struct::initialize_zeroed(void* value) const {
    virtual_function<StructOperation>(address(), layout().slots.initialize_struct)(address(), value, 1);
}

void Struct::destroy(void* value) const {
    virtual_function<StructOperation>(address(), layout().slots.initialize_struct + 1)(address(), value, 1);
}

std::span<const ImplementedInterface> Class::own_interfaces() const {
    const auto list = get<TArray>(layout().type.interfaces);
    return {reinterpret_cast<const ImplementedInterface*>(list.data), static_cast<std::size_t>(list.count)};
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

void Function::set_native(bool native) const {
    const auto word = atomic_member<std::uint32_t>(*this, layout().function.flags);
    if (native) {
        word |= function_flag::native;
    } else {
        word &= ~function_flag::native;
    }
}

void Function::set_exec(Exec exec) const {
    atomic_member<Exec>(*this, layout().function.exec).store(exec);
}

void Function::set_event_graph(void* function) const {
    atomic_member<void*>(*this, layout().function.event_graph).store(function);
}

std::vector<std::pair<std::string, std::int64_t>> enum_values(Object enumeration) {
    const std::byte* table = enumeration.address() + layout().enumeration.names;
    const bool split = layout().enumeration.split;
    const auto untagged = [&](int offset) {
        return reinterpret_cast<const std::byte*>(load<std::uintptr_t>(table, offset) & ~std::uintptr_t{1});
    };
    const std::byte* names = untagged(0);
    const std::ptrdiff_t padded_name = (std::ptrdiff_t{layout().names.size} + 7) / 8 * 8;
    const std::ptrdiff_t name_stride = split ? layout().names.size : padded_name + 8;
    const std::ptrdiff_t value_stride = split ? 8 : name_stride;
    const auto count = load<std::int32_t>(table, split ? 16 : 8);

    std::vector<std::pair<std::string, std::int64_t>> entries;
    for (std::ptrdiff_t index = 0; index < count; ++index) {
        const std::byte* values = split ? untagged(8) : names + padded_name;
        entries.emplace_back(to_string(load_name(names, index * name_stride)),
                             load<std::int64_t>(values, index * value_stride));
    }
    return entries;
}

} // namespace uthunk::engine
