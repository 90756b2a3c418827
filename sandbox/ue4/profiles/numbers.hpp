// The offsets, sizes and slots of `stock::build`: its version's, moved by what its studio has added.
#pragma once

#include "common/system/system.hpp"
#include "ue4/profiles/class_sizes.hpp"
#include "ue4/profiles/versions.hpp"

namespace sandbox::stock {

constexpr const char* name = build.name;
constexpr int major = build.major;
constexpr int minor = build.minor;
constexpr const char16_t* version = build.version;
constexpr const char16_t* branch = build.branch;

constexpr bool since(int first_major, int first_minor) {
    return Version{major, minor}.at_least(first_major, first_minor);
}

constexpr bool names_keep_case = build.names_keep_case;
constexpr bool has_own_property_class = build.has_own_property_class;

// Every type has a base chain from 4.22, and before that classes have one, or a place in a tree.
constexpr bool structs_have_chain = since(4, 22) && !build.lacks_base_chain;
constexpr bool classes_have_chain = since(4, 14) && !since(4, 22) && !build.lacks_base_chain;
constexpr bool classes_are_in_tree = !since(4, 14) && !build.lacks_base_chain;

// Stats are in each item of the object array from 4.25, and before that in each object.
constexpr int item_growth = build.bytes.item + (build.has_stats && since(4, 25) ? 8 : 0);
constexpr int object_growth = build.bytes.object + (build.has_stats && !since(4, 25) ? 8 : 0);

namespace offset {

constexpr versions::ClassOffsets in_class = versions::row_for({major, minor}, versions::classes);
constexpr int lost_chain = !build.lacks_base_chain ? 0 : since(4, 14) ? 0x10 : 8;
constexpr int class_head = object_growth + (names_keep_case ? 8 : 0) + build.bytes.struct_head +
                           build.bytes.struct_tail - lost_chain;
constexpr int class_body = class_head + build.bytes.class_body;
constexpr int lock_growth = build.has_system_locks ? int{sizeof(ReadWriteLock)} - 8 : 0;

constexpr int class_flags = in_class.flags + class_head;
constexpr int class_cast_flags = align_up(class_flags + 4, 8);
constexpr int class_config_name = in_class.config_name + class_head;
constexpr int class_default_object = in_class.default_object + class_body;
constexpr int class_func_map = in_class.func_map + class_body;
constexpr int class_function_cache = in_class.function_cache + class_body + lock_growth;
constexpr int class_interfaces = in_class.interfaces + class_body + 2 * lock_growth;
constexpr int class_native_functions = in_class.native_functions + class_body + 2 * lock_growth;

constexpr int create_listeners = versions::row_for({major, minor}, versions::listeners).create_listeners;
constexpr int serial_counter = versions::row_for({major, minor}, versions::listeners).serial_counter;

constexpr int frame_out_parms = since(5, 1) ? 0x80 : 0x78;
constexpr int frame_property_chain = frame_out_parms + 8;

constexpr int text_string = since(5, 4) ? 0x20 : 0x28;

} // namespace offset

namespace size {

constexpr int uclass = offset::class_native_functions + 0x10;
constexpr int uenum = (since(5, 7)    ? 0x70
                       : since(5, 0)  ? 0x68
                       : since(4, 15) ? 0x60
                                      : 0x58) +
                      object_growth + (names_keep_case ? 8 : 0);
constexpr int text = since(5, 4) ? 0x10 : 0x18;

} // namespace size

namespace slot {

constexpr versions::Slots usual = versions::row_for({major, minor}, versions::slots);
constexpr AddedVirtuals added = build.virtuals;
constexpr int added_to_object = added.process_event + added.object_end;

constexpr int process_event = usual.process_event + added.process_event;
constexpr int bind = usual.initialize_struct - (major == 5 ? 8 : 7) + added_to_object;
constexpr int initialize_struct = usual.initialize_struct + added_to_object + added.initialize_struct;
constexpr int tick = usual.tick + added_to_object + added.tick;

constexpr int identical = usual.identical + (since(4, 25) ? 0 : added_to_object) + added.identical;
constexpr int copy_values = usual.copy_values + identical - usual.identical + added.copy_values;
constexpr int value_hash = copy_values + 1;
constexpr int copy_single_to_vm = copy_values + 2;
constexpr int copy_complete_to_vm = copy_values + 3;
constexpr int clear_value = usual.clear_value + copy_values - usual.copy_values + added.clear_value;
constexpr int copy_single_from_vm = clear_value - 2;
constexpr int copy_complete_from_vm = clear_value - 1;
constexpr int destroy_value = clear_value + 1;
constexpr int initialize_value =
    usual.initialize_value + clear_value - usual.clear_value + added.initialize_value;
constexpr int min_alignment = initialize_value + 3;
constexpr int get_multicast_delegate =
    usual.get_multicast_delegate + initialize_value - usual.initialize_value + added.property_end;

constexpr int struct_construct = usual.struct_construct;
constexpr int struct_destruct = usual.struct_destruct;
constexpr int struct_copy = usual.struct_copy;

constexpr int malloc = usual.malloc + added.malloc;
constexpr int realloc = usual.realloc + added.malloc + added.realloc;
constexpr int free = usual.free + added.malloc + added.realloc + added.free;

constexpr int display_string = since(5, 4) ? 5 : 2;

} // namespace slot
} // namespace sandbox::stock
