// The reflected engine classes of the built-in world. Every 4.x profile has those of a 4.27 game, and every
// 5.x profile those of 5.6.
#pragma once

namespace sandbox::stock::content {

constexpr bool is_ue4 = build.major == 4;

constexpr int package_size = is_ue4 ? 160 : 80;
constexpr int generated_class_size = is_ue4 ? 808 : 864;
constexpr int actor_size = is_ue4 ? 552 : 680;
constexpr int actor_hidden_bit = is_ue4 ? 88 * 8 + 4 : 88 * 8 + 7;
constexpr int actor_tear_off_bit = is_ue4 ? 88 * 8 + 6 : 89 * 8;
constexpr int actor_can_be_damaged_bit = is_ue4 ? 90 * 8 : 90 * 8 + 2;
constexpr int actor_initial_life_span = is_ue4 ? 216 : 100;
constexpr int actor_time_dilation = is_ue4 ? 220 : 104;
constexpr int actor_owner = is_ue4 ? 232 : 344;
constexpr int actor_role = is_ue4 ? 248 : 360;
constexpr int actor_tags = is_ue4 ? 376 : 480;
constexpr int pawn_size = is_ue4 ? 648 : 808;
constexpr int pawn_rotation_flags = is_ue4 ? 560 : 688;
constexpr int world_size = is_ue4 ? 1944 : 2536;
constexpr int level_size = is_ue4 ? 664 : 984;
constexpr int level_owning_world = is_ue4 ? 184 : 192;
constexpr int engine_size = is_ue4 ? 3360 : 4672;
constexpr int game_engine_size = is_ue4 ? 3440 : 4760;
constexpr int hit_result_size = is_ue4 ? 136 : 256;
constexpr int hit_result_item = is_ue4 ? 88 : 168;
constexpr int hit_result_bone_name = is_ue4 ? 120 : 240;
constexpr int engine_game_viewport = is_ue4 ? 1920 : 3088;

} // namespace sandbox::stock::content
