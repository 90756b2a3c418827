#pragma once

#include "engine/engine.hpp"
#include "engine/flags.hpp"

#include <string>

namespace uthunk::engine {

class Class;

// A UObject that is known not to have been freed. To keep one across frames, keep its Handle.
class Object {
public:
    Object() = default;
    explicit Object(void* address) : address_(static_cast<std::byte*>(address)) {}

    explicit operator bool() const { return address_ != nullptr; }
    bool operator==(const Object&) const = default;

    [[nodiscard]] std::byte* address() const { return address_; }
    [[nodiscard]] std::uint32_t flags() const { return get<std::uint32_t>(layout().object.flags); }
    // Whether it has any of those, which in UE3 may lie in a second word.
    [[nodiscard]] bool has_flags(std::uint64_t any) const {
        return (get<std::uint64_t>(layout().object.flags) & any) != 0;
    }
    void add_flags(std::uint32_t flags) const;
    [[nodiscard]] std::int32_t index() const { return get<std::int32_t>(layout().object.index); }
    [[nodiscard]] FName fname() const { return load_name(address_, layout().object.name); }
    [[nodiscard]] Object outer() const { return object_member(layout().object.outer); }
    [[nodiscard]] inline Class type() const;
    [[nodiscard]] inline bool is(Cast cast) const;

    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::string path() const;
    // The class's name, a space and the path.
    [[nodiscard]] std::string full_name() const;

    // Gives the object a serial number if it has none yet.
    [[nodiscard]] Handle handle() const;
    // False from the moment it is destroyed, which is before it is freed.
    [[nodiscard]] bool is_alive() const;
    // The loader has made it, or the class of a function, and has yet to finish it. Searches pass over those.
    [[nodiscard]] bool is_loading() const;
    // A default object or an archetype.
    [[nodiscard]] bool is_template() const { return has_flags(layout().object.template_flags); }

protected:
    template <class T>
    [[nodiscard]] T get(int offset) const {
        return load<T>(address_, offset);
    }
    [[nodiscard]] Object object_member(int offset) const { return Object(get<void*>(offset)); }

private:
    std::byte* address_ = nullptr;
};

// Whether an item that has had an object still has that one. The engine's own say so by their serial alone.
inline bool is_up_to_date(const std::byte* item) {
    const Layout::Marks& marks = layout().marks;
    if (marks.objects == nullptr) {
        return true;
    }
    const auto& slot = *reinterpret_cast<const MarkedSlot*>(item);
    return load<std::byte*>(load<TArray>(marks.objects).data, slot.place) == slot.object &&
           (Object(slot.object).flags() & marks.known) != 0 &&
           load<void*>(slot.object, layout().object.type) == slot.type;
}

// True until the engine frees the object.
inline bool exists(const Handle& handle) {
    return load<std::int32_t>(handle.item, layout().item.serial) == handle.serial &&
           is_up_to_date(handle.item);
}

inline std::uint32_t moving_unreachable_flag() {
    return layout().unreachable_flag != nullptr ? *layout().unreachable_flag : 0;
}

inline bool has_dead_flag(const std::byte* item, Object object) {
    const std::uint32_t dead = layout().dead_item_flags | moving_unreachable_flag();
    return (load<std::uint32_t>(item, layout().item.flags) & dead) != 0 ||
           object.has_flags(layout().object.dead_flags);
}

inline bool is_alive(const Handle& handle) {
    return exists(handle) && !has_dead_flag(handle.item, Object(handle.object));
}

std::int32_t object_count();
// The object in that slot, unless the collector has condemned it: another thread may be freeing that one.
// It may be destroyed, or still under construction.
Object object_at(std::int32_t index);
// The same if it is alive, else null.
Object live_object_at(std::int32_t index);

// The object at that address, which may hold anything or be unmapped. Null if it is none.
Object object_if_any(const void* address);

// Null unless the object is alive.
Object resolve(FWeakObjectPtr weak);
FWeakObjectPtr make_weak(Object object);

// The object that holds this interface sub-object, which may be the object itself.
Object object_around(void* sub_object);

} // namespace uthunk::engine
