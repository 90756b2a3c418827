#include "engine/names.hpp"
#include "engine/reflection.hpp"

#include <atomic>

namespace uthunk::engine {
namespace {

ObjectChunks object_chunks() {
    return load<ObjectChunks>(current().object_array, ObjectChunks::offset);
}

std::byte* item_at(std::int32_t index) {
    const ObjectChunks array = object_chunks();
    const std::int32_t per_chunk = array.capacity / array.max_chunks;
    return array.chunks[index / per_chunk] + std::ptrdiff_t{index % per_chunk} * layout().item.size;
}

std::atomic_ref<std::int32_t> atomic_at(std::byte* address) {
    return std::atomic_ref(*reinterpret_cast<std::int32_t*>(address));
}

} // namespace

std::string Object::name() const {
    return to_string(fname());
}

std::string Object::path() const {
    const Object parent = outer();
    if (!parent) {
        return name();
    }
    const bool is_subobject_of_asset = parent.outer() && !parent.outer().outer();
    return parent.path() + (is_subobject_of_asset ? ':' : '.') + name();
}

std::string Object::full_name() const {
    return type().name() + ' ' + path();
}

Handle Object::handle() const {
    std::byte* item = item_at(index());
    const auto serial = atomic_at(item + layout().item.serial);
    if (serial.load() == 0) {
        // The engine's threads do the same, and the first one wins.
        std::int32_t none = 0;
        serial.compare_exchange_strong(none, ++atomic_at(current().object_array + layout().serial_counter));
    }
    return {address_, item, serial.load()};
}

bool Object::is_alive() const {
    return !has_dead_flag(item_at(index()), *this);
}

bool Object::is_template() const {
    return (flags() & (object_flag::class_default | object_flag::archetype)) != 0;
}

std::int32_t object_count() {
    return object_chunks().count;
}

Object live_object_at(std::int32_t index) {
    const std::byte* item = item_at(index);
    const Object object(load<void*>(item, layout().item.object));
    return object && !has_dead_flag(item, object) ? object : Object();
}

} // namespace uthunk::engine
