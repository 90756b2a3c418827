// Lua's functions on values and tables, for the arguments with which they neither raise nor call anything.

#include "jit/compiler/compiler.hpp"
#include "jit/compiler/front/translator.hpp"
#include "jit/compiler/runtime/helpers.hpp"

namespace uthunk::jit::compiler {
namespace {

constexpr int most_unpacked = 16;
constexpr int most_selected = 9; // among which a position that varies is looked for

// They are the same in every state.
lua_CFunction next_function = nullptr;
lua_CFunction ipairs_iterator = nullptr;

Value light_function(Translator& t, lua_CFunction function) {
    return t.value_of(Type::light_function, t.address(reinterpret_cast<const void*>(function)));
}

Value typed_argument(Translator& t, const Call& call, std::size_t index) {
    return t.typed(argument_of(t, call, index));
}

// Whether it is a table whose metatable, if it has one, lacks that field.
bool is_table_without(Translator& t, const Value& table, const TString* field) {
    const auto metatable = table.is(Type::table) ? t.metatable_of(table) : std::nullopt;
    return metatable && (*metatable == nullptr || t.constant_field(*metatable, field).is(Type::nil));
}

bool has_no_metatable(Translator& t, const Value& table) {
    return table.is(Type::table) && t.metatable_of(table) == std::optional<const Table*>(nullptr);
}

bool translate_type(Translator& t, Call& call) {
    if (call.arguments.empty()) {
        return false;
    }
    const Value value = call.arguments[0].is(numbers) || call.arguments[0].is(booleans)
                            ? call.arguments[0]
                            : typed_argument(t, call, 0);
    const char* name = lua_typename(t.thread(), novariant(tag_for(value.types.first())));
    return give(call, {t.value_of(Type::short_string, t.object(t.compiler().word(name)))});
}

bool translate_assert(Translator& t, Call& call) {
    t.guard(t.is_truthy(argument_of(t, call, 0)), "an assertion fails");
    call.results = call.arguments;
    return true;
}

bool translate_tonumber(Translator& t, Call& call) {
    return call.arguments.size() == 1 && typed_argument(t, call, 0).is(numbers) &&
           give(call, {typed_argument(t, call, 0)});
}

bool translate_select(Translator& t, Call& call) {
    const Value selector = typed_argument(t, call, 0);
    const std::int64_t count = std::ssize(call.arguments);
    if (const TString* text = t.known_string(selector)) {
        return getstr(text)[0] == '#' && give(call, {t.value_of(Type::integer, t.integer(count - 1))});
    }
    std::int64_t number = selector.is(Type::integer) ? t.known(selector.payload).value_or(0) : 0;
    const bool may_search =
        selector.is(Type::integer) && call.wanted != LUA_MULTRET && count <= most_selected;
    for (std::int64_t tried = 1; may_search && number == 0 && tried < count; ++tried) {
        number = t.branch(t.equals(selector.payload, tried)) ? tried : 0;
    }
    const std::int64_t first = number < 0 ? count + number : std::min(number, count);
    if (first < 1) {
        return false;
    }
    call.results.assign(call.arguments.begin() + first, call.arguments.end());
    return true;
}

bool translate_rawequal(Translator& t, Call& call) {
    const Value left = typed_argument(t, call, 0);
    const auto is_same = t.is_raw_equal(left, typed_argument(t, call, 1));
    return call.arguments.size() >= 2 && is_same && give(call, {t.boolean(*is_same)});
}

bool translate_rawget(Translator& t, Call& call) {
    const Value table = typed_argument(t, call, 0);
    const auto found = table.is(Type::table) && call.arguments.size() >= 2
                           ? t.raw_get(table, call.arguments[1])
                           : std::nullopt;
    return found && give(call, {*found});
}

bool translate_rawset(Translator& t, Call& call) {
    const Value table = typed_argument(t, call, 0);
    return table.is(Type::table) && call.arguments.size() >= 3 &&
           t.raw_set(table, call.arguments[1], call.arguments[2]) && give(call, {table});
}

bool translate_getmetatable(Translator& t, Call& call) {
    const auto metatable = call.arguments.empty() ? std::nullopt : t.metatable_of(typed_argument(t, call, 0));
    if (!metatable || *metatable == nullptr) {
        return metatable && give(call, {t.value_of(Type::nil)});
    }
    const Value stand_in = t.constant_field(*metatable, t.compiler().word("__metatable"));
    return give(call, {stand_in.is(Type::nil) ? t.value_of(Type::table, t.object(*metatable)) : stand_in});
}

bool translate_setmetatable(Translator& t, Call& call) {
    const Value table = typed_argument(t, call, 0);
    const Value metatable = typed_argument(t, call, 1);
    return table.is(Type::table) && call.arguments.size() >= 2 && metatable.is(Type::table | Type::nil) &&
           t.set_metatable(table, metatable) && give(call, {table});
}

bool translate_ipairs(Translator& t, Call& call) {
    return !call.arguments.empty() && give(call, {light_function(t, ipairs_iterator), call.arguments[0],
                                                  t.value_of(Type::integer, t.integer(0))});
}

bool translate_ipairs_round(Translator& t, Call& call) {
    const Value index =
        t.value_of(Type::integer, t.offset_by(t.expect(argument_of(t, call, 1), Type::integer).payload, 1));
    const std::optional<Value> element = t.index_without_call(argument_of(t, call, 0), index);
    if (!element) {
        return false;
    }
    return t.branch(t.has_type(*element, Type::nil)) ? give(call, {t.value_of(Type::nil)})
                                                     : give(call, {index, *element});
}

bool translate_pairs(Translator& t, Call& call) {
    const Value table = typed_argument(t, call, 0);
    return is_table_without(t, table, t.compiler().word("__pairs")) &&
           give(call, {light_function(t, next_function), table, t.value_of(Type::nil)});
}

bool translate_next(Translator& t, Call& call) {
    Value table = typed_argument(t, call, 0);
    if (!table.is(Type::table) || call.wanted == LUA_MULTRET) {
        return false;
    }
    table = t.make(table);
    const Ref pair = t.frame_address(value_offset(0));
    t.write_value(pair, 0, argument_of(t, call, 1));
    t.guard(!t.equals(t.call(Symbol(find_next_entry, "the next entry"), {table.payload, pair}), 0),
            "a key has left the table that is being traversed");
    return give(
        call, {t.read_value(pair, 0, Memory::scratch), t.read_value(pair, sizeof(TValue), Memory::scratch)});
}

bool translate_insert(Translator& t, Call& call) {
    const Value table = typed_argument(t, call, 0);
    if (call.arguments.size() != 2 || !has_no_metatable(t, table)) {
        return false;
    }
    t.append_element(table, call.arguments[1]);
    return true;
}

bool translate_remove(Translator& t, Call& call) {
    Value table = typed_argument(t, call, 0);
    if (call.arguments.size() != 1 || !has_no_metatable(t, table)) {
        return false;
    }
    table = t.make(table);
    const Value last = t.value_of(Type::integer, t.raw_length(table));
    if (t.branch(t.equals(last.payload, 0))) {
        return false;
    }
    const Value element =
        t.raw_get(table, last, {.may_be_absent = false, .node = {}, .results = {}}).value_or(Value());
    t.erase_element(table, last);
    return give(call, {element});
}

// A yield abandons the code, and the interpreter has to offer the frame again.
bool weigh_yield(Translator& t, Call& /*call*/) {
    constexpr int cost_of_returning = -20; // in nanoseconds
    t.weigh(cost_of_returning);
    return false;
}

bool translate_unpack(Translator& t, Call& call) {
    const Value table = typed_argument(t, call, 0);
    const int count = call.wanted == LUA_MULTRET ? t.expected_results() : call.wanted;
    if (call.arguments.size() != 1 || count > most_unpacked || !has_no_metatable(t, table)) {
        return false;
    }
    std::vector<Value> elements;
    for (int number = 1; number <= count; ++number) {
        const Lookup present{.may_be_absent = false, .node = {}, .results = {}};
        elements.push_back(
            t.raw_get(table, t.value_of(Type::integer, t.integer(number)), present).value_or(Value()));
    }
    const Ref length = t.raw_length(table);
    t.guard(call.wanted == LUA_MULTRET
                ? t.equals(length, count)
                : Condition{Test::below, t.offset_by(length, -count), t.integer(most_unpacked)},
            "a list has another length than before");
    call.results = std::move(elements);
    return true;
}

bool translate_getuservalue(Translator& t, Call& call) {
    const Value userdata = typed_argument(t, call, 0);
    const Value position = typed_argument(t, call, 1);
    const std::int64_t number = position.is(Type::nil)       ? 1
                                : position.is(Type::integer) ? t.known(position.payload).value_or(0)
                                                             : 0;
    if (!userdata.is(Type::userdata) || number < 1 || number > UINT8_MAX) {
        return false;
    }
    const std::optional<Value> value = t.user_value(userdata, static_cast<int>(number));
    return value ? give(call, {*value, t.value_of(Type::is_true)}) : give(call, {t.value_of(Type::nil)});
}

} // namespace

lua_CFunction library_function(lua_State* L, const char* library, const char* name) {
    lua_getglobal(L, library);
    lua_getfield(L, -1, name);
    const lua_CFunction function = lua_tocfunction(L, -1);
    lua_pop(L, 2);
    return function;
}

Value argument_of(Translator& translator, const Call& call, std::size_t index) {
    return index < call.arguments.size() ? call.arguments[index] : translator.value_of(Type::nil);
}

void add_base_intrinsics(lua_State* L, Intrinsics& intrinsics) {
    struct Entry {
        const char* library;
        const char* name;
        Intrinsic intrinsic;
    };
    for (const auto& [library, name, intrinsic] : std::initializer_list<Entry>{
             {"_G", "type", translate_type},
             {"_G", "assert", translate_assert},
             {"_G", "tonumber", translate_tonumber},
             {"_G", "select", translate_select},
             {"_G", "rawequal", translate_rawequal},
             {"_G", "rawget", translate_rawget},
             {"_G", "rawset", translate_rawset},
             {"_G", "getmetatable", translate_getmetatable},
             {"_G", "setmetatable", translate_setmetatable},
             {"_G", "ipairs", translate_ipairs},
             {"_G", "pairs", translate_pairs},
             {"_G", "next", translate_next},
             {"table", "insert", translate_insert},
             {"table", "remove", translate_remove},
             {"coroutine", "yield", weigh_yield},
             {"table", "unpack", translate_unpack},
             {"debug", "getuservalue", translate_getuservalue},
         }) {
        intrinsics[library_function(L, library, name)] = intrinsic;
    }
    next_function = library_function(L, "_G", "next");
    const int results = library_function(L, "_G", "ipairs")(L);
    ipairs_iterator = lua_tocfunction(L, -results);
    lua_pop(L, results);
    intrinsics[ipairs_iterator] = translate_ipairs_round;
}

} // namespace uthunk::jit::compiler
