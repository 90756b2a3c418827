#pragma once

#include "engine/reflection.hpp"

namespace uthunk::engine {

// A TSet, or a TMap, which is a set of pairs. It is the caller who constructs and destroys the elements.
class Set {
public:
    static constexpr std::uint32_t size_in_memory = 0x50;
    static constexpr std::int32_t none = -1;

    Set(const std::byte* address, const SetLayout& layout, Property key);

    [[nodiscard]] std::int32_t count() const;
    // The first slot in use at `from` or later, or none.
    [[nodiscard]] std::int32_t next_slot(std::int32_t from) const;
    [[nodiscard]] bool holds(std::int32_t slot) const;
    [[nodiscard]] std::byte* element(std::int32_t slot) const;

    // These two throw if the key's type has no hash.
    [[nodiscard]] std::int32_t find(const void* key) const;
    // Adds a zeroed element, filed under that key, which the caller must then move into it.
    std::int32_t add(const void* key);
    void remove(std::int32_t slot);
    // Frees its memory, and leaves it unusable.
    void release_storage() const;

private:
    struct Header;

    [[nodiscard]] std::uint32_t* bits() const;
    [[nodiscard]] std::int32_t* buckets() const;
    [[nodiscard]] std::int32_t& word(std::int32_t slot, std::int32_t offset) const;
    void link(std::int32_t slot, std::uint32_t hash);
    void reserve_buckets(std::int32_t elements);
    std::int32_t take_slot();

    Header& header_;
    const SetLayout& layout_;
    Property key_;
};

// As a set's or a map's property has them. The offset is that of a map's value within a pair.
SetLayout stored_set_layout(Property property);
std::uint32_t stored_value_offset(Property map);
void store_set_layout(Property property, const SetLayout& slots, std::int32_t value_offset = 0);

SetLayout set_layout(std::uint32_t size, std::uint32_t alignment);
// The offset of the value within a pair, and the layout of the set of pairs.
std::pair<std::int32_t, SetLayout> map_layout(std::uint32_t key_size, std::uint32_t key_alignment,
                                              std::uint32_t value_size, std::uint32_t value_alignment);

} // namespace uthunk::engine
