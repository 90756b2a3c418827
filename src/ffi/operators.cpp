// Arithmetic, comparison and text of cdata. Built-in meanings come before a metatype's.

#include "ffi/convert.hpp"
#include "ffi/functions.hpp"

#include <cmath>

namespace uthunk::ffi {
namespace {

enum class Operator {
    eq,
    lt,
    le,
    add,
    sub,
    mul,
    div,
    mod,
    pow,
    unm,
    idiv,
    band,
    bor,
    bxor,
    shl,
    shr,
    bnot,
    len,
    concat,
    close,
    pairs
};

constexpr std::array names{"__eq",  "__lt",  "__le",   "__add",  "__sub",    "__mul",   "__div",
                           "__mod", "__pow", "__unm",  "__idiv", "__band",   "__bor",   "__bxor",
                           "__shl", "__shr", "__bnot", "__len",  "__concat", "__close", "__pairs"};

constexpr std::uint64_t undefined = std::uint64_t{1} << 63;

struct Operand {
    CData* cdata = nullptr;
    std::optional<Number> number;
    std::optional<Value> target; // of a pointer, array or function, or of nil
};

Operand operand_at(World& world, lua_State* L, int index) {
    Operand operand{to_cdata(world, L, index), {}, {}};
    if (operand.cdata != nullptr) {
        const Value value = value_of(*operand.cdata);
        if (value.type->is_number()) {
            operand.number = load_number(value.type->storage(), value.data);
        } else if (value.type->kind != Kind::record) {
            operand.target = target_of(value);
        }
    } else if (lua_type(L, index) == LUA_TNUMBER) {
        operand.number = number_at(L, index);
    } else if (lua_isnil(L, index)) {
        operand.target = Value{world.types.of(CKind::none), nullptr};
    }
    return operand;
}

// A string beside an enum is one of its constants.
void resolve_name(lua_State* L, int index, Operand& operand, const Operand& other) {
    if (lua_type(L, index) == LUA_TSTRING && other.cdata != nullptr) {
        if (const Type* type = value_of(*other.cdata).type; type->kind == Kind::enumeration) {
            if (const auto found = type->record->constants.find(text_at(L, index));
                found != type->record->constants.end()) {
                operand.number = Number::of(found->second.value);
            }
        }
    }
}

std::uint64_t power(std::uint64_t base, std::uint64_t exponent, bool is_unsigned) {
    if (!is_unsigned && exponent > INT64_MAX) {
        return base == 0            ? INT64_MAX
               : base == 1          ? 1
               : base == UINT64_MAX ? ((exponent & 1) != 0 ? base : 1)
                                    : 0;
    }
    std::uint64_t result = 1;
    for (; exponent != 0; exponent >>= 1, base *= base) {
        result *= (exponent & 1) != 0 ? base : 1;
    }
    return result;
}

std::uint64_t divide(Operator op, std::uint64_t a, std::uint64_t b, bool is_unsigned) {
    if (b == 0) {
        return undefined;
    }
    if (is_unsigned) {
        return op == Operator::mod ? a % b : a / b;
    }
    if (b == UINT64_MAX) {
        return op == Operator::mod ? 0 : 0 - a;
    }
    const auto left = static_cast<std::int64_t>(a);
    const auto right = static_cast<std::int64_t>(b);
    const bool rounds_down = op == Operator::idiv && left % right != 0 && (left < 0) != (right < 0);
    return static_cast<std::uint64_t>(op == Operator::mod ? left % right
                                                          : left / right - (rounds_down ? 1 : 0));
}

// As Lua shifts: logically, and the other way for a negative count.
std::uint64_t shift_left(std::uint64_t value, std::uint64_t count) {
    return count < 64 ? value << count : 0 - count < 64 ? value >> (0 - count) : 0;
}

std::uint64_t calculate(Operator op, std::uint64_t a, std::uint64_t b, bool is_unsigned) {
    switch (op) {
    case Operator::add:
        return a + b;
    case Operator::sub:
        return a - b;
    case Operator::mul:
        return a * b;
    case Operator::pow:
        return power(a, b, is_unsigned);
    case Operator::unm:
        return 0 - a;
    case Operator::band:
        return a & b;
    case Operator::bor:
        return a | b;
    case Operator::bxor:
        return a ^ b;
    case Operator::shl:
        return shift_left(a, b);
    case Operator::shr:
        return shift_left(a, 0 - b);
    case Operator::bnot:
        return ~a;
    default:
        return divide(op, a, b, is_unsigned);
    }
}

void push_comparison(lua_State* L, Operator op, std::uint64_t a, std::uint64_t b) {
    lua_pushboolean(L, (op == Operator::eq ? a == b : op == Operator::lt ? a < b : a <= b) ? 1 : 0);
}

void on_numbers(World& world, lua_State* L, Operator op, Number left, Number right) {
    const bool is_unsigned = left.form == Number::unsigned_integer || right.form == Number::unsigned_integer;
    if (op <= Operator::le) {
        const std::uint64_t bias = is_unsigned ? 0 : undefined;
        push_comparison(L, op, left.integer() ^ bias, right.integer() ^ bias);
    } else {
        push_box(L, world.types.of(is_unsigned ? CKind::u64 : CKind::i64),
                 calculate(op, left.integer(), right.integer(), is_unsigned));
    }
}

bool on_pointers(lua_State* L, Operator op, Value left, Value right) {
    const auto a = reinterpret_cast<std::uintptr_t>(left.data);
    const auto b = reinterpret_cast<std::uintptr_t>(right.data);
    if (op <= Operator::le) {
        push_comparison(L, op, a, b);
        return true;
    }
    if (op != Operator::sub || left.type->size() <= 0 ||
        !are_compatible(left.type, right.type, Qualifiers::ignored)) {
        return false;
    }
    lua_pushinteger(L, static_cast<std::int64_t>(a - b) / left.type->size());
    return true;
}

bool move_pointer(World& world, lua_State* L, Value target, std::uint64_t count) {
    if (target.type->size() == unknown) {
        return false;
    }
    push_address(L, world.types.pointer_to(target.type),
                 offset_by(target.data, static_cast<std::int64_t>(count), target.type->size()));
    return true;
}

bool built_in(World& world, lua_State* L, Operator op, const Operand& left, const Operand& right) {
    if (left.number && right.number) {
        on_numbers(world, L, op, *left.number, *right.number);
        return true;
    }
    if (left.target && right.target) {
        return on_pointers(L, op, *left.target, *right.target);
    }
    if (left.target && right.number && (op == Operator::add || op == Operator::sub)) {
        const std::uint64_t count = right.number->integer();
        return move_pointer(world, L, *left.target, op == Operator::add ? count : 0 - count);
    }
    return left.number && right.target && op == Operator::add &&
           move_pointer(world, L, *right.target, left.number->integer());
}

[[noreturn]] void fail_operands(const World& world, lua_State* L, Operator op) {
    const std::string left = describe_value(world, L, 1);
    if (op == Operator::len) {
        fail("attempt to get length of '{}'", left);
    }
    if (op > Operator::concat) {
        fail("'{}' has no '{}' metamethod", left, names[static_cast<std::size_t>(op)]);
    }
    const std::string right = describe_value(world, L, 2);
    if (op <= Operator::le) {
        fail("attempt to compare '{}' with '{}'", left, right);
    }
    fail("attempt to {} '{}' and '{}'", op == Operator::concat ? "concatenate" : "perform arithmetic on",
         left, right);
}

// What `==` compares when nothing else applies. A string stands for its text, so it equals a pointer to that.
std::optional<const void*> identity_of(lua_State* L, int index, const Operand& operand) {
    if (operand.target) {
        return operand.target->data;
    }
    if (operand.cdata != nullptr) {
        return value_of(*operand.cdata).data;
    }
    return lua_type(L, index) == LUA_TSTRING ? std::optional<const void*>(lua_tostring(L, index))
                                             : std::nullopt;
}

int operate(World& world, lua_State* L, Operator op) {
    Operand left = operand_at(world, L, 1);
    Operand right = operand_at(world, L, 2);
    resolve_name(L, 1, left, right);
    resolve_name(L, 2, right, left);
    if (op < Operator::len && built_in(world, L, op, left, right)) {
        return 1;
    }
    for (const CData* cdata : {left.cdata, right.cdata}) {
        if (cdata != nullptr && (op != Operator::eq || cdata->ctype()->kind != Kind::ctype) &&
            push_metamethod(L, op < Operator::len ? cdata->ctype() : type_of(*cdata),
                            names[static_cast<std::size_t>(op)])) {
            return forward(L);
        }
    }
    if (op != Operator::eq) {
        fail_operands(world, L, op);
    }
    lua_pushboolean(L, identity_of(L, 1, left) == identity_of(L, 2, right) ? 1 : 0);
    return 1;
}

// The two comparisons that scripts make all the time: a pointer with nil, and a 64-bit box with an integer.
// It reads Lua's stack directly, as a stub does.
std::optional<bool> equals_directly(const World& world, lua_State* L) {
    namespace layout = jit::lua_layout;
    const auto* function = layout::read<const std::byte*>(layout::read<const void*>(L, layout::state_call),
                                                          layout::call_function);
    if (layout::read<const std::byte*>(L, layout::state_top) !=
        function + std::ptrdiff_t{3} * layout::slot_size) {
        return std::nullopt;
    }
    const layout::Value left = layout::value_in(function + layout::slot_size);
    const layout::Value right = layout::top_value(L);
    if (left.tag != layout::tag::userdata) {
        return std::nullopt;
    }
    const auto* metatable = layout::read<const void*>(left.payload, layout::userdata_metatable);
    if (metatable != world.metatables[0] && metatable != world.metatables[1]) {
        return std::nullopt;
    }
    const auto cdata = layout::read<CData>(left.payload, layout::userdata_payload(0));
    if (right.tag == layout::tag::nil && cdata.ctype()->kind == Kind::pointer) {
        return cdata.word == nullptr;
    }
    if (right.tag == layout::tag::integer && cdata.type->integer_size == sizeof cdata.word) {
        return cdata.word == right.payload;
    }
    return std::nullopt;
}

template <Operator op>
int metamethod(World& world, lua_State* L) {
    if (const std::optional<bool> equal =
            op == Operator::eq && world.uses_stubs ? equals_directly(world, L) : std::nullopt) {
        lua_pushboolean(L, *equal ? 1 : 0);
        return 1;
    }
    return operate(world, L, op);
}

template <std::size_t... index>
constexpr auto all_metamethods(std::index_sequence<index...>) {
    return std::array{luaL_Reg{names[index], guarded<metamethod<static_cast<Operator>(index)>>}...};
}

std::string text_of(CData& cdata) {
    const Value value = value_of(cdata);
    const Type* type = value.type;
    if (type->kind == Kind::ctype) {
        return fmt::format("ctype<{}>", describe(type_of(cdata)));
    }
    if (type->kind == Kind::complex) {
        const CKind part = type->target->storage();
        const double imaginary = load_number(part, value.data + size_of(part)).fraction();
        const auto unsigned_nan = [](double number) {
            return std::isnan(number) ? std::fabs(number) : number;
        };
        return fmt::format("{:.14g}{:+.14g}{}", unsigned_nan(load_number(part, value.data).fraction()),
                           unsigned_nan(imaginary), std::isfinite(imaginary) ? 'i' : 'I');
    }
    if (type->kind == Kind::integer && type->size() == 8) {
        return is_signed(type->storage()) ? fmt::format("{}LL", load<std::int64_t>(value.data))
                                          : fmt::format("{}ULL", load<std::uint64_t>(value.data));
    }
    const std::string name = describe(cdata.ctype());
    if (type->kind == Kind::enumeration) {
        return fmt::format("cdata<{}>: {}", name,
                           static_cast<std::int64_t>(load_number(type->storage(), value.data).bits));
    }
    const auto address = reinterpret_cast<std::uintptr_t>(
        type->kind == Kind::pointer ? load_pointer(type, value.data) : value.data);
    return address == 0 ? fmt::format("cdata<{}>: NULL", name)
                        : fmt::format("cdata<{}>: {:#010x}", name, address);
}

int to_text(World& world, lua_State* L) {
    CData& cdata = check_cdata(world, L, 1);
    if (push_metamethod(L, cdata.ctype(), "__tostring")) {
        return forward(L);
    }
    world.text = text_of(cdata);
    return push_kept_text(world, L);
}

} // namespace

int are_equal(World& world, lua_State* L) {
    lua_settop(L, 2);
    if (to_cdata(world, L, 1) != nullptr || to_cdata(world, L, 2) != nullptr) {
        return operate(world, L, Operator::eq);
    }
    lua_pushboolean(L, lua_compare(L, 1, 2, LUA_OPEQ));
    return 1;
}

void set_operators(World& world, lua_State* L) {
    set_functions(world, L, all_metamethods(std::make_index_sequence<names.size()>()));
    set_functions(world, L, std::array{luaL_Reg{"__tostring", guarded<to_text>}});
}

} // namespace uthunk::ffi
