#pragma once

// Conversions from Lua values to C, and initialisers.

#include "ffi/cdata.hpp"

namespace uthunk::ffi {

struct Number {
    enum Form : std::uint8_t { signed_integer, unsigned_integer, real };

    // Truncates, and wraps from 2^63 up to 2^64. Beyond that it gives the bit pattern 2^63.
    [[nodiscard]] std::uint64_t integer() const {
        if (form != real) {
            return bits;
        }
        const double value = fraction();
        return value >= -0x1p63 && value < 0x1p63
                   ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
               : value > 0 && value < 0x1p64 ? static_cast<std::uint64_t>(value)
                                             : std::uint64_t{1} << 63;
    }

    [[nodiscard]] double fraction() const {
        return form == real               ? load<double>(&bits)
               : form == unsigned_integer ? static_cast<double>(bits)
                                          : static_cast<double>(static_cast<std::int64_t>(bits));
    }

    static Number of(double value) { return {load<std::uint64_t>(&value), real}; }
    static Number of(std::int64_t value) { return {static_cast<std::uint64_t>(value), signed_integer}; }

    std::uint64_t bits = 0;
    Form form = signed_integer; // unsigned only for uint64_t
};

// Of a value that is known to be a Lua number.
inline Number number_at(lua_State* L, int index) {
    return lua_isinteger(L, index) != 0 ? Number::of(std::int64_t{lua_tointeger(L, index)})
                                        : Number::of(lua_tonumber(L, index));
}

Number load_number(CKind kind, const std::byte* from);
void store_number(CKind kind, std::byte* to, Number number);
// Where a state boxes no integers, it still boxes a uint64_t from 2^63 up.
void push_number(lua_State* L, const Type* type, Number number);
void push_constant(World& world, lua_State* L, const Constant& constant);
// Takes a Lua number or a numeric cdata.
std::optional<Number> to_number(const World& world, lua_State* L, int index);
std::int64_t check_integer(World& world, lua_State* L, int index);

enum class Qualifiers { must_be_kept, ignored, must_match };
// Whether a pointer to `from` may serve as a pointer to `to`.
bool are_compatible(const Type* to, const Type* from, Qualifiers rule);

// `index` must be positive. `size` matters where the type's own is not fixed, and may be unknown.
void store(lua_State* L, int index, Type* type, std::byte* to, std::int64_t size = unknown);
void store_cast(lua_State* L, int index, Type* type, std::byte* to);
// As store(), but the error names the argument.
void store_argument(lua_State* L, int index, int number, Type* type, std::byte* to);

void push_bits(lua_State* L, const Field& field, const std::byte* from);
void store_bits(lua_State* L, int index, const Field& field, std::byte* to);

// ffi.new, with the count and the initialisers from `first` to the top. Pushes the cdata.
int construct(World& world, lua_State* L, Type* type, int first);

} // namespace uthunk::ffi
