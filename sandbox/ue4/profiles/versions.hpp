// Stock Shipping builds for Windows, as public tools describe them. A row holds from its version to the next
// row's.
#pragma once

#include "common/schema/kinds.hpp"

namespace sandbox::versions {

// As MSVC numbers them: engine/abi.hpp converts them.
struct Slots {
    Version first;
    int process_event, initialize_struct, tick;
    int identical, copy_values, clear_value, initialize_value;
    int get_multicast_delegate; // before 4.23, where a property's table ends
    int malloc, realloc, free;
    int struct_construct, struct_destruct, struct_copy; // from 5.7 these are no longer virtuals
};

// No source gives 5.8's Tick, so it keeps its distance from ProcessEvent.
constexpr Slots slots[] = {
    {{4, 11}, 53, 66, 66, 67, 72, 78, 80, 88, 2, 3, 4, 3, 5, 21},
    {{4, 13}, 53, 66, 67, 68, 73, 79, 81, 89, 2, 3, 4, 3, 5, 21},
    {{4, 14}, 57, 70, 71, 72, 77, 83, 85, 93, 2, 3, 4, 3, 5, 21},
    {{4, 15}, 58, 71, 72, 73, 78, 84, 86, 94, 2, 3, 4, 3, 5, 21},
    {{4, 16}, 62, 75, 76, 77, 82, 88, 90, 98, 2, 3, 4, 3, 5, 21},
    {{4, 17}, 63, 76, 77, 78, 83, 89, 91, 99, 2, 3, 4, 3, 5, 21},
    {{4, 20}, 65, 78, 79, 80, 86, 92, 94, 102, 2, 3, 4, 3, 5, 21},
    {{4, 21}, 64, 79, 78, 79, 85, 91, 93, 101, 2, 3, 4, 3, 5, 21},
    {{4, 23}, 66, 81, 80, 81, 87, 93, 95, 103, 2, 3, 4, 3, 5, 21},
    {{4, 24}, 66, 81, 81, 81, 87, 93, 95, 103, 2, 3, 4, 3, 5, 21},
    {{4, 25}, 66, 84, 84, 16, 22, 28, 30, 38, 2, 4, 6, 3, 5, 21},
    {{4, 26}, 67, 85, 85, 17, 23, 29, 31, 38, 2, 4, 6, 3, 5, 21},
    {{4, 27}, 68, 86, 86, 17, 23, 29, 31, 38, 2, 4, 6, 3, 6, 22},
    {{5, 0}, 75, 94, 93, 17, 23, 29, 31, 38, 2, 4, 6, 3, 6, 25},
    {{5, 1}, 76, 95, 94, 22, 30, 36, 38, 45, 2, 4, 6, 2, 4, 12},
    {{5, 2}, 77, 96, 95, 22, 30, 38, 40, 47, 4, 6, 8, 2, 4, 12},
    {{5, 3}, 77, 96, 95, 22, 30, 38, 40, 47, 5, 7, 9, 2, 4, 12},
    {{5, 4}, 77, 96, 95, 22, 30, 38, 40, 51, 5, 7, 9, 2, 4, 12},
    {{5, 5}, 79, 98, 97, 25, 32, 40, 44, 60, 5, 7, 9, 2, 4, 12},
    {{5, 6}, 76, 95, 94, 23, 30, 38, 42, 58, 5, 7, 9, 2, 4, 14},
    {{5, 8}, 74, 93, 92, 23, 30, 38, 42, 58, 5, 7, 9, 2, 4, 14},
};

struct ClassOffsets {
    Version first;
    int flags, config_name, default_object, func_map, function_cache, interfaces, native_functions;
};

constexpr ClassOffsets classes[] = {
    {{4, 11}, 0xAC, 0xC8, 0xF8, 0x100, 0x150, 0x1F0, 0x210},
    {{4, 14}, 0xB4, 0xD0, 0x100, 0x108, 0x158, 0x1F8, 0x218},
    {{4, 15}, 0xB4, 0xD0, 0x100, 0x108, 0x158, 0x1F8, 0x240},
    {{4, 16}, 0xB4, 0xD0, 0x100, 0x110, 0x160, 0x200, 0x248},
    {{4, 18}, 0xB4, 0xD0, 0xF8, 0x100, 0x150, 0x1A0, 0x1E8},
    {{4, 21}, 0xB4, 0xD8, 0x100, 0x108, 0x158, 0x1B0, 0x1F8},
    {{4, 22}, 0xB4, 0xD0, 0xF8, 0x100, 0x150, 0x1A8, 0x1F0},
    {{4, 24}, 0xB4, 0xD0, 0xF8, 0x110, 0x160, 0x1B8, 0x200},
    {{4, 25}, 0xCC, 0xE8, 0x118, 0x130, 0x180, 0x1D8, 0x220},
    {{5, 0}, 0xD4, 0xE8, 0x110, 0x128, 0x178, 0x1D0, 0x220},
    {{5, 2}, 0xD4, 0xE8, 0x110, 0x128, 0x180, 0x1D8, 0x210},
    {{5, 3}, 0xD4, 0xE8, 0x110, 0x128, 0x180, 0x1D8, 0x1F0},
    {{5, 7}, 0xD4, 0xE8, 0x110, 0x130, 0x188, 0x1E0, 0x1F8},
    {{5, 8}, 0xD8, 0xF0, 0x118, 0x130, 0x190, 0x1E0, 0x200},
};

// In GUObjectArray.
struct ListenerOffsets {
    Version first;
    int create_listeners, serial_counter;
};

constexpr ListenerOffsets listeners[] = {
    {{4, 11}, 0x50, 0x98}, {{4, 17}, 0x150, 0x198}, {{4, 20}, 0x160, 0x1A8}, {{4, 22}, 0xE0, 0x128},
    {{4, 27}, 0x68, 0xB0}, {{5, 7}, 0x70, 0xB8},    {{5, 8}, 0x70, 0xE0},
};

template <class Row, std::size_t Count>
constexpr Row row_for(Version engine, const Row (&rows)[Count]) {
    Row found = rows[0];
    for (const Row& row : rows) {
        found = engine.at_least(row.first.major, row.first.minor) ? row : found;
    }
    return found;
}

} // namespace sandbox::versions
