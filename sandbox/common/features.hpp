// The profile that is being built, and what follows from its engine version.
#pragma once

#include "common/schema/kinds.hpp"

#include SANDBOX_PROFILE_HEADER

#ifndef SANDBOX_IS_UE3
#include "ue4/profiles/numbers.hpp"
#endif

#include <cstdint>
#include <type_traits>

namespace sandbox::stock {

constexpr Version engine = {major, minor};

using Real = std::conditional_t<engine.at_least(5, 0), double, float>; // What vectors are made of.
using StructAlignment = std::conditional_t<engine.at_least(5, 6), std::int16_t, std::int32_t>;

constexpr bool items_have_clusters = engine.at_least(4, 13);
constexpr bool enum_values_are_bytes = !engine.at_least(4, 15);
constexpr bool has_rep_offset = !engine.at_least(4, 18); // and a property's offset follows RepNotifyFunc
constexpr bool table_has_chunks = engine.at_least(4, 20);
constexpr bool has_long_set_layouts = !engine.at_least(4, 22);
constexpr bool name_entries_start_with_index = !engine.at_least(4, 22);
constexpr bool has_name_pool = engine.at_least(4, 23);
constexpr bool has_multicast_virtuals = engine.at_least(4, 23);
constexpr bool callspace_takes_parms = !engine.at_least(4, 23);
constexpr bool properties_are_objects = !engine.at_least(4, 25);
constexpr bool has_try_malloc = engine.at_least(4, 25);
constexpr bool construction_takes_struct = engine.at_least(4, 26);
constexpr bool frame_tracks_container = engine.at_least(5, 1);
constexpr int soft_path_names = engine.at_least(5, 1) ? 2 : 1;
constexpr bool tagged_field_owner = engine.at_least(5, 3);
constexpr bool rep_notify_is_last = engine.at_least(5, 3);
constexpr bool array_flags_come_first = engine.at_least(5, 3);
constexpr bool text_counts_itself = engine.at_least(5, 4);
constexpr bool has_root_list = engine.at_least(5, 4);
constexpr bool unreachable_flag_moves = major == 5 && minor == 4;
constexpr bool calls_native_events_directly = engine.at_least(5, 5);
constexpr bool has_object_ptr = engine.at_least(5, 4);
constexpr bool exports_functions = engine.at_least(5, 4); // Most engine functions have FUNC_RequiredAPI.
constexpr bool soft_path_is_utf8 = engine.at_least(5, 6);
constexpr bool item_flags_come_first = engine.at_least(5, 7);
constexpr bool field_class_flags_come_first = engine.at_least(5, 7);
constexpr bool enum_names_are_split = engine.at_least(5, 7);
constexpr bool struct_ops_have_vtable = !engine.at_least(5, 7);
constexpr bool table_comes_first = engine.at_least(5, 8);
constexpr bool field_class_name_is_second = engine.at_least(5, 8);

// What marks a destroyed object: PendingKill, and later Garbage. From 5.0 an object flag mirrors the bit.
constexpr int garbage_bit = engine.at_least(5, 4) ? 21 : 29;
constexpr bool garbage_is_mirrored = engine.at_least(5, 0);
constexpr std::uint32_t garbage_flag = engine.at_least(5, 4) ? RF_MirroredGarbage : RF_PendingKill;

constexpr bool has_kind(Kind kind) {
    return kind_exists(kind, engine);
}

} // namespace sandbox::stock
