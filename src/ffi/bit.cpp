// LuaJIT's `bit`: signed 32-bit results for Lua numbers, and 64-bit boxes for cdata.

#include "ffi/convert.hpp"
#include "ffi/functions.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace uthunk::ffi {
namespace {

// From narrowest to widest. The widest operand decides the result.
enum class Width { narrow, signed_64, unsigned_64 };

// A plain operand keeps all its bits, in case another one is a box.
std::uint64_t check_bits(World& world, lua_State* L, int index, Width& width) {
    int is_valid = 0;
    if (const lua_Integer integer = lua_tointegerx(L, index, &is_valid); is_valid != 0) {
        return static_cast<std::uint64_t>(integer);
    }
    if (const double number = lua_tonumberx(L, index, &is_valid); is_valid != 0) {
        return Number::of(__builtin_nearbyint(number)).integer();
    }
    const std::optional<Number> boxed = to_number(world, L, index);
    if (!boxed) {
        fail_expected(L, index, "number");
    }
    width = std::max(width, boxed->form == Number::unsigned_integer ? Width::unsigned_64 : Width::signed_64);
    return boxed->integer();
}

int push_result(World& world, lua_State* L, std::uint64_t bits, Width width) {
    if (width == Width::narrow) {
        lua_pushinteger(L, static_cast<std::int32_t>(bits));
    } else {
        push_box(L, world.types.of(width == Width::unsigned_64 ? CKind::u64 : CKind::i64), bits);
    }
    return 1;
}

int tobit(World& world, lua_State* L) {
    Width ignored{};
    return push_result(world, L, check_bits(world, L, 1, ignored), Width::narrow);
}

int bnot(World& world, lua_State* L) {
    Width width{};
    const std::uint64_t bits = check_bits(world, L, 1, width);
    return push_result(world, L, ~bits, width);
}

int bswap(World& world, lua_State* L) {
    Width width{};
    const std::uint64_t swapped = __builtin_bswap64(check_bits(world, L, 1, width));
    return push_result(world, L, width == Width::narrow ? swapped >> 32 : swapped, width);
}

template <class Combine>
int fold(World& world, lua_State* L) {
    Width width{};
    std::uint64_t bits = check_bits(world, L, 1, width);
    for (int index = lua_gettop(L); index > 1; --index) {
        bits = Combine()(bits, check_bits(world, L, index, width));
    }
    return push_result(world, L, bits, width);
}

enum class Shift { left, right, arithmetic, rotate_left, rotate_right };

template <Shift kind, class Word>
Word shifted(Word bits, std::uint64_t distance) {
    const int count = static_cast<int>(distance % (8 * sizeof bits));
    return kind == Shift::left    ? bits << count
           : kind == Shift::right ? bits >> count
           : kind == Shift::arithmetic
               ? static_cast<Word>(static_cast<std::make_signed_t<Word>>(bits) >> count)
           : kind == Shift::rotate_left ? std::rotl(bits, count)
                                        : std::rotr(bits, count);
}

template <Shift kind>
int shift(World& world, lua_State* L) {
    Width width{};
    Width ignored{};
    const std::uint64_t bits = check_bits(world, L, 1, width);
    const std::uint64_t count = check_bits(world, L, 2, ignored);
    return push_result(world, L,
                       width == Width::narrow ? shifted<kind>(static_cast<std::uint32_t>(bits), count)
                                              : shifted<kind>(bits, count),
                       width);
}

int tohex(World& world, lua_State* L) {
    constexpr std::int64_t max_digits = 254;
    Width width{};
    Width ignored{};
    std::uint64_t bits = check_bits(world, L, 1, width);
    bits = width == Width::narrow ? static_cast<std::uint32_t>(bits) : bits;
    const std::int64_t asked = !lua_isnoneornil(L, 2)
                                   ? static_cast<std::int32_t>(check_bits(world, L, 2, ignored))
                               : width == Width::narrow ? 8
                                                        : 16;
    world.text.resize(static_cast<std::size_t>(std::min(asked < 0 ? -asked : asked, max_digits)));
    for (auto digit = world.text.rbegin(); digit != world.text.rend(); ++digit, bits >>= 4) {
        *digit = (asked < 0 ? "0123456789ABCDEF" : "0123456789abcdef")[bits & 15];
    }
    return push_kept_text(world, L);
}

constexpr luaL_Reg bit_functions[] = {
    {"tobit", guarded<tobit>},
    {"tohex", guarded<tohex>},
    {"bnot", guarded<bnot>},
    {"bswap", guarded<bswap>},
    {"band", guarded<fold<std::bit_and<>>>},
    {"bor", guarded<fold<std::bit_or<>>>},
    {"bxor", guarded<fold<std::bit_xor<>>>},
    {"lshift", guarded<shift<Shift::left>>},
    {"rshift", guarded<shift<Shift::right>>},
    {"arshift", guarded<shift<Shift::arithmetic>>},
    {"rol", guarded<shift<Shift::rotate_left>>},
    {"ror", guarded<shift<Shift::rotate_right>>},
};

} // namespace

std::string_view name_in_bit_module(lua_CFunction function) {
    return name_among(bit_functions, function);
}

void push_bit_module(World& world, lua_State* L) {
    lua_createtable(L, 0, std::size(bit_functions));
    set_functions(world, L, bit_functions);
}

} // namespace uthunk::ffi
