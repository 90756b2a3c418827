// Arithmetic, comparisons and numeric loops.

#include "jit/compiler/compiler.hpp"
#include "jit/compiler/front/translator.hpp"

#include <cmath>

namespace uthunk::jit::compiler {
namespace {

// Routines take and give a float as its bits.
template <double (*operation)(double, double)>
std::uint64_t on_bits(std::uint64_t left, std::uint64_t right) {
    return std::bit_cast<std::uint64_t>(operation(std::bit_cast<double>(left), std::bit_cast<double>(right)));
}

double float_modulo(double left, double right) {
    return luaV_modf(nullptr, left, right);
}

double float_power(double base, double exponent) {
    return luai_numpow(nullptr, base, exponent);
}

double float_floor_divide(double left, double right) {
    return std::floor(left / right);
}

std::uint64_t divide_unsigned(std::uint64_t left, std::uint64_t right) {
    return left / right;
}

std::uint64_t is_string_less(TString* left, TString* right) {
    const auto value_for = [](TString* text) {
        return TValue{{.gc = obj2gco(text)}, static_cast<lu_byte>(ctb(text->tt))};
    };
    const TValue first = value_for(left);
    const TValue second = value_for(right);
    return luaV_lessthan(nullptr, &first, &second) != 0 ? 1 : 0;
}

// As LUA_OPADD and its kin number them.
int operation_of(OpCode op) {
    if (op == OP_ADDI) {
        return LUA_OPADD;
    }
    return op == OP_SHRI ? LUA_OPSHR : op == OP_SHLI ? LUA_OPSHL : op - (op >= OP_ADD ? OP_ADD : OP_ADDK);
}

} // namespace

Ref Translator::shift_left(Ref bits, Ref count) {
    constexpr int width = 64;
    if (branch({Test::below, count, integer(width)})) {
        return apply(Op::shift_left, bits, count);
    }
    const Ref opposite = apply(Op::subtract, integer(0), count);
    return branch({Test::below, opposite, integer(width)}) ? apply(Op::shift_right, bits, opposite)
                                                           : integer(0);
}

Ref Translator::integer_arithmetic(int operation, Ref left, Ref right) {
    switch (operation) {
    case LUA_OPADD:
        return apply(Op::add, left, right);
    case LUA_OPSUB:
        return apply(Op::subtract, left, right);
    case LUA_OPMUL:
        return apply(Op::multiply, left, right);
    case LUA_OPBAND:
        return apply(Op::bit_and, left, right);
    case LUA_OPBOR:
        return apply(Op::bit_or, left, right);
    case LUA_OPBXOR:
        return apply(Op::bit_xor, left, right);
    case LUA_OPSHL:
        return shift_left(left, right);
    case LUA_OPSHR:
        return shift_left(left, apply(Op::subtract, integer(0), right));
    default:
        break;
    }
    if (const std::int64_t divisor = known(right).value_or(0);
        operation == LUA_OPMOD && divisor > 0 && std::has_single_bit(static_cast<std::uint64_t>(divisor))) {
        return apply(Op::bit_and, left, integer(divisor - 1));
    }
    guard(!Condition{Test::below, offset_by(right, 1), integer(2)}, "an integer is divided by 0 or -1");
    return apply(operation == LUA_OPMOD ? Op::floor_modulo : Op::floor_divide, left, right);
}

Ref Translator::float_arithmetic(int operation, Ref left, Ref right) {
    const auto by_routine = [&](const Symbol& routine) {
        return apply(Op::from_bits,
                     compute(routine, apply(Op::bits_of, left), apply(Op::bits_of, right), Memory::fixed));
    };
    switch (operation) {
    case LUA_OPADD:
        return apply(Op::float_add, left, right);
    case LUA_OPSUB:
        return apply(Op::float_subtract, left, right);
    case LUA_OPMUL:
        return apply(Op::float_multiply, left, right);
    case LUA_OPDIV:
        return apply(Op::float_divide, left, right);
    case LUA_OPMOD:
        return by_routine(Symbol(on_bits<float_modulo>, "modulo"));
    case LUA_OPPOW:
        return right == number(2) ? apply(Op::float_multiply, left, left)
                                  : by_routine(Symbol(on_bits<float_power>, "power"));
    default:
        return by_routine(Symbol(on_bits<float_floor_divide>, "floor division"));
    }
}

void Translator::arithmetic(Decoded it) {
    const bool is_immediate = it.op == OP_ADDI || it.op == OP_SHRI || it.op == OP_SHLI;
    Value left = typed(operand(it.b));
    Value right = is_immediate      ? value_of(Type::integer, integer(it.signed_c()))
                  : it.op >= OP_ADD ? typed(operand(it.c))
                                    : constant_at(it.c);
    if (!left.is(numbers) || !right.is(numbers)) {
        return call_operator();
    }
    if (it.op == OP_SHLI) {
        std::swap(left, right);
    }
    const int operation = operation_of(it.op);
    const bool keeps_integers =
        left.is(Type::integer) && right.is(Type::integer) && operation != LUA_OPPOW && operation != LUA_OPDIV;
    if (operation >= LUA_OPBAND || keeps_integers) {
        const Ref first = expect_integer(left);
        return deliver(
            {value_of(Type::integer, integer_arithmetic(operation, first, expect_integer(right)))});
    }
    const Ref first = expect_number(left);
    deliver({value_of(Type::number, float_arithmetic(operation, first, expect_number(right)))});
}

void Translator::call_operator() {
    const Decoded it = instruction(1);
    Value left = typed(operand(it.a));
    Value right = it.op == OP_MMBIN    ? typed(operand(it.b))
                  : it.op == OP_MMBINK ? constant_at(it.b)
                                       : value_of(Type::integer, integer(it.signed_b()));
    if (it.op != OP_MMBIN && it.k) {
        std::swap(left, right);
    }
    call_binary_metamethod(static_cast<TMS>(it.c), left, right);
}

void Translator::call_binary_metamethod(TMS event, Value left, Value right) {
    std::optional<Value> method = is_left_to_lua() ? std::nullopt : metamethod(left, event);
    if (method && method->is(Type::nil)) {
        method = metamethod(right, event);
    }
    if (method && method->is(Type::nil) && event == TM_EQ) {
        return jump_if(always(false));
    }
    method && !method->is(Type::nil) ? invoke(*method, {left, right}) : step();
}

void Translator::negate(Decoded it) {
    const Value value = typed(operand(it.b));
    if (!value.is(numbers)) {
        return call_binary_metamethod(it.op == OP_UNM ? TM_UNM : TM_BNOT, value, value);
    }
    if (it.op == OP_BNOT) {
        return deliver({value_of(Type::integer, apply(Op::bit_xor, expect_integer(value), integer(-1)))});
    }
    deliver({value.is(Type::integer)
                 ? value_of(Type::integer, apply(Op::subtract, integer(0), value.payload))
                 : value_of(Type::number,
                            apply(Op::from_bits, apply(Op::bit_xor, boxed(value), integer(INT64_MIN))))});
}

// Lua compares an integer with a float exactly, which a conversion does only up to 2^53.
Ref Translator::exact_float(Value number) {
    constexpr std::int64_t limit = std::int64_t{1} << 53;
    if (number.is(Type::integer)) {
        guard({Test::below, offset_by(number.payload, limit), integer(2 * limit)},
              "a float is compared with a very large integer");
    }
    return expect_number(number);
}

Condition Translator::is_less(Value left, Value right, bool or_equal) {
    if (left.is(Type::integer) && right.is(Type::integer)) {
        if (const auto limit = known(right.payload); or_equal && limit && *limit != INT64_MAX) {
            return {Test::less, left.payload, integer(*limit + 1)};
        }
        return or_equal ? !Condition{Test::less, right.payload, left.payload}
                        : Condition{Test::less, left.payload, right.payload};
    }
    const Ref first = exact_float(left);
    return {or_equal ? Test::float_at_most : Test::float_less, first, exact_float(right)};
}

std::optional<Condition> Translator::is_raw_equal(Value left, Value right) {
    if (left.is(numbers) && right.is(numbers) && (left.types | right.types) != Type::integer) {
        const Ref first = exact_float(left);
        return Condition{Test::float_equal, first, exact_float(right)};
    }
    if (left.types != right.types || left.is(without_payload)) {
        return always(left.types == right.types);
    }
    const auto is_new = [&](Value value) {
        const Unmade* object = unmade(value);
        return object != nullptr && (object->recipe == nullptr || object->recipe->is_new);
    };
    if (is_new(left) || is_new(right)) {
        return always(path.lua.current(left).unmade == path.lua.current(right).unmade);
    }
    const Ref first = make(left).payload;
    return left.is(Type::long_string) ? std::nullopt : std::optional(equals(first, make(right).payload));
}

// Returns false, and has only branched and guarded, if neither is cdata.
bool Translator::compares_as_cdata(Value left, Value right) {
    for (Value* value : {&left, &right}) {
        const Condition is_userdata = has_type(*value, Type::userdata);
        if (value->seen != nullptr && !value->seen->types.overlaps(Type::userdata)) {
            guard(!is_userdata, "a value has another type than before");
        }
        if (has_ended() || !branch(is_userdata)) {
            continue;
        }
        *value = expect(*value, Type::userdata);
        const std::optional<const Table*> metatable = metatable_of(*value);
        if (metatable && (*metatable == nullptr || ((*metatable)->flags & uthunk_cdata_bit) == 0)) {
            continue;
        }
        const Value method =
            metatable && !is_left_to_lua() ? metamethod_in(*metatable, TM_EQ) : value_of(Type::nil);
        method.is(Type::nil) ? step() : invoke(method, {left, right});
        return true;
    }
    return has_ended();
}

void Translator::compare_for_equality(Value left, Value right) {
    if (compiler().may_have_cdata && compares_as_cdata(left, right)) {
        return;
    }
    // Any value can be compared with nil or a boolean, without knowing its type.
    for (const auto& [value, other] : {std::pair{left, right}, {right, left}}) {
        if (other.types.is_single() && other.is(without_payload)) {
            return jump_if(has_type(value, other.types.first()));
        }
    }
    left = typed(left);
    right = typed(right);
    const std::optional<Condition> is_same = is_raw_equal(left, right);
    if (!is_same) {
        return step();
    }
    if (left.types != right.types || !left.is(Type::table | Type::userdata)) {
        return jump_if(*is_same);
    }
    branch(*is_same) ? jump_if(always()) : call_binary_metamethod(TM_EQ, left, right);
}

void Translator::compare(Decoded it) {
    Value left = operand(it.a);
    Value right = it.op <= OP_LE    ? operand(it.b)
                  : it.op == OP_EQK ? constant_at(it.b)
                  : it.c != 0       ? value_of(Type::number, number(it.signed_b()))
                                    : value_of(Type::integer, integer(it.signed_b()));
    if (it.op == OP_EQ || it.op == OP_EQK || it.op == OP_EQI) {
        return compare_for_equality(left, right);
    }
    left = typed(left);
    right = typed(right);
    if (it.op >= OP_GTI) {
        std::swap(left, right);
    }
    const bool or_equal = it.op == OP_LE || it.op == OP_LEI || it.op == OP_GEI;
    if (left.is(numbers) && right.is(numbers)) {
        return jump_if(is_less(left, right, or_equal));
    }
    if (!left.is(strings) || !right.is(strings)) {
        return call_binary_metamethod(or_equal ? TM_LE : TM_LT, left, right);
    }
    // The order follows the locale, which only a call can change.
    const Ref first = make(or_equal ? right : left).payload;
    const Ref is_less = compute(Symbol(is_string_less, "compare the strings"), first,
                                make(or_equal ? left : right).payload, Memory::until_call);
    jump_if(equals(is_less, or_equal ? 0 : 1));
}

Ref Translator::round_down(Ref number) {
    const Ref whole = apply(Op::truncate, number);
    guard(!equals(whole, INT64_MIN), "a float is too large for an integer");
    const Ref is_above = to_boolean({Test::float_less, number, apply(Op::to_float, whole)});
    static_assert(LUA_VTRUE >> 4 == 1 && LUA_VFALSE >> 4 == 0);
    return apply(Op::subtract, whole, apply(Op::shift_right, is_above, integer(4)));
}

void Translator::prepare_numeric_loop(Decoded it) {
    static const char* const zero_step = "the loop's step is zero";
    Value first = typed(operand(it.a));
    Value limit = typed(operand(it.a + 1));
    Value stride = typed(operand(it.a + 2));
    if (!first.is(numbers) || !limit.is(numbers) || !stride.is(numbers)) {
        return leave(Exit::Kind::unsupported, "the loop's bounds are not all numbers");
    }
    Condition is_skipped = always();
    if (first.is(Type::integer) && stride.is(Type::integer)) {
        guard(!equals(stride.payload, 0), zero_step);
        const bool ascends = branch({Test::less, integer(0), stride.payload});
        Ref last = limit.payload;
        if (limit.is(Type::number) && ascends) {
            // A loop to math.huge ends by a break.
            last = branch({Test::float_less, last, number(0x1p63)}) ? round_down(last) : integer(INT64_MAX);
        } else if (limit.is(Type::number)) {
            last = apply(Op::subtract, integer(0), round_down(apply(Op::float_subtract, number(0), last)));
        }
        if (limit.is(Type::number)) {
            guard({Test::float_equal, limit.payload, limit.payload}, "the loop's limit is not a number");
        }
        const auto [low, high] = ascends ? std::pair(first.payload, last) : std::pair(last, first.payload);
        is_skipped = {Test::less, high, low};
        const Ref distance = apply(Op::subtract, high, low);
        const Ref size = ascends ? stride.payload : apply(Op::subtract, integer(0), stride.payload);
        // Lua keeps the number of rounds that are left in the limit's place.
        limit =
            value_of(Type::integer, size == integer(1) ? distance
                                                       : compute(Symbol(divide_unsigned, "count the rounds"),
                                                                 distance, size, Memory::fixed));
    } else {
        for (Value* bound : {&first, &limit, &stride}) {
            *bound = value_of(Type::number, expect_number(*bound));
        }
        guard(!Condition{Test::float_equal, stride.payload, number(0)}, zero_step);
        is_skipped = branch({Test::float_less, number(0), stride.payload}) ? is_less(limit, first)
                                                                           : is_less(first, limit);
    }
    for (int number = it.a; const Value& value : {first, limit, stride, first}) {
        set_register(number++, value);
    }
    go_either_way(!is_skipped, frame().pc + 1, frame().pc + 2 + it.bx);
}

void Translator::continue_numeric_loop(Decoded it) {
    const Value stride = typed(operand(it.a + 2));
    const Type type = stride.is(Type::integer) ? Type::integer : Type::number;
    const Value current = expect(operand(it.a), type);
    const Value limit = expect(operand(it.a + 1), type);
    Value next = current;
    Condition goes_on = always();
    if (type == Type::integer) {
        if (branch(equals(limit.payload, 0))) {
            return go_on();
        }
        next.payload = apply(Op::add, current.payload, stride.payload);
        set_register(it.a + 1, value_of(type, offset_by(limit.payload, -1)));
    } else {
        const Ref size = expect(stride, type).payload;
        next.payload = apply(Op::float_add, current.payload, size);
        goes_on = branch({Test::float_less, number(0), size}) ? is_less(next, limit, true)
                                                              : is_less(limit, next, true);
    }
    set_register(it.a, next);
    set_register(it.a + 3, next);
    go_either_way(goes_on, frame().pc + 1 - it.bx, frame().pc + 1);
}

} // namespace uthunk::jit::compiler
