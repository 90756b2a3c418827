// The operators of boxes and pointers, the `bit` module, and the functions of Lua's that know cdata.

#include "ffi/convert.hpp"
#include "ffi_ir/cdata_ir.hpp"

namespace uthunk::ffi {
namespace {

using ir::Op;
using ir::Ref;
using ir::Test;
using ir::Width;

template <class Integer, bool gives_remainder>
Integer divide(Integer left, Integer right) {
    return gives_remainder ? left % right : left / right;
}

bool is_comparison(TMS event) {
    return event == TM_EQ || event == TM_LT || event == TM_LE;
}

ir::Condition compare(TMS event, Test less, Ref left, Ref right) {
    return event == TM_LE ? !ir::Condition{less, right, left}
                          : ir::Condition{event == TM_EQ ? Test::equal : less, left, right};
}

// The count is below the width.
std::optional<Ref> shift(ir::Translator& t, std::string_view name, Ref bits, Ref count, bool is_wide) {
    const Ref as_unsigned = is_wide ? bits : t.narrow(Width::u32, bits);
    const auto opposite = [&] {
        return t.apply(Op::bit_and, t.apply(Op::subtract, t.integer(0), count), t.integer(is_wide ? 63 : 31));
    };
    if (name == "lshift" || name == "rshift") {
        return name == "lshift" ? t.apply(Op::shift_left, bits, count)
                                : t.apply(Op::shift_right, as_unsigned, count);
    }
    if (name == "rol" || name == "ror") {
        const Ref up = t.apply(Op::shift_left, bits, name == "rol" ? count : opposite());
        return t.apply(Op::bit_or, up,
                       t.apply(Op::shift_right, as_unsigned, name == "rol" ? opposite() : count));
    }
    return is_wide ? std::nullopt
                   : std::optional(t.apply(Op::shift_right, t.narrow(Width::i32, bits), count));
}

} // namespace

// Of a pointer, an array, a function or nil.
std::optional<CdataIr::Target> CdataIr::pointer_in(ir::Value value) {
    if (t.typed(value).is(ir::Type::nil)) {
        return Target{world_.types.of(CKind::none), t.integer(0)};
    }
    const std::optional<Known> cdata = open(value);
    return cdata && cdata->type->referent()->kind != Kind::record ? target_of(*cdata) : std::nullopt;
}

bool CdataIr::operate_on_numbers(ir::Call& call, TMS event, Scalar left, Scalar right) {
    const bool is_unsigned = left.is_unsigned || right.is_unsigned;
    const Ref first = whole(left);
    const Ref second = whole(right);
    const auto give_box = [&](Ref bits) {
        return give(call, {with_word(world_.types.of(is_unsigned ? CKind::u64 : CKind::i64), bits)});
    };
    switch (event) {
    case TM_ADD:
    case TM_SUB:
    case TM_MUL:
        return give_box(t.apply(event == TM_ADD   ? Op::add
                                : event == TM_SUB ? Op::subtract
                                                  : Op::multiply,
                                first, second));
    case TM_BAND:
    case TM_BOR:
    case TM_BXOR:
        return give_box(t.apply(event == TM_BAND  ? Op::bit_and
                                : event == TM_BOR ? Op::bit_or
                                                  : Op::bit_xor,
                                first, second));
    case TM_UNM:
        return give_box(t.apply(Op::subtract, t.integer(0), first));
    case TM_BNOT:
        return give_box(t.apply(Op::bit_xor, first, t.integer(-1)));
    case TM_SHL:
    case TM_SHR:
        return t.branch({Test::below, second, t.integer(64)}) &&
               give_box(t.apply(event == TM_SHL ? Op::shift_left : Op::shift_right, first, second));
    case TM_DIV:
    case TM_MOD: {
        const jit::Symbol routine =
            is_unsigned
                ? jit::Symbol(event == TM_MOD ? divide<std::uint64_t, true> : divide<std::uint64_t, false>,
                              "divide")
                : jit::Symbol(event == TM_MOD ? divide<std::int64_t, true> : divide<std::int64_t, false>,
                              "divide");
        return t.branch({Test::less, t.integer(0), second}) &&
               give_box(t.compute(routine, first, second, ir::Memory::fixed));
    }
    default:
        return is_comparison(event) &&
               give(call, {t.boolean(compare(event, is_unsigned ? Test::below : Test::less, first, second))});
    }
}

bool CdataIr::operate_on_pointer(ir::Call& call, TMS event, Target target, ir::Value other) {
    if (is_comparison(event)) {
        const std::optional<Target> right = pointer_in(other);
        return right && give(call, {t.boolean(compare(event, Test::below, target.address, right->address))});
    }
    const std::optional<Scalar> count = event == TM_ADD || event == TM_SUB ? number_in(other) : std::nullopt;
    if (!count || target.type->size() == unknown || target.type->pointer == nullptr) {
        return false;
    }
    const Ref distance = t.apply(Op::multiply, whole(*count), t.integer(target.type->size()));
    return give(call, {with_address(target.type->pointer, t.apply(event == TM_ADD ? Op::add : Op::subtract,
                                                                  target.address, distance))});
}

bool CdataIr::operate(ir::Call& call, TMS event) {
    if (call.arguments.size() != 2 || !is_cdata(call.arguments[0]) || !is_cdata(call.arguments[1])) {
        return false;
    }
    t.weigh(saving_of_access);
    const std::array operands{open(call.arguments[0]), open(call.arguments[1])};
    const auto is_struct = [](const std::optional<Known>& it) {
        return it && it->type->referent()->kind == Kind::record;
    };
    if (!is_struct(operands[0]) && !is_struct(operands[1])) {
        if (const std::optional<Scalar> left =
                event != TM_LEN ? number_in(call.arguments[0]) : std::nullopt) {
            const std::optional<Scalar> right = number_in(call.arguments[1]);
            return right && operate_on_numbers(call, event, *left, *right);
        }
        const std::optional<Target> target = pointer_in(call.arguments[0]);
        return target && operate_on_pointer(call, event, *target, call.arguments[1]);
    }
    // No operator has a meaning of its own for a struct.
    for (std::size_t side = 0; side < operands.size(); ++side) {
        const std::optional<Known>& cdata = operands.at(side);
        if (cdata ? cdata->meant != nullptr : is_cdata(call.arguments[side]) == true) {
            return false;
        }
        if (cdata && !metamethod(cdata->type, name_of(event)).is(ir::Type::nil)) {
            return forward(call, cdata->type, name_of(event));
        }
    }
    const std::optional<Known>& left = operands[0];
    return event == TM_EQ && left && left->type->kind == Kind::record &&
           t.typed(call.arguments[1]).is(ir::Type::nil) && give(call, {t.value_of(ir::Type::is_false)});
}

bool CdataIr::call_bit(ir::Call& call, std::string_view name) {
    const bool folds = name == "band" || name == "bor" || name == "bxor";
    const bool is_unary = name == "tobit" || name == "bnot";
    if (name == "tohex" || name == "bswap" ||
        (folds ? call.arguments.empty() : call.arguments.size() != (is_unary ? 1 : 2))) {
        return false;
    }
    std::vector<Ref> operands;
    Type* box = nullptr;
    for (const ir::Value& argument : call.arguments) {
        const std::optional<Scalar> number = number_in(argument);
        if (!number) {
            return false;
        }
        const bool counts = name != "tobit" && (folds || operands.empty());
        if (counts && !t.typed(argument).is(ir::numbers) && box != world_.types.of(CKind::u64)) {
            box = world_.types.of(number->is_unsigned ? CKind::u64 : CKind::i64);
        }
        operands.push_back(number->is_real ? t.expect_integer(word(number->value)) : number->value);
    }
    std::optional<Ref> bits =
        name == "bnot" ? t.apply(Op::bit_xor, operands.front(), t.integer(-1)) : operands.front();
    for (const Ref other : std::span(operands).subspan(1)) {
        bits = !bits ? bits
               : folds
                   ? t.apply(name == "band"  ? Op::bit_and
                             : name == "bor" ? Op::bit_or
                                             : Op::bit_xor,
                             *bits, other)
                   : shift(t, name, *bits, t.apply(Op::bit_and, other, t.integer(box != nullptr ? 63 : 31)),
                           box != nullptr);
    }
    return bits && give(call, {box != nullptr ? with_word(box, *bits) : word(t.narrow(Width::i32, *bits))});
}

bool CdataIr::call_wrapped(ir::Call& call, std::string_view name, lua_CFunction original) {
    const auto intrinsic = t.compiler().intrinsics.find(original);
    const ir::Value argument = ir::argument_of(t, call, 0);
    const std::optional<bool> is_ours = intrinsic == t.compiler().intrinsics.end()    ? std::nullopt
                                        : argument.types.overlaps(ir::Type::userdata) ? is_cdata(argument)
                                                                                      : false;
    if (is_ours != true) {
        return is_ours == false && intrinsic->second(t, call);
    }
    if (name == "type") {
        return give(call, {t.value_of(ir::Type::short_string, t.object(t.compiler().word("cdata")))});
    }
    // It gives a float for some of the larger ones.
    constexpr std::int64_t exact = (std::int64_t{1} << 53) - 1;
    const std::optional<Scalar> number =
        name == "tonumber" && call.arguments.size() == 1 ? number_in(argument) : std::nullopt;
    const std::int64_t least = number && !number->is_unsigned ? -exact : 0;
    return number && t.branch({Test::below, t.offset_by(number->value, -least), t.integer(exact - least)}) &&
           give(call, {word(number->value)});
}

} // namespace uthunk::ffi
