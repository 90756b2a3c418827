#include "engine/names.hpp"
#include "engine/reflection.hpp"
#include "os/memory.hpp"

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

Object object_at(std::int32_t index) {
    const std::byte* item = item_at(index);
    const bool condemned = (load<std::uint32_t>(item, layout().item.flags) & unreachable_item_flag) != 0;
    return Object(condemned ? nullptr : load<void*>(item, layout().item.object));
}

Object resolve(FWeakObjectPtr weak) {
    const bool exists = weak.serial != 0 && weak.index >= 0 && weak.index < object_count() &&
                        load<std::int32_t>(item_at(weak.index), layout().item.serial) == weak.serial;
    return exists ? live_object_at(weak.index) : Object();
}

FWeakObjectPtr make_weak(Object object) {
    return object ? FWeakObjectPtr{object.index(), object.handle().serial} : FWeakObjectPtr{};
}

Object object_around(void* sub_object) {
    const auto is_at = [](std::int32_t index, const std::byte* address) {
        return index >= 0 && index < object_count() && object_at(index).address() == address;
    };
    auto* address = static_cast<std::byte*>(sub_object);
    // Only this first read can lie past the object's end.
    std::int32_t index = -1;
    os::try_read(reinterpret_cast<std::uintptr_t>(address + layout().object.index), &index, sizeof index);
    while (!is_at(index, address)) {
        address -= alignof(void*);
        index = Object(address).index();
    }
    return Object(address);
}

Object live_object_at(std::int32_t index) {
    const std::byte* item = item_at(index);
    const Object object(load<void*>(item, layout().item.object));
    return object && !has_dead_flag(item, object) ? object : Object();
}

} // namespace uthunk::engine
