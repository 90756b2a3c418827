// Unreal Engine 5.6, stock, Shipping. Slots are MSVC's: engine/abi.hpp converts them.
#pragma once

#include <cstdint>

namespace sandbox::stock {

constexpr const char* name = "ue5.6";
constexpr int major = 5;
constexpr int minor = 6;
constexpr const char16_t* version = u"5.6.1-0";
constexpr const char16_t* branch = u"++UE5+Release-5.6";

using Real = double; // What vectors are made of.
using StructAlignment = std::int16_t;
constexpr bool tagged_field_owner = true;
constexpr bool rep_notify_is_last = true;
constexpr bool array_flags_come_first = true;
constexpr bool frame_tracks_container = true;
constexpr bool text_counts_itself = true;
constexpr bool garbage_is_mirrored = true;
constexpr bool has_object_ptr = true;
constexpr bool exports_functions = true; // Most engine functions have FUNC_RequiredAPI.
constexpr bool has_optional_and_byte_strings = true;
constexpr int garbage_bit = 21;
constexpr int soft_path_names = 2;
constexpr bool soft_path_is_utf8 = true;

namespace offset {
constexpr int field_next = 0x18;
constexpr int field_name = 0x20;
constexpr int field_end = 0x2C;
constexpr int property_flags = 0x38;
constexpr int property_offset = 0x44;
constexpr int property_link_next = 0x48;
constexpr int class_flags = 0xD4;
constexpr int class_cast_flags = 0xD8;
constexpr int class_config_name = 0xE8;
constexpr int class_default_object = 0x110;
constexpr int class_func_map = 0x128;
constexpr int class_function_cache = 0x180;
constexpr int class_interfaces = 0x1D8;
constexpr int class_native_functions = 0x1F0;
constexpr int frame_out_parms = 0x80;
constexpr int frame_property_chain = 0x88;
constexpr int text_string = 0x20;
} // namespace offset

namespace size {
constexpr int property = 0x70;
constexpr int uclass = 0x200;
constexpr int uenum = 0x68;
constexpr int text = 0x10;
} // namespace size

namespace slot {
constexpr int process_event = 76;
constexpr int bind = 87;
constexpr int initialize_struct = 95;
constexpr int tick = 94;
constexpr int identical = 23;
constexpr int copy_values = 30;
constexpr int value_hash = 31;
constexpr int copy_single_to_vm = 32;
constexpr int copy_complete_to_vm = 33;
constexpr int copy_single_from_vm = 36;
constexpr int copy_complete_from_vm = 37;
constexpr int clear_value = 38;
constexpr int destroy_value = 39;
constexpr int initialize_value = 42;
constexpr int min_alignment = 45;
constexpr int get_multicast_delegate = 58;
constexpr int struct_construct = 2;
constexpr int struct_destruct = 4;
constexpr int struct_copy = 14;
constexpr int malloc = 5;
constexpr int realloc = 7;
constexpr int free = 9;
constexpr int display_string = 5;
} // namespace slot

// The reflected engine classes of the built-in world.
namespace content {
constexpr int package_size = 80;
constexpr int generated_class_size = 864;
constexpr int actor_size = 680;
constexpr int actor_hidden_bit = 88 * 8 + 7;
constexpr int actor_tear_off_bit = 89 * 8;
constexpr int actor_can_be_damaged_bit = 90 * 8 + 2;
constexpr int actor_initial_life_span = 100;
constexpr int actor_time_dilation = 104;
constexpr int actor_owner = 344;
constexpr int actor_role = 360;
constexpr int actor_tags = 480;
constexpr int pawn_size = 808;
constexpr int pawn_rotation_flags = 688;
constexpr int world_size = 2536;
constexpr int level_size = 984;
constexpr int level_owning_world = 192;
constexpr int engine_size = 4672;
constexpr int game_engine_size = 4760;
constexpr int hit_result_size = 256;
constexpr int hit_result_item = 168;
constexpr int hit_result_bone_name = 240;
} // namespace content

} // namespace sandbox::stock
