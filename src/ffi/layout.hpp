#pragma once

// Lays out structs and unions as the target's compiler does.

#include "ffi/types.hpp"

#include <span>

namespace uthunk::ffi {

struct DeclaredField {
    std::string name;
    Type* type = nullptr;
    int bits = -1; // for a bit-field, its width
    bool is_packed = false;
    std::uint32_t alignment = 0; // as requested
};

struct LayoutRules {
    bool is_packed = false;
    bool microsoft_bit_fields = on_windows;
    std::uint32_t alignment = 0; // as requested
    std::uint32_t pack = 0;      // from #pragma pack
};

// Completes the record, or throws.
void lay_out(Types& types, Record& record, std::span<const DeclaredField> fields, const LayoutRules& rules);

// How a complete type travels in a call.
jit::CValue passing_of(const Type* type);

} // namespace uthunk::ffi
