#include "engine/layout.hpp"

#include "engine/values.hpp"

#include <array>

namespace uthunk::engine {
namespace {

// The shapes of each type, named after the first version that has them.
constexpr Layout::Struct struct_4_11{0x38, 0x40, 0x44, 0x48, 0x88, 0, 0, 0x30, 0x38};
constexpr Layout::Struct struct_4_22{0x48, 0x50, 0x54, 0x58, 0x98};
constexpr Layout::Struct struct_4_25{0x50, 0x58, 0x5C, 0x60, 0xB0};

constexpr Layout::Class class_4_11{0xAC, 0xB0, 0xF8, 0x1F0};
constexpr Layout::Class class_4_14{0xB4, 0xB8, 0x100, 0x1F8};
constexpr Layout::Class class_4_16{0xB4, 0xB8, 0x100, 0x200};
constexpr Layout::Class class_4_18{0xB4, 0xB8, 0xF8, 0x1A0};
constexpr Layout::Class class_4_21{0xB4, 0xB8, 0x100, 0x1B0};
constexpr Layout::Class class_4_22{0xB4, 0xB8, 0xF8, 0x1A8};
constexpr Layout::Class class_4_24{0xB4, 0xB8, 0xF8, 0x1B8};
constexpr Layout::Class class_4_25{0xCC, 0xD0, 0x118, 0x1D8};
constexpr Layout::Class class_5_0{0xD4, 0xD8, 0x110, 0x1D0};
constexpr Layout::Class class_5_2{0xD4, 0xD8, 0x110, 0x1D8};
constexpr Layout::Class class_5_7{0xD4, 0xD8, 0x110, 0x1E0};
constexpr Layout::Class class_5_8{0xD8, 0xE0, 0x118, 0x1E0};

constexpr Layout::Property property_4_11{true, 0x10, 0x28, 0x18, 0x30, 0x34, 0x38, 0x50, 0x78};
constexpr Layout::Property property_4_18{true, 0x10, 0x28, 0x18, 0x30, 0x34, 0x38, 0x44, 0x70};
constexpr Layout::Property property_4_25{false, 0x08, 0x20, 0x28, 0x38, 0x3C, 0x40, 0x4C, 0x78};
constexpr Layout::Property property_5_3{false, 0x08, 0x18, 0x20, 0x30, 0x34, 0x38, 0x44, 0x70};

constexpr std::uint32_t garbage = 1U << 21;
constexpr std::uint32_t pending_kill = 1U << 29; // has other meanings from 5.4

constexpr Layout stock(int major, int minor, const Layout::Struct& structure, const Layout::Class& type,
                       const Layout::Property& property, const Layout::Slots& slots) {
    const auto since = [&](int first_major, int first_minor) {
        return major > first_major || (major == first_major && minor >= first_minor);
    };
    Layout layout;
    layout.major = major;
    layout.minor = minor;
    layout.structure = structure;
    layout.type = type;
    layout.property = property;
    layout.slots = slots;
    layout.function = {structure.end, structure.end + 0x18, structure.end + 0x28};
    layout.item = since(5, 7)    ? Layout::Item{.object = 8, .flags = 4}
                  : since(4, 13) ? Layout::Item{.object = 0, .flags = 8}
                                 : Layout::Item{.object = 0, .flags = 8, .serial = 0xC, .size = 0x10};
    layout.table = since(5, 8)    ? Layout::Table{.items = 0, .count = 8, .first_collected = 0x20}
                   : since(4, 20) ? Layout::Table{}
                                  : Layout::Table{.count = 0x1C, .chunk_size = 0};
    layout.dead_item_flags =
        unreachable_item_flag | (since(5, 0) ? garbage : 0) | (since(5, 4) ? 0 : pending_kill);
    layout.create_listeners = since(5, 7)    ? 0x70
                              : since(4, 27) ? 0x68
                              : since(4, 22) ? 0xE0
                              : since(4, 20) ? 0x160
                              : since(4, 17) ? 0x150
                                             : 0x50;
    layout.serial_counter = layout.create_listeners + (since(5, 8) ? 0x70 : 0x48);
    layout.field_class_name = since(5, 8) ? 8 : 0;
    layout.field_class_cast_flags = layout.field_class_name + (since(5, 7) ? 0x18 : 0x10);
    layout.building.construction_takes_struct = since(4, 26);
    layout.array_inner = since(5, 3) ? 8 : 0;
    layout.enumeration.split = since(5, 7);
    layout.frame = frame_with_chain_at(since(5, 1) ? 0x88 : 0x80);
    return layout;
}

// Slots: ProcessEvent, Tick, DestroyValueInternal, InitializeValueInternal, Malloc, Realloc, Free, Identical,
// CopyValuesInternal, GetValueTypeHashInternal, AddDelegate, InitializeStruct.
constexpr std::array layouts{
    stock(4, 11, struct_4_11, class_4_11, property_4_11, {53, 66, 79, 80, 2, 3, 4, 67, 72, 73, 0, 66}),
    stock(4, 12, struct_4_11, class_4_11, property_4_11, {53, 66, 79, 80, 2, 3, 4, 67, 72, 73, 0, 66}),
    stock(4, 13, struct_4_11, class_4_11, property_4_11, {53, 67, 80, 81, 2, 3, 4, 68, 73, 74, 0, 66}),
    stock(4, 14, struct_4_11, class_4_14, property_4_11, {57, 71, 84, 85, 2, 3, 4, 72, 77, 78, 0, 70}),
    stock(4, 15, struct_4_11, class_4_14, property_4_11, {58, 72, 85, 86, 2, 3, 4, 73, 78, 79, 0, 71}),
    stock(4, 16, struct_4_11, class_4_16, property_4_11, {62, 76, 89, 90, 2, 3, 4, 77, 82, 83, 0, 75}),
    stock(4, 17, struct_4_11, class_4_16, property_4_11, {63, 77, 90, 91, 2, 3, 4, 78, 83, 84, 0, 76}),
    stock(4, 18, struct_4_11, class_4_18, property_4_18, {63, 77, 90, 91, 2, 3, 4, 78, 83, 84, 0, 76}),
    stock(4, 19, struct_4_11, class_4_18, property_4_18, {63, 77, 90, 91, 2, 3, 4, 78, 83, 84, 0, 76}),
    stock(4, 20, struct_4_11, class_4_18, property_4_18, {65, 79, 93, 94, 2, 3, 4, 80, 86, 87, 0, 78}),
    stock(4, 21, struct_4_11, class_4_21, property_4_18, {64, 78, 92, 93, 2, 3, 4, 79, 85, 86, 0, 79}),
    stock(4, 22, struct_4_22, class_4_22, property_4_18, {64, 78, 92, 93, 2, 3, 4, 79, 85, 86, 0, 79}),
    stock(4, 23, struct_4_22, class_4_22, property_4_18, {66, 80, 94, 95, 2, 3, 4, 81, 87, 88, 105, 81}),
    stock(4, 24, struct_4_22, class_4_24, property_4_18, {66, 81, 94, 95, 2, 3, 4, 81, 87, 88, 105, 81}),
    stock(4, 25, struct_4_25, class_4_25, property_4_25, {66, 84, 29, 30, 2, 4, 6, 16, 22, 23, 40, 84}),
    stock(4, 26, struct_4_25, class_4_25, property_4_25, {67, 85, 30, 31, 2, 4, 6, 17, 23, 24, 40, 85}),
    stock(4, 27, struct_4_25, class_4_25, property_4_25, {68, 86, 30, 31, 2, 4, 6, 17, 23, 24, 40, 86}),
    stock(5, 0, struct_4_25, class_5_0, property_4_25, {75, 93, 30, 31, 2, 4, 6, 17, 23, 24, 40, 94}),
    stock(5, 1, struct_4_25, class_5_0, property_4_25, {76, 94, 37, 38, 2, 4, 6, 22, 30, 31, 47, 95}),
    stock(5, 2, struct_4_25, class_5_2, property_4_25, {77, 95, 39, 40, 4, 6, 8, 22, 30, 31, 49, 96}),
    stock(5, 3, struct_4_25, class_5_2, property_5_3, {77, 95, 39, 40, 5, 7, 9, 22, 30, 31, 49, 96}),
    stock(5, 4, struct_4_25, class_5_2, property_5_3, {77, 95, 39, 40, 5, 7, 9, 22, 30, 31, 53, 96}),
    stock(5, 5, struct_4_25, class_5_2, property_5_3, {79, 97, 41, 44, 5, 7, 9, 25, 32, 33, 62, 98}),
    stock(5, 6, struct_4_25, class_5_2, property_5_3, {76, 94, 39, 42, 5, 7, 9, 23, 30, 31, 60, 95}),
    stock(5, 7, struct_4_25, class_5_7, property_5_3, {76, 94, 39, 42, 5, 7, 9, 23, 30, 31, 60, 95}),
    stock(5, 8, struct_4_25, class_5_8, property_5_3, {74, 92, 39, 42, 5, 7, 9, 23, 30, 31, 60, 93}),
};

constexpr Layout heroes_7() {
    Layout layout;
    layout.major = 3;
    layout.object = {.flags = 0x10,
                     .index = 0x38,
                     .type = 0x50,
                     .name = 0x48,
                     .outer = 0x40,
                     .next = 0x60,
                     .state_frame = 0x20,
                     .template_flags = ue3::object_flag::class_default | ue3::object_flag::archetype,
                     .dead_flags = ue3::object_flag::dead,
                     .loading_flags = ue3::object_flag::loading};
    layout.item = {offsetof(MarkedSlot, object), offsetof(MarkedSlot, flags), offsetof(MarkedSlot, serial),
                   sizeof(MarkedSlot)};
    layout.structure = {
        .properties = 0x80, .size = 0x88, .script = 0x8C, .base_chain = 0, .super = 0x78, .children = 0x80};
    layout.type = {.default_object = 0x1D4, .interfaces = 0x23C};
    layout.function = {.flags = 0xD0, .exec = 0xF0, .native_index = 0xD4};
    layout.property = {true, 0x50, 0x60, 0x48, 0x68, 0x6C, 0x70, 0x8C, 0xA8};
    layout.enumeration.names = 0x68;
    layout.frame = ue3_frame_with_node_at(0x14);
    layout.slots = {.process_event = 70, .malloc = 1, .realloc = 2, .free = 3};
    layout.least_alignment = 16;
    return layout;
}

} // namespace

const Layout& ue3_layout() {
    static constexpr Layout layout = heroes_7();
    return layout;
}

std::span<const Layout> stock_layouts() {
    return layouts;
}

Layout with_itanium_abi(Layout windows) {
    Layout layout = windows;
    // A virtual destructor takes two slots.
    Layout::Slots& slots = layout.slots;
    for (int* slot : {&slots.process_event, &slots.tick, &slots.destroy_value, &slots.initialize_value,
                      &slots.malloc, &slots.realloc, &slots.free, &slots.identical, &slots.copy_values,
                      &slots.hash_value, &slots.add_delegate, &slots.initialize_struct}) {
        *slot += *slot != 0 ? 1 : 0;
    }
    // FProperty starts in FField's tail padding.
    if (!layout.property.is_object) {
        layout.property.array_dim -= 4;
        layout.property.element_size -= 4;
    }
    return layout;
}

} // namespace uthunk::engine
