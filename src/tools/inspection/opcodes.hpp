#pragma once

// How each opcode reads. A pattern is text with these in it, each of which takes operands in their order:
//
//   %e  an expression               %p  a property's name       %o  an object's name    %O  its path
//   %f  a function, with its class  %n  a name                  %q  a name in quotes    %j  a place in the
//   script %s  8-bit text                  %w  UTF-16 text             %b %i %I %U  u8, i32, i64, u64 %r %d
//   float, double            %R  what vectors hold       %1 to %8  so many bytes, not shown %lXX  expressions
//   up to the opcode XX                       %mXX  the same in pairs
//   %(  holds back what follows, up to %), and %^ shows that
//   %!  the opcode has a reader of its own

#include <cstdint>
#include <span>
#include <string_view>

namespace uthunk::inspection {

struct Opcode {
    std::uint8_t number;
    std::string_view pattern;
};

// An opcode is in the first, or in its generation's own.
std::span<const Opcode> shared_opcodes();
std::span<const Opcode> blueprint_opcodes();
std::span<const Opcode> unrealscript_opcodes();

} // namespace uthunk::inspection
