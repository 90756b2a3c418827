#include "tools/inspection/opcodes.hpp"

#include <array>

namespace uthunk::inspection {

std::span<const Opcode> shared_opcodes() {
    static constexpr auto opcodes = std::to_array<Opcode>({
        {0x00, "%p"},         {0x01, "%!"}, // a member, of self or of the object before it
        {0x02, "default.%p"}, {0x04, "return %e"},
        {0x06, "goto %j"},    {0x07, "%(%j%)unless %e goto %^"},
        {0x0B, ""},           {0x13, "class<%o>(%e)"},
        {0x14, "%e = %e"},    {0x17, "self"},
        {0x1B, "%n(%l16)"},   {0x1C, "%f(%l16)"},
        {0x1D, "%i"},         {0x1E, "%r"},
        {0x1F, "%s"},         {0x20, "%O"},
        {0x21, "%q"},         {0x23, "vector(%R, %R, %R)"},
        {0x24, "%b"},         {0x25, "0"},
        {0x26, "1"},          {0x27, "true"},
        {0x28, "false"},      {0x2A, "none"},
        {0x2C, "%b"},         {0x2E, "%o(%e)"},
        {0x34, "%w"},         {0x38, "%1convert(%e)"},
        {0x44, "%e = %e"},    {0x48, "%p"},
        {0x51, "%e"},         {0x52, "%o(%e)"},
    });
    return opcodes;
}

std::span<const Opcode> blueprint_opcodes() {
    static constexpr auto opcodes = std::to_array<Opcode>({
        {0x09, "%3assert %e"},
        {0x0C, "%4"},
        {0x0F, "%8%e = %e"},
        {0x11, "%8%b"},
        {0x12, "%!"}, // a context
        {0x18, "%4%e"},
        {0x19, "%!"},
        {0x1A, "%!"},
        {0x22, "rotator(%R, %R, %R)"},
        {0x29, "%!"}, // a text
        {0x2B, "transform({%R, %R, %R, %R}, {%R, %R, %R}, {%R, %R, %R})"},
        {0x2D, "none"},
        {0x2F, "%o%4{%l30}"},
        {0x31, "%e = {%l32}"},
        {0x33, "property(%p)"},
        {0x35, "%I"},
        {0x36, "%U"},
        {0x37, "%d"},
        {0x39, "%e = %4{%l3A}"},
        {0x3B, "%e = %4{%m3C}"},
        {0x3D, "%8%4{%l3E}"},
        {0x3F, "%8%8%4{%m40}"},
        {0x41, "vector(%r, %r, %r)"},
        {0x42, "%(%p%)%e.%^"},
        {0x43, "%e = %e"},
        {0x45, "%n(%l16)"},
        {0x46, "%f(%l16)"},
        {0x4B, "delegate(self, %q)"},
        {0x4C, "push %j"},
        {0x4D, "pop"},
        {0x4E, "goto %e"},
        {0x4F, "unless %e pop"},
        {0x50, "breakpoint"},
        {0x54, "%o(%e)"},
        {0x55, "%o(%e)"},
        {0x5A, "tracepoint"},
        {0x5B, "%j"},
        {0x5C, "%e.add(%e)"},
        {0x5D, "%e.clear()"},
        {0x5E, "tracepoint"},
        {0x5F, "%e = %e"},
        {0x60, "%e = %e"},
        {0x61, "%(%q%)%e = delegate(%e, %^)"},
        {0x62, "%e.remove(%e)"},
        {0x63, "%8%e.broadcast(%l16)"},
        {0x64, "graph.%p = %e"},
        {0x65, "%8%4{%l66}"},
        {0x67, "soft(%e)"},
        {0x68, "%f(%l16)"},
        {0x69, "%!"}, // a choice among values
        {0x6B, "%e[%e]"},
        {0x6C, "class.%p"},
        {0x6D, "field(%e)"},
    });
    return opcodes;
}

std::span<const Opcode> unrealscript_opcodes() {
    static constexpr auto opcodes = std::to_array<Opcode>({
        {0x05, "%8%1switch %e"},
        {0x08, "stop"},
        {0x0A, "%!"}, // a case
        {0x0E, "%8%e"},
        {0x0F, "%e = %e"},
        {0x10, "%(%e%)%e[%^]"},
        {0x11, "new(%e, %e, %e, %e, %e)"},
        {0x12, "%!"}, // a context
        {0x18, "%2%e"},
        {0x19, "%!"},
        {0x1A, "%(%e%)%e[%^]"},
        {0x22, "rotator(%i, %i, %i)"},
        {0x29, "parameter %p"},
        {0x2D, "%e"},
        {0x2F, "foreach %e until %j"},
        {0x30, "end foreach"},
        {0x31, "next"},
        {0x35, "%(%p%)%8%2%e.%^"},
        {0x36, "%e.length"},
        {0x37, "global.%n(%l16)"},
        {0x3A, "%8nothing"},
        {0x3F, "none"},
        {0x41, "%8%5"},
        {0x42, "%1%8%n(%l16)"},
        {0x43, "delegate(%q)%8"},
        {0x45, "(%e ? %2%e : %2%e)"},
        {0x49, "%2default %l15"},
        {0x4A, "_"},
        {0x54, "%e.add(%l16)"},
        {0x55, "%e.add_item(%2%l16)"},
    });
    return opcodes;
}

} // namespace uthunk::inspection
