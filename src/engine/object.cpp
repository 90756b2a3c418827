#include "engine/generation.hpp"
#include "engine/names.hpp"
#include "os/memory.hpp"

#include <atomic>

namespace uthunk::engine {

std::string Object::name() const {
    return to_string(fname());
}

std::string Object::path() const {
    const Object parent = outer();
    if (!parent) {
        return name();
    }
    const bool is_subobject_of_asset = parent.outer() && !parent.outer().outer();
    return parent.path() + (is_subobject_of_asset ? generation().subobject_separator() : '.') + name();
}

std::string Object::full_name() const {
    return type().name() + ' ' + path();
}

void Object::add_flags(std::uint32_t flags) const {
    std::atomic_ref(*reinterpret_cast<std::uint32_t*>(address_ + layout().object.flags)) |= flags;
}

Handle Object::handle() const {
    return generation().handle_of(*this);
}

bool Object::is_alive() const {
    return live_object_at(index()) == *this;
}

bool Object::is_loading() const {
    return generation().is_loading(*this) || (is(Cast::function) && outer() && outer().is_loading()) ||
           (is_template() && generation().is_loading(type()));
}

std::int32_t object_count() {
    return generation().object_count();
}

Object object_at(std::int32_t index) {
    return generation().object_at(index);
}

Object live_object_at(std::int32_t index) {
    return generation().live_object_at(index);
}

Object object_if_any(const void* address) {
    const auto place =
        reinterpret_cast<std::uintptr_t>(address) + static_cast<unsigned>(layout().object.index);
    std::int32_t index = -1;
    const bool has_slot = os::try_read(place, &index, sizeof index) && index >= 0 && index < object_count();
    return has_slot && object_at(index).address() == address ? object_at(index) : Object();
}

Object resolve(FWeakObjectPtr weak) {
    return weak.serial != 0 && weak.index >= 0 && weak.index < object_count() ? generation().resolve(weak)
                                                                              : Object();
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
        address -= alignof(std::int32_t); // UE3 may pack an interface's vtable pointer so
        index = Object(address).index();
    }
    return Object(address);
}

} // namespace uthunk::engine
