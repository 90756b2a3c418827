#include "plan/containers.hpp"

#include "engine/arrays.hpp"
#include "plan/lifetime.hpp"

namespace uthunk::plan {

Elements elements_of(const Type& array, const std::byte* value) {
    if (array.kind == Kind::fixed_array) {
        return {const_cast<std::byte*>(value), array.count, array.element->size};
    }
    const auto header = engine::load<engine::TArray>(value);
    return {header.data, static_cast<std::size_t>(header.count), array.element->size};
}

std::byte* append(const Type& array, std::byte* value, std::size_t count) {
    const Type& element = *array.element;
    const Elements added{engine::append_zeroed(value, count, element.size, element.alignment), count,
                         element.size};
    for (std::size_t index = 0; needs_construction(element) && index < count; ++index) {
        initialize(element, added[index]);
    }
    return added.first;
}

std::int32_t insert(const Type& set, std::byte* value, std::byte* key) {
    engine::Set storage = set_of(set, value);
    const std::int32_t slot = storage.add(key);
    std::memcpy(storage.element(slot), key, set.element->size);
    std::memset(key, 0, set.element->size);
    initialize(*set.element, key);
    if (set.mapped) {
        initialize(*set.mapped, storage.element(slot) + set.mapped_offset);
    }
    return slot;
}

void erase(const Type& set, std::byte* value, std::int32_t slot) {
    engine::Set storage = set_of(set, value);
    destroy(*set.element, storage.element(slot));
    if (set.mapped) {
        destroy(*set.mapped, storage.element(slot) + set.mapped_offset);
    }
    storage.remove(slot);
}

void mark_set(const Type& optional, std::byte* value, bool set) {
    if (set == is_set(optional, value)) {
        return;
    }
    if (!set) {
        destroy(*optional.element, value);
    }
    std::memset(value, 0, optional.size);
    if (set) {
        initialize(*optional.element, value);
        value[optional.element->size] = std::byte{1};
    }
}

void clear(const Type& container, std::byte* value) {
    if (container.kind != Kind::array) {
        const engine::Set storage = set_of(container, value);
        for (auto slot = storage.next_slot(0); slot != engine::Set::none;
             slot = storage.next_slot(slot + 1)) {
            erase(container, value, slot);
        }
        return;
    }
    const Elements elements = elements_of(container, value);
    for (std::size_t index = 0; !container.element->plain && index < elements.count; ++index) {
        destroy(*container.element, elements[index]);
    }
    engine::free_array(value);
}

} // namespace uthunk::plan
