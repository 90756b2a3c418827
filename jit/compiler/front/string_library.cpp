// Lua's functions that look at a string's bytes, and the making of strings.

#include "jit/compiler/front/library.hpp"
#include "jit/compiler/front/translator.hpp"

#include <algorithm>
#include <charconv>

namespace uthunk::jit::compiler {
namespace {

constexpr std::size_t most_values = std::tuple_size_v<decltype(Activation::values)>;

// Null if memory runs out. The positions are as string.sub takes them.
TString* make_substring(lua_State* L, const TString* text, lua_Integer first, lua_Integer last) {
    const auto size = static_cast<lua_Integer>(tsslen(text));
    first = first >= 0 ? std::max<lua_Integer>(first, 1) : first < -size ? 1 : size + first + 1;
    last = last >= 0 ? std::min(last, size) : last < -size ? 0 : size + last + 1;
    TString* made = nullptr;
    run_without_collector(L, [&] {
        made = first <= last
                   ? luaS_newlstr(L, getstr(text) + first - 1, static_cast<std::size_t>(last - first + 1))
                   : luaS_newlstr(L, "", 0);
    });
    return made;
}

// Of strings and integers. Null if memory runs out.
TString* make_concatenation(lua_State* L, const TValue* values, std::size_t count) {
    constexpr std::size_t most_digits = 20;
    std::array<std::string_view, most_values> pieces;
    std::array<std::array<char, most_digits>, most_values>
        digits; // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::size_t size = 0;
    for (std::size_t index = 0; index < count; ++index) {
        const TValue* value = values + index;
        char* own = digits[index].data();
        pieces[index] = ttisinteger(value)
                            ? std::string_view(own, std::to_chars(own, own + most_digits, ivalue(value)).ptr)
                            : std::string_view(getstr(tsvalue(value)), tsslen(tsvalue(value)));
        size += pieces[index].size();
    }
    const auto join = [&](char* to) {
        for (const std::string_view piece : std::span(pieces).first(count)) {
            to += piece.copy(to, piece.size());
        }
    };
    TString* made = nullptr;
    run_without_collector(L, [&] {
        if (std::array<char, LUAI_MAXSHORTLEN> text{}; size <= text.size()) {
            join(text.data());
            made = luaS_newlstr(L, text.data(), size);
        } else {
            made = luaS_createlngstrobj(L, size);
            join(getlngstr(made));
        }
    });
    return made;
}

TString* make_character(lua_State* L, char character) {
    TString* made = nullptr;
    run_without_collector(L, [&] { made = luaS_newlstr(L, &character, 1); });
    return made;
}

// Guards that a helper has made it.
Value new_string(Translator& t, Ref made) {
    t.guard(!t.equals(made, 0), "a value could not be made");
    t.note_allocation();
    const Ref variant = t.load(Width::u8, made, offsetof(TString, tt), Memory::fixed);
    return {t.apply(Op::bit_or, variant, t.integer(BIT_ISCOLLECTABLE)), made, strings};
}

// Branches until the first is a string and the rest are numbers.
bool takes_text(Translator& t, Call& call, std::size_t least, std::size_t most) {
    if (call.arguments.size() < least || call.arguments.size() > most) {
        return false;
    }
    for (Value& value : call.arguments) {
        value = t.typed(value);
        if (!value.is(&value == call.arguments.data() ? strings : numbers)) {
            return false;
        }
    }
    call.arguments.front() = t.make(call.arguments.front());
    return true;
}

bool translate_len(Translator& t, Call& call) {
    return takes_text(t, call, 1, 1) &&
           give(call, {t.value_of(Type::integer, t.string_length(call.arguments[0]))});
}

bool translate_byte(Translator& t, Call& call) {
    if (!takes_text(t, call, 1, 2)) {
        return false;
    }
    const Value text = call.arguments[0];
    const Ref index =
        call.arguments.size() == 2 ? t.offset_by(t.expect_integer(call.arguments[1]), -1) : t.integer(0);
    return t.branch({Test::below, index, t.string_length(text)}) &&
           give(call, {t.value_of(Type::integer, t.load(Width::u8, t.apply(Op::add, text.payload, index),
                                                        lua_layout::string_text, Memory::fixed))});
}

bool translate_sub(Translator& t, Call& call) {
    if (!takes_text(t, call, 2, 3)) {
        return false;
    }
    const Ref first = t.expect_integer(call.arguments[1]);
    const Ref last = call.arguments.size() == 3 ? t.expect_integer(call.arguments[2]) : t.integer(-1);
    return give(call,
                {new_string(t, t.call(Symbol(make_substring, "make the substring"),
                                      {t.address(t.thread()), call.arguments[0].payload, first, last}))});
}

bool translate_char(Translator& t, Call& call) {
    if (call.arguments.size() != 1 || !t.typed(call.arguments[0]).is(numbers)) {
        return false;
    }
    const Ref code = t.expect_integer(call.arguments[0]);
    t.guard({Test::below, code, t.integer(UINT8_MAX + 1)}, "a number is out of range");
    return give(call, {new_string(t, t.call(Symbol(make_character, "make the character"),
                                            {t.address(t.thread()), code}))});
}

bool translate_tostring(Translator& t, Call& call) {
    const Value value = t.typed(argument_of(t, call, 0));
    const std::optional<Value> text =
        value.is(Type::integer) && t.metatable_of(value) == std::optional<const Table*>(nullptr)
            ? concatenate(t, {value})
            : std::nullopt;
    return text && give(call, {*text});
}

} // namespace

std::optional<Value> concatenate(Translator& t, std::vector<Value> values) {
    constexpr Types fitting = strings | Type::integer;
    constexpr int saving_of_concatenation = 20; // in nanoseconds
    if (values.size() > most_values) {
        return std::nullopt;
    }
    for (Value& value : values) {
        if (!value.is(fitting) && (value.seen == nullptr || !value.seen->types.is_within(fitting))) {
            return std::nullopt;
        }
        // One test does for either length of string, so that the code does not branch at each.
        if (!value.is(fitting) && value.seen->types.is_within(strings) && value.is_real()) {
            t.guard(
                t.equals(t.apply(Op::bit_and, value.tag, t.integer(lua_layout::tag::type_bits)), LUA_TSTRING),
                "a value has another type than before");
        } else if (!value.is(fitting)) {
            value = t.typed(value);
            if (!value.is(fitting)) {
                return std::nullopt;
            }
        }
        value = t.make(value);
    }
    for (std::size_t index = 0; index < values.size(); ++index) {
        t.write_value(t.frame_address(0), value_offset(index), values[index]);
    }
    t.weigh(saving_of_concatenation);
    return new_string(
        t, t.call(Symbol(make_concatenation, "concatenate"),
                  {t.address(t.thread()), t.frame_address(value_offset(0)), t.integer(std::ssize(values))}));
}

void add_string_intrinsics(lua_State* L, Intrinsics& intrinsics) {
    intrinsics[library_function(L, "_G", "tostring")] = translate_tostring;
    intrinsics[library_function(L, "string", "char")] = translate_char;
    intrinsics[library_function(L, "string", "len")] = translate_len;
    intrinsics[library_function(L, "string", "byte")] = translate_byte;
    intrinsics[library_function(L, "string", "sub")] = translate_sub;
}

} // namespace uthunk::jit::compiler
