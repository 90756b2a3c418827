#pragma once

// What UE3 does in one way and UE4 and UE5 in another. Whatever differs only in place is in the Layout.
// The views in the other headers are the way to use it.

#include "engine/reflection.hpp"

namespace uthunk::engine {

struct NameEntry {
    const std::byte* text;
    std::size_t length;
    bool wide;
};

// An entry whose text ends with a NUL.
NameEntry terminated_entry(const std::byte* entry, const Layout::Names& names);

class Generation {
public:
    // Completes `engine`, which is current, on the game thread. Throws if the game is not as it was found.
    virtual void attach(Engine& engine) const = 0;
    // Has `begin_frame` and `advance` (tick.hpp) run once in each frame. Returns what belongs in the tick
    // slot.
    [[nodiscard]] virtual void* tick_hook(const Layout& found, void* original) const = 0;

    [[nodiscard]] virtual std::string_view core_package() const = 0;
    // What stands before the names of an asset's parts in a path.
    [[nodiscard]] virtual char subobject_separator() const = 0;

    [[nodiscard]] virtual std::int32_t object_count() const = 0;
    [[nodiscard]] virtual Object object_at(std::int32_t index) const = 0;
    [[nodiscard]] virtual Object live_object_at(std::int32_t index) const = 0;
    [[nodiscard]] virtual bool is_loading(Object object) const = 0;
    [[nodiscard]] virtual Handle handle_of(Object object) const = 0;
    // Of a slot that there is.
    [[nodiscard]] virtual Object resolve(FWeakObjectPtr weak) const = 0;
    // Gives every object the collector's mark that `reached` has. Other threads may be marking too.
    virtual void mark_all_as(Object reached) const = 0;

    [[nodiscard]] virtual NameEntry name_entry(std::uint32_t id) const = 0;
    // Assigns to the engine's FName.
    virtual void make_name(const TArray& string, void* name) const = 0;

    [[nodiscard]] virtual std::uint64_t cast_flags(Class type) const = 0;
    [[nodiscard]] virtual bool is_interface(Class type) const = 0;
    // Null where a Blueprint implements the interface.
    [[nodiscard]] virtual void* sub_object(Object object, const ImplementedInterface& implemented) const = 0;
    [[nodiscard]] virtual std::uint32_t alignment(Struct type) const = 0;
    [[nodiscard]] virtual std::uint32_t struct_flags(Struct type) const = 0;
    [[nodiscard]] virtual std::uint64_t flags(Property property) const = 0;
    [[nodiscard]] virtual BoolMasks bool_masks(Property property) const = 0;
    [[nodiscard]] virtual EnumValues enum_values(Object enumeration) const = 0;
    [[nodiscard]] virtual TArray real_script(Function function) const = 0;

    // For values that are more than bytes.
    virtual void construct(Property property, void* value) const = 0;
    virtual void destroy(Property property, void* value) const = 0;
    virtual void copy(Property property, void* to, const void* from, std::uint32_t count) const = 0;
    virtual void construct(Struct type, void* value) const = 0;
    virtual void destroy(Struct type, void* value) const = 0;

    [[nodiscard]] virtual bool delegates_hold_pointers() const = 0;

protected:
    Generation() = default;
    Generation(const Generation&) = default;
    Generation& operator=(const Generation&) = default;
    ~Generation() = default;
};

// UE4's also serves UE5.
const Generation& ue4_generation();
const Generation& ue3_generation();

} // namespace uthunk::engine
