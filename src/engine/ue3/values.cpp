#include "engine/ue3/values.hpp"

#include "engine/arrays.hpp"
#include "engine/names.hpp"

#include <algorithm>
#include <array>

namespace uthunk::engine::ue3 {
namespace {

Struct struct_of(Property property) {
    return Struct(Object(property.extra<void*>()));
}

// Null for a string.
Property element_of(Property property) {
    return Property(property.is(Cast::array) ? property.extra<void*>() : nullptr);
}

template <class Visit>
void for_each_owning_field(Struct type, Visit visit) {
    for (; type; type = type.super()) {
        for (Property field = type.first_property(); field; field = field.next()) {
            if (owns_memory(field)) {
                visit(field);
            }
        }
    }
}

std::uint32_t count_of(const TArray& array) {
    return array.data != nullptr ? static_cast<std::uint32_t>(array.count) : 0;
}

// Gives values that were copied as bytes their own memory.
void unshare(Property property, std::byte* first, std::uint32_t count) {
    for (std::size_t index = 0; index < count; ++index) {
        std::byte* value = first + index * property.element_size();
        if (property.is(Cast::struct_property)) {
            for_each_owning_field(struct_of(property), [&](Property field) {
                unshare(field, value + field.offset(), field.array_dim());
            });
            continue;
        }
        const auto shared = load<TArray>(value);
        const Property element = element_of(property);
        const std::size_t size =
            std::size_t{count_of(shared)} * (element ? element.element_size() : sizeof(char16_t));
        std::byte* own = size != 0 ? allocate(size) : nullptr;
        store(value, 0, own != nullptr ? TArray{own, shared.count, shared.count} : TArray());
        if (own != nullptr) {
            std::memcpy(own, shared.data, size);
            if (element && owns_memory(element)) {
                unshare(element, own, count_of(shared));
            }
        }
    }
}

} // namespace

std::uint32_t alignment_of(Struct type) {
    const auto is_named = [&](std::string_view name) { return name_equals(type.fname(), name); };
    if (!type.is(Cast::class_object) && name_equals(type.outer().fname(), "Object") &&
        std::ranges::any_of(std::array{"Quat", "Plane", "Vector4", "SHVector"}, is_named)) {
        return 16;
    }
    const bool packs_to_4 = layout().frame.node % 8 != 0;
    std::uint32_t alignment = type.super() && !type.is(Cast::function) ? alignment_of(type.super()) : 4;
    for (Property member = type.first_property(); member; member = member.next()) {
        const bool is_wide = !packs_to_4 && member.element_size() >= 8 && !member.is(Cast::name);
        alignment = std::max(alignment, member.is(Cast::struct_property) ? alignment_of(struct_of(member))
                                        : is_wide                        ? 8U
                                                                         : 4U);
    }
    return alignment;
}

bool owns_memory(Property property) {
    return property.is(Cast::struct_property) ? owns_memory(struct_of(property))
                                              : property.is(Cast::string) || property.is(Cast::array);
}

bool owns_memory(Struct type) {
    bool any = false;
    for_each_owning_field(type, [&](Property) { any = true; });
    return any;
}

void destroy_values(Property property, std::byte* first, std::uint32_t count) {
    for (std::size_t index = 0; index < count; ++index) {
        std::byte* value = first + index * property.element_size();
        if (property.is(Cast::struct_property)) {
            destroy_fields(struct_of(property), value);
            continue;
        }
        if (const Property element = element_of(property); element && owns_memory(element)) {
            destroy_values(element, load<TArray>(value).data, count_of(load<TArray>(value)));
        }
        free_array(value);
    }
}

void destroy_fields(Struct type, std::byte* value) {
    for_each_owning_field(
        type, [&](Property field) { destroy_values(field, value + field.offset(), field.array_dim()); });
}

void copy_values(Property property, std::byte* to, const std::byte* from, std::uint32_t count) {
    // The source may lie inside what the target owns, so that goes last.
    const std::size_t size = std::size_t{count} * property.element_size();
    std::vector<std::byte> previous(to, to + size);
    std::memmove(to, from, size);
    unshare(property, to, count);
    destroy_values(property, previous.data(), count);
}

} // namespace uthunk::engine::ue3
