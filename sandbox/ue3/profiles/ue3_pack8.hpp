// A fork of UE3 with the layout of Rocket League. Slots are MSVC's: engine/abi.hpp converts them.
#pragma once

#include <cstdint>

#define SANDBOX_BEGIN_PACKING _Pragma("pack(push, 8)")

namespace sandbox::stock {

constexpr const char* name = "ue3-pack8";
constexpr int major = 3;
constexpr int minor = 0;
constexpr int packing = 8;
constexpr bool names_are_all_wide = true;
constexpr bool has_qword_property = true;
constexpr bool has_own_classes = true; // Of a property, and of the viewport.
using FunctionFlagWord = std::uint64_t;

namespace offset {
constexpr int struct_super = 0x80;
constexpr int struct_script = 0x98;
constexpr int struct_property_link = 0xC0;
constexpr int function_native_index = 0x138;
constexpr int function_parms_size = 0x146;
constexpr int property_offset = 0x98;
constexpr int meta_class = 0xD8;
constexpr int class_default_object = 0x260;
constexpr int class_interfaces = 0x310;
constexpr int name_text = 0x18;
constexpr int frame_node = 0x18;
} // namespace offset

namespace size {
constexpr int field = 0x70;
constexpr int ustruct = 0x130;
constexpr int function = 0x160;
constexpr int property = 0xC8;
constexpr int state = 0x190;
constexpr int uclass = 0x3B8;
constexpr int frame = 0x48;
constexpr int delegate = 0x18;
} // namespace size

namespace slot {
constexpr int process_event = 67;
constexpr int malloc = 2; // behind QuantizeSize
constexpr int realloc = 3;
constexpr int free = 4;
} // namespace slot

// The native indices that differ between games.
namespace native {
constexpr int concat = 248;
constexpr int goto_state = 205;
constexpr int objects_equal = 207;
constexpr int strings_equal = 204;
} // namespace native

} // namespace sandbox::stock
