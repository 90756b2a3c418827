#pragma once

#include "engine/engine.hpp"

namespace uthunk::engine::ue4 {

// The item of the attached game's object array.
inline std::byte* item_at(std::int32_t index) {
    const Layout::Table& table = layout().table;
    auto* items = load<std::byte*>(current().object_array, table.items);
    if (table.chunk_size != 0) {
        items = load<std::byte*>(items, std::ptrdiff_t{8} * (index / table.chunk_size));
        index %= table.chunk_size;
    }
    return items + std::ptrdiff_t{index} * layout().item.size;
}

} // namespace uthunk::engine::ue4
