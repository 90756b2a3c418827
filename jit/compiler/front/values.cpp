// Lua's values as pairs of a tag and a payload, and what narrows their types.

#include "jit/compiler/front/translator.hpp"

namespace uthunk::jit::compiler {
namespace {

const char* const wrong_type = "a value has another type than before";

} // namespace

Value Translator::value_of(Type type, Ref payload) {
    return {integer(tag_for(type)), payload == Ref::none ? integer(0) : payload, type};
}

Value Translator::constant(const TValue& value) {
    const Type type = type_for(rawtt(&value));
    if (without_payload.overlaps(type)) {
        return value_of(type);
    }
    return value_of(type, type == Type::number         ? number(value.value_.n)
                          : collectable.overlaps(type) ? object(value.value_.gc)
                                                       : integer(value.value_.i));
}

Value Translator::boolean(Condition condition) {
    const Ref tag = to_boolean(condition);
    return graph[tag].op == Op::constant ? value_of(type_for(graph[tag].number))
                                         : Value{tag, integer(0), booleans};
}

Condition Translator::has_type(Value value, Type type) {
    value = path.lua.current(value);
    return value.types == type || !value.types.overlaps(type) ? always(value.types == type)
                                                              : equals(value.tag, tag_for(type));
}

Condition Translator::is_truthy(Value value) {
    value = path.lua.current(value);
    if (value.is(falsy) || !value.types.overlaps(falsy)) {
        return always(!value.is(falsy));
    }
    static_assert(LUA_VNIL == 0 && LUA_VFALSE == 1);
    return value.is(booleans) ? has_type(value, Type::is_true)
                              : !Condition{Test::below, value.tag, integer(2)};
}

Value Translator::expect(Value value, Type type) {
    value = path.lua.current(value);
    if (value.types == type) {
        return value;
    }
    guard(has_type(value, type), wrong_type);
    return narrowed(has_ended() ? value_of(Type::nil) : value, type);
}

// For a real value that is known to have the type.
Value Translator::narrowed(Value value, Type type) {
    Value narrow = value_of(type, without_payload.overlaps(type) ? Ref::none : value.payload);
    if (type == Type::number && !graph[narrow.payload].is_float) {
        narrow.payload = apply(Op::from_bits, narrow.payload);
    }
    narrow.seen = value.seen;
    return narrow;
}

Value Translator::typed(Value value) {
    value = path.lua.current(value);
    if (value.types.is_single()) {
        return value;
    }
    if (const auto tag = value.types.empty() ? std::nullopt : known(value.tag)) {
        return expect(value, type_for(*tag));
    }
    constexpr int few = 3;
    Types left = value.seen != nullptr                      ? value.types & value.seen->types
                 : std::popcount(value.types.bits()) <= few ? value.types
                                                            : Types();
    for (; !left.empty(); left = left - left.first()) {
        if (left.is_single() || branch(has_type(value, left.first()))) {
            return expect(value, left.first());
        }
    }
    leave(Exit::Kind::guard, wrong_type);
    return value_of(Type::nil);
}

Ref Translator::expect_number(Value value) {
    value = path.lua.current(value);
    const Types likely = (value.seen != nullptr ? value.seen->types : value.types) & value.types & numbers;
    if (!value.types.is_single() && likely == numbers && !known(value.tag)) {
        if (!value.is(numbers)) {
            guard(equals(apply(Op::bit_and, value.tag, integer(lua_layout::tag::type_bits)), LUA_TNUMBER),
                  wrong_type);
        }
        return apply(Op::to_number, value.tag, value.payload);
    }
    const bool is_integer = decide(has_type(value, Type::integer)).value_or(likely == Type::integer);
    return is_integer ? apply(Op::to_float, expect(value, Type::integer).payload)
                      : expect(value, Type::number).payload;
}

Ref Translator::expect_integer(Value value) {
    value = value.seen != nullptr ? typed(value) : path.lua.current(value);
    if (!value.is(Type::number)) {
        return expect(value, Type::integer).payload;
    }
    // What is out of range becomes the least integer, which is equal to no other float.
    const Ref whole = apply(Op::truncate, value.payload);
    guard({Test::float_equal, apply(Op::to_float, whole), value.payload}, "a float is no integer");
    return whole;
}

Ref Translator::boxed(Value value) {
    return graph[value.payload].is_float ? apply(Op::bits_of, value.payload) : value.payload;
}

void Translator::write_value(Ref base, std::int64_t offset, Value value) {
    value = make(value);
    if (!value.is(without_payload)) {
        store(value.is(Type::number) ? Width::f64 : Width::i64, base, offset, value.payload, Memory::scratch);
    }
    store(Width::u8, base, offset + lua_layout::slot_tag, value.tag, Memory::scratch);
}

Value Translator::read_value(Ref base, std::int64_t offset, Memory memory, Types types) {
    const Ref payload = types.is_within(without_payload)
                            ? integer(0)
                            : load(types == Type::number ? Width::f64 : Width::i64, base, offset, memory);
    return types.is_single()
               ? value_of(types.first(), payload)
               : Value{load(Width::u8, base, offset + lua_layout::slot_tag, memory), payload, types};
}

std::optional<const void*> Translator::choose(Ref actual, const Choices* choices, Type type, bool is_object,
                                              const char* cause) {
    if (const auto bits = known(actual)) {
        return reinterpret_cast<const void*>(*bits);
    }
    if (choices == nullptr) {
        return std::nullopt;
    }
    const std::vector<const void*> pointers = choices->of(type);
    const bool has_others = choices->overflowed.overlaps(type);
    for (const void* const& pointer : pointers) {
        const Condition is_it = equals(actual, is_object ? object(pointer) : address(pointer));
        if (&pointer == &pointers.back() && !has_others) {
            guard(is_it, cause);
            return pointer;
        }
        if (branch(is_it)) {
            return pointer;
        }
    }
    if (!has_others) {
        leave(Exit::Kind::guard, cause);
    }
    return std::nullopt;
}

Ref Translator::string_length(Value text) {
    const bool is_short = text.is(Type::short_string);
    return load(is_short ? Width::u8 : Width::i64, text.payload,
                is_short ? lua_layout::short_string_size : lua_layout::long_string_size, Memory::fixed);
}

const TString* Translator::known_string(Value value) {
    value = typed(value);
    if (!value.is(Type::short_string)) {
        return nullptr;
    }
    return static_cast<const TString*>(choose(value.payload,
                                              value.seen != nullptr ? &value.seen->identities : nullptr,
                                              Type::short_string, true, "a string is another than before")
                                           .value_or(nullptr));
}

} // namespace uthunk::jit::compiler
