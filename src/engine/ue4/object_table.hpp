#pragma once

// GUObjectArray, by the one thing that holds in every build: each object knows its index. Studios reorder
// the table's members, so each is told by its value.

#include "engine/discovery/findings.hpp"

#include <optional>

namespace uthunk::engine::discovery {

// Serial numbers count on from this.
inline constexpr std::int32_t first_serial = 1000;

struct ObjectArray {
    Address address = 0; // GUObjectArray
    Layout::Table table;
    Layout::Item item; // without `flags`, and with `serial` where items of that size have it

    [[nodiscard]] std::int32_t count() const { return peek<std::int32_t>(address, table.count); }
    [[nodiscard]] Address item_at(std::int32_t index) const;
    [[nodiscard]] Address object_at(std::int32_t index) const {
        return peek<Address>(item_at(index), item.object);
    }
};

// Takes the address of GUObjectArray, or that of the table within it, which dumpers print. `index_offset` is
// where an object has its index.
std::optional<ObjectArray> object_array_at(Address address, int index_offset);
std::optional<ObjectArray> find_object_array(const Image& image, int index_offset);

// Measures the members after the table, both of which the runtime writes to.
void measure_object_array_tail(Findings& findings, Address array, std::int32_t highest_serial);

} // namespace uthunk::engine::discovery
