#pragma once

// Views of the engine's reflection objects. None owns or caches anything.

#include "engine/object.hpp"

#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace uthunk::engine {

class Function;

// FBoolProperty's own members.
struct BoolMasks {
    std::uint8_t field_size;
    std::uint8_t byte_offset;
    std::uint8_t byte_mask;
    std::uint8_t field_mask;
};

// An FProperty, or before 4.25 a UProperty.
class Property {
public:
    Property() = default;
    explicit Property(void* address) : address_(static_cast<std::byte*>(address)) {}

    explicit operator bool() const { return address_ != nullptr; }
    [[nodiscard]] std::byte* address() const { return address_; }

    // The next one declared by the same type.
    [[nodiscard]] Property next() const;
    [[nodiscard]] FName fname() const { return load_name(address_, layout().property.name); }
    // Such as "IntProperty".
    [[nodiscard]] std::string class_name() const;
    [[nodiscard]] bool is(Cast cast) const;
    // In UE4's terms, whatever the engine.
    [[nodiscard]] std::uint64_t flags() const;
    [[nodiscard]] std::uint64_t stored_flags() const {
        return load<std::uint64_t>(address_, layout().property.flags);
    }
    [[nodiscard]] std::uint32_t offset() const { return word(layout().property.offset); }
    [[nodiscard]] std::uint32_t element_size() const { return word(layout().property.element_size); }
    [[nodiscard]] std::uint32_t array_dim() const { return word(layout().property.array_dim); }

    // The members that each kind adds, by their offset from the first.
    template <class T>
    [[nodiscard]] T extra(int offset = 0) const {
        return load<T>(address_, layout().property.end + offset);
    }

    [[nodiscard]] BoolMasks bool_masks() const;

    // Both take the value's address, and cover all elements of a fixed array.
    void initialize_zeroed(void* value) const;
    void destroy(void* value) const;

    // Onto `count` initialised elements.
    void copy(void* to, const void* from, std::uint32_t count) const;
    [[nodiscard]] bool identical(const void* left, const void* right) const;
    // Throws if the type has no hash.
    [[nodiscard]] std::uint32_t hash(const void* value) const;

private:
    [[nodiscard]] std::uint32_t word(int offset) const { return load<std::uint32_t>(address_, offset); }

    std::byte* address_ = nullptr;
};

class Struct : public Object {
public:
    Struct() = default;
    explicit Struct(Object object) : Object(object) {}

    [[nodiscard]] Struct super() const { return Struct(object_member(layout().structure.super)); }
    [[nodiscard]] std::uint32_t size() const { return get<std::uint32_t>(layout().structure.size); }
    [[nodiscard]] std::uint32_t alignment() const;
    // Of a UScriptStruct.
    [[nodiscard]] std::uint32_t struct_flags() const;

    void initialize_zeroed(void* value) const;
    void destroy(void* value) const;

    // The number of ancestors, and what a subtype's base chain holds at that index.
    [[nodiscard]] std::int32_t depth() const;
    [[nodiscard]] const void* chain_entry() const { return address() + layout().structure.base_chain; }
    [[nodiscard]] bool has_ancestor(std::int32_t at_depth, const void* entry) const {
        const Layout::Struct& at = layout().structure;
        if (at.base_chain != 0) {
            return at_depth <= get<std::int32_t>(at.depth) &&
                   get<const void* const*>(at.base_chain)[at_depth] == entry;
        }
        Struct type = *this;
        while (type && type.address() != entry) {
            type = type.super();
        }
        return bool(type);
    }
    [[nodiscard]] bool derives_from(Struct base) const {
        return has_ancestor(base.depth(), base.chain_entry());
    }

    // These two leave out what is inherited.
    [[nodiscard]] Property first_property() const;
    [[nodiscard]] std::vector<Function> own_functions() const;

    // These two search the ancestors as well, and ignore case. A class also has its interfaces' functions.
    [[nodiscard]] Property find_property(std::string_view name) const;
    [[nodiscard]] Function find_function(std::string_view name) const;
};

struct ImplementedInterface {
    void* type;
    // UE3 has a pointer in place of these two, so use sub_object().
    std::int32_t offset; // of the sub-object
    bool in_blueprint;
};

class Class : public Struct {
public:
    Class() = default;
    explicit Class(Object object) : Struct(object) {}

    [[nodiscard]] std::uint32_t class_flags() const { return get<std::uint32_t>(layout().type.flags); }
    [[nodiscard]] std::uint64_t cast_flags() const;
    [[nodiscard]] Object default_object() const { return object_member(layout().type.default_object); }

    [[nodiscard]] bool is_interface() const;
    // Without those of its ancestors.
    [[nodiscard]] std::span<const ImplementedInterface> own_interfaces() const;
    // How it implements the interface with that depth and chain entry, or null.
    [[nodiscard]] const ImplementedInterface* find_interface(std::int32_t at_depth, const void* entry) const;
};

class Function : public Struct {
public:
    Function() = default;
    explicit Function(Object object) : Struct(object) {}

    // The class that declares it, or that declares the state that does.
    [[nodiscard]] Class owner() const;
    [[nodiscard]] std::uint32_t function_flags() const { return get<std::uint32_t>(layout().function.flags); }
    [[nodiscard]] Exec exec() const { return get<Exec>(layout().function.exec); }
    [[nodiscard]] void* event_graph() const;
    [[nodiscard]] TArray script() const { return get<TArray>(layout().structure.script); }
    // Its script as it is without hooks, and the start of that, which is null if it is empty.
    [[nodiscard]] TArray real_script() const;
    [[nodiscard]] const std::byte* bytecode() const;

    // Each is one atomic store, since other threads may be calling the function.
    void set_flags(std::uint32_t flags, bool on) const;
    void set_native(bool native) const { set_flags(function_flag::native, native); }
    void set_exec(Exec exec) const;
    void set_event_graph(void* function) const;
};

// Where the object has its pointer to another. Null if it is null, or has no such property.
std::byte* find_object_member(Object object, std::string_view name);
// What that points to, or null.
Object read_object_member(Object object, std::string_view name);

// The part of the object that C++ sees as the interface. Null where a Blueprint implements it.
void* sub_object(Object object, const ImplementedInterface& implemented);

// The names as stored, so a scoped enum's have their "EType::".
using EnumValues = std::vector<std::pair<std::string, std::int64_t>>;
EnumValues enum_values(Object enumeration);

inline Class Object::type() const {
    return Class(object_member(layout().object.type));
}

inline bool Object::is(Cast cast) const {
    return (type().cast_flags() & bit(cast)) != 0;
}

} // namespace uthunk::engine
