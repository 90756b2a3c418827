// Unreal Engine 4.27, stock, Shipping. Slots are MSVC's: engine/abi.hpp converts them.
#pragma once

#include <cstdint>

namespace sandbox::stock {

constexpr const char* name = "ue4.27";
constexpr int major = 4;
constexpr int minor = 27;
constexpr const char16_t* version = u"4.27.2-0";
constexpr const char16_t* branch = u"++UE4+Release-4.27";

using Real = float; // What vectors are made of.
using StructAlignment = std::int32_t;
constexpr bool tagged_field_owner = false;
constexpr bool rep_notify_is_last = false;
constexpr bool array_flags_come_first = false;
constexpr bool frame_tracks_container = false;
constexpr bool text_counts_itself = false;
constexpr bool garbage_is_mirrored = false;
constexpr bool has_object_ptr = false;
constexpr bool exports_functions = false; // Most engine functions have FUNC_RequiredAPI.
constexpr bool has_optional_and_byte_strings = false;
constexpr int garbage_bit = 29;
constexpr int soft_path_names = 1;
constexpr bool soft_path_is_utf8 = false;

namespace offset {
constexpr int field_next = 0x20;
constexpr int field_name = 0x28;
constexpr int field_end = 0x34;
constexpr int property_flags = 0x40;
constexpr int property_offset = 0x4C;
constexpr int property_link_next = 0x58;
constexpr int class_flags = 0xCC;
constexpr int class_cast_flags = 0xD0;
constexpr int class_config_name = 0xE8;
constexpr int class_default_object = 0x118;
constexpr int class_func_map = 0x130;
constexpr int class_function_cache = 0x180;
constexpr int class_interfaces = 0x1D8;
constexpr int class_native_functions = 0x220;
constexpr int frame_out_parms = 0x78;
constexpr int frame_property_chain = 0x80;
constexpr int text_string = 0x28;
} // namespace offset

namespace size {
constexpr int property = 0x78;
constexpr int uclass = 0x230;
constexpr int uenum = 0x60;
constexpr int text = 0x18;
} // namespace size

namespace slot {
constexpr int process_event = 68;
constexpr int bind = 79;
constexpr int initialize_struct = 86;
constexpr int tick = 86;
constexpr int identical = 17;
constexpr int copy_values = 23;
constexpr int value_hash = 24;
constexpr int copy_single_to_vm = 25;
constexpr int copy_complete_to_vm = 26;
constexpr int copy_single_from_vm = 27;
constexpr int copy_complete_from_vm = 28;
constexpr int clear_value = 29;
constexpr int destroy_value = 30;
constexpr int initialize_value = 31;
constexpr int min_alignment = 34;
constexpr int get_multicast_delegate = 38;
constexpr int struct_construct = 3;
constexpr int struct_destruct = 6;
constexpr int struct_copy = 22;
constexpr int malloc = 2;
constexpr int realloc = 4;
constexpr int free = 6;
constexpr int display_string = 2;
} // namespace slot

// The reflected engine classes of the built-in world.
namespace content {
constexpr int package_size = 160;
constexpr int generated_class_size = 808;
constexpr int actor_size = 552;
constexpr int actor_hidden_bit = 88 * 8 + 4;
constexpr int actor_tear_off_bit = 88 * 8 + 6;
constexpr int actor_can_be_damaged_bit = 90 * 8;
constexpr int actor_initial_life_span = 216;
constexpr int actor_time_dilation = 220;
constexpr int actor_owner = 232;
constexpr int actor_role = 248;
constexpr int actor_tags = 376;
constexpr int pawn_size = 648;
constexpr int pawn_rotation_flags = 560;
constexpr int world_size = 1944;
constexpr int level_size = 664;
constexpr int level_owning_world = 184;
constexpr int engine_size = 3360;
constexpr int game_engine_size = 3440;
constexpr int hit_result_size = 136;
constexpr int hit_result_item = 88;
constexpr int hit_result_bone_name = 120;
} // namespace content

} // namespace sandbox::stock
