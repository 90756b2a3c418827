// Lua's functions on numbers, and its clock.

#include "jit/compiler/compiler.hpp"
#include "jit/compiler/front/translator.hpp"
#include "jit/compiler/runtime/helpers.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace uthunk::jit::compiler {
namespace {

// Branches until each has one type. Numeric texts are left to Lua.
bool takes_numbers(Translator& t, Call& call, std::size_t least, std::size_t most) {
    return call.arguments.size() >= least && call.arguments.size() <= most &&
           std::ranges::all_of(call.arguments,
                               [&](Value& value) { return (value = t.typed(value)).is(numbers); });
}

bool give_float(Translator& t, Call& call, Ref number) {
    return give(call, {t.value_of(Type::number, number)});
}

bool give_integer(Translator& t, Call& call, Ref number) {
    return give(call, {t.value_of(Type::integer, number)});
}

template <double (*function)(double)>
std::uint64_t of_one(std::uint64_t bits) {
    return std::bit_cast<std::uint64_t>(function(std::bit_cast<double>(bits)));
}

template <double (*function)(double, double)>
std::uint64_t of_two(std::uint64_t left, std::uint64_t right) {
    return std::bit_cast<std::uint64_t>(function(std::bit_cast<double>(left), std::bit_cast<double>(right)));
}

bool give_computed(Translator& t, Call& call, const Symbol& routine, Ref first, Ref second = Ref::none) {
    const Ref left = t.apply(Op::bits_of, first);
    const Ref right = second != Ref::none ? t.apply(Op::bits_of, second) : Ref::none;
    return give_float(t, call, t.apply(Op::from_bits, t.compute(routine, left, right, Memory::fixed)));
}

template <double (*function)(double)>
bool translate_unary(Translator& t, Call& call) {
    return takes_numbers(t, call, 1, 1) &&
           give_computed(t, call, Symbol(of_one<function>, "a function of C's"),
                         t.expect_number(call.arguments[0]));
}

bool translate_atan(Translator& t, Call& call) {
    if (!takes_numbers(t, call, 1, 2)) {
        return false;
    }
    const Ref rise = t.expect_number(call.arguments[0]);
    return give_computed(t, call, Symbol(of_two<std::atan2>, "atan2"), rise,
                         call.arguments.size() == 2 ? t.expect_number(call.arguments[1]) : t.number(1));
}

// As Lua does it, which is exact for the two usual bases.
double logarithm(double number, double base) {
    return base == 2    ? std::log2(number)
           : base == 10 ? std::log10(number)
                        : std::log(number) / std::log(base);
}

bool translate_log(Translator& t, Call& call) {
    if (!takes_numbers(t, call, 2, 2)) {
        return translate_unary<std::log>(t, call);
    }
    const Ref number = t.expect_number(call.arguments[0]);
    return give_computed(t, call, Symbol(of_two<logarithm>, "log"), number,
                         t.expect_number(call.arguments[1]));
}

bool translate_modf(Translator& t, Call& call) {
    if (!takes_numbers(t, call, 1, 1)) {
        return false;
    }
    const Value value = call.arguments[0];
    if (value.is(Type::integer)) {
        return give(call, {value, t.value_of(Type::number, t.number(0))});
    }
    const Ref whole = t.apply(Op::truncate, value.payload);
    t.guard(!t.equals(whole, INT64_MIN), "a float is too large for an integer");
    const Ref rounded = t.apply(Op::to_float, whole);
    const Ref fraction = t.branch({Test::float_equal, rounded, value.payload})
                             ? t.number(0)
                             : t.apply(Op::float_subtract, value.payload, rounded);
    return give(call, {t.value_of(Type::integer, whole), t.value_of(Type::number, fraction)});
}

bool translate_ult(Translator& t, Call& call) {
    if (!takes_numbers(t, call, 2, 2)) {
        return false;
    }
    const Ref left = t.expect_integer(call.arguments[0]);
    return give(call, {t.boolean({Test::below, left, t.expect_integer(call.arguments[1])})});
}

bool translate_fmod(Translator& t, Call& call) {
    if (!takes_numbers(t, call, 2, 2)) {
        return false;
    }
    const Value left = call.arguments[0];
    const Value right = call.arguments[1];
    if (left.is(Type::integer) && right.is(Type::integer)) {
        t.guard({Test::less, t.integer(0), right.payload}, "math.fmod has a divisor that is not positive");
        if (!t.branch({Test::less, left.payload, t.integer(0)})) {
            return give_integer(t, call, t.apply(Op::floor_modulo, left.payload, right.payload));
        }
        return false;
    }
    const Ref dividend = t.expect_number(left);
    return give_computed(t, call, Symbol(of_two<std::fmod>, "fmod"), dividend, t.expect_number(right));
}

bool translate_sqrt(Translator& t, Call& call) {
    return takes_numbers(t, call, 1, 1) &&
           give_float(t, call, t.apply(Op::square_root, t.expect_number(call.arguments[0])));
}

template <bool to_degrees>
bool translate_angle(Translator& t, Call& call) {
    constexpr double factor = to_degrees ? 180 / std::numbers::pi : std::numbers::pi / 180;
    return takes_numbers(t, call, 1, 1) &&
           give_float(t, call,
                      t.apply(Op::float_multiply, t.expect_number(call.arguments[0]), t.number(factor)));
}

bool translate_abs(Translator& t, Call& call) {
    if (!takes_numbers(t, call, 1, 1)) {
        return false;
    }
    const Value value = call.arguments[0];
    if (value.is(Type::number)) {
        return give_float(t, call,
                          t.apply(Op::from_bits, t.apply(Op::bit_and, t.boxed(value), t.integer(INT64_MAX))));
    }
    const Ref sign =
        t.apply(Op::subtract, t.integer(0), t.apply(Op::shift_right, value.payload, t.integer(63)));
    return give_integer(t, call, t.apply(Op::subtract, t.apply(Op::bit_xor, value.payload, sign), sign));
}

template <bool is_up>
bool translate_rounding(Translator& t, Call& call) {
    if (!takes_numbers(t, call, 1, 1)) {
        return false;
    }
    const Ref number = call.arguments[0].payload;
    if (call.arguments[0].is(Type::integer)) {
        return give_integer(t, call, number);
    }
    const Ref down = t.round_down(is_up ? t.apply(Op::float_subtract, t.number(0), number) : number);
    return give_integer(t, call, is_up ? t.apply(Op::subtract, t.integer(0), down) : down);
}

// Lua gives one of its arguments as it is, the first of equal ones.
template <bool is_max>
bool translate_extreme(Translator& t, Call& call) {
    if (!takes_numbers(t, call, 1, SIZE_MAX)) {
        return false;
    }
    Value best = call.arguments[0];
    for (const Value& other : std::span(call.arguments).subspan(1)) {
        if (best.is(Type::number) && other.is(Type::number)) {
            best.payload = t.apply(is_max ? Op::maximum : Op::minimum, other.payload, best.payload);
        } else if (t.branch(is_max ? t.is_less(best, other) : t.is_less(other, best))) {
            best = other;
        }
    }
    return give(call, {best});
}

bool translate_tointeger(Translator& t, Call& call) {
    if (!takes_numbers(t, call, 1, 1)) {
        return false;
    }
    const Value value = call.arguments[0];
    if (value.is(Type::integer)) {
        return give(call, {value});
    }
    const Ref whole = t.apply(Op::truncate, value.payload);
    return t.branch({Test::float_equal, t.apply(Op::to_float, whole), value.payload})
               ? give_integer(t, call, whole)
               : give(call, {t.value_of(Type::nil)});
}

bool translate_number_type(Translator& t, Call& call) {
    if (call.arguments.empty()) {
        return false;
    }
    const Value value = t.typed(call.arguments[0]);
    if (!value.is(numbers)) {
        return give(call, {t.value_of(Type::nil)});
    }
    return give(call,
                {t.value_of(Type::short_string,
                            t.object(t.compiler().word(value.is(Type::integer) ? "integer" : "float")))});
}

// Calls the function itself, which with these arguments can neither raise nor allocate.
bool give_called(Translator& t, Call& call, Type callee, Type result) {
    const Ref values = t.frame_address(value_offset(0));
    t.write_value(values, 0, t.value_of(callee, t.address(call.identity)));
    for (std::int64_t offset = 0; const Value& argument : call.arguments) {
        t.write_value(values, offset += sizeof(TValue), argument);
    }
    const Ref is_done = t.call(Symbol(call_harmless_function, "call it"),
                               {t.address(t.thread()), values, t.integer(std::ssize(call.arguments))});
    t.guard(!t.equals(is_done, 0), "Lua's stack could not grow");
    t.forget(Memory::stack_address);
    return give(call, {t.read_value(values, 0, Memory::scratch, result)});
}

bool translate_random(Translator& t, Call& call) {
    if (!takes_numbers(t, call, 0, 2)) {
        return false;
    }
    for (Value& bound : call.arguments) {
        bound = t.value_of(Type::integer, t.expect_integer(bound));
    }
    if (!call.arguments.empty()) {
        const Ref least = call.arguments.size() == 2 ? call.arguments.front().payload : t.integer(0);
        t.guard(!Condition{Test::less, call.arguments.back().payload, least},
                "math.random has an empty interval");
    }
    return give_called(t, call, Type::c_closure, call.arguments.empty() ? Type::number : Type::integer);
}

bool translate_clock(Translator& t, Call& call) {
    return call.arguments.empty() && give_called(t, call, Type::light_function, Type::number);
}

} // namespace

void add_math_intrinsics(lua_State* L, Intrinsics& intrinsics) {
    for (const auto& [name, intrinsic] : std::initializer_list<std::pair<const char*, Intrinsic>>{
             {"abs", translate_abs},
             {"acos", translate_unary<std::acos>},
             {"asin", translate_unary<std::asin>},
             {"atan", translate_atan},
             {"ceil", translate_rounding<true>},
             {"cos", translate_unary<std::cos>},
             {"deg", translate_angle<true>},
             {"exp", translate_unary<std::exp>},
             {"floor", translate_rounding<false>},
             {"fmod", translate_fmod},
             {"log", translate_log},
             {"max", translate_extreme<true>},
             {"min", translate_extreme<false>},
             {"modf", translate_modf},
             {"rad", translate_angle<false>},
             {"random", translate_random},
             {"sin", translate_unary<std::sin>},
             {"sqrt", translate_sqrt},
             {"tan", translate_unary<std::tan>},
             {"tointeger", translate_tointeger},
             {"type", translate_number_type},
             {"ult", translate_ult},
         }) {
        intrinsics[library_function(L, "math", name)] = intrinsic;
    }
    intrinsics[library_function(L, "os", "clock")] = translate_clock;
}

} // namespace uthunk::jit::compiler
