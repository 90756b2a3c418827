// Tables that are in memory, upvalues, and metamethods.

#include "jit/compiler/compiler.hpp"
#include "jit/compiler/front/translator.hpp"
#include "jit/compiler/runtime/helpers.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

constexpr int longest_chain = 8; // of __index or __newindex tables
constexpr int longest_unknown_chain = 3;
constexpr int saving_of_lookup = 2; // in nanoseconds

// The families of the cells that no constant string names.
constexpr char integer_keys = 0;
constexpr char pointer_keys = 0;
constexpr char upvalues = 0;
constexpr char user_values = 0;

const char* const other_metatable = "a value has another metatable than before";
const char* const other_field = "a table has changed since the code was compiled";

// What a table that is known at compile time has now.
Lookup peek(const Table* table, const TString* key) {
    const TValue* slot = luaH_getshortstr(const_cast<Table*>(table), const_cast<TString*>(key));
    if (isempty(slot)) {
        return {.may_be_present = false, .node = {}, .results = {}};
    }
    return {.may_be_absent = false,
            .node = {table->lsizenode, static_cast<int>(reinterpret_cast<const Node*>(slot) - table->node)},
            .results = type_for(rawtt(slot))};
}

} // namespace

struct Translator::Resolution {
    std::optional<Value> result;
    std::optional<Value> function; // to call with the receiver and the key. With neither, only Lua can tell
    Value receiver;
};

// A cell that holds another type than the written one did is another cell.
bool Translator::may_be_same(const Cell& known, const Cell& written) {
    const auto is_string = [](const void* it) {
        return it != &integer_keys && it != &pointer_keys && it != &upvalues && it != &user_values;
    };
    const void* family = known.family;
    const void* other = written.family;
    return known.value.types.overlaps(written.value.types) &&
           (family == other ||
            ((family == nullptr || other == nullptr) && is_string(family) && is_string(other)));
}

Lookup Translator::site_lookup() const {
    const Site& seen = site();
    return {seen.was_present || !seen.was_absent, seen.was_absent || !seen.was_present, seen.node,
            seen.was_absent ? Types() : seen.results};
}

// A guessed cell lies in a node whose key's tag is yet to be checked.
std::optional<Cell> Translator::find_cell(Value table, Value key, const Lookup& lookup, bool& is_guessed) {
    if (key.is(Type::integer)) {
        return Cell{&integer_keys, find(Op::find_integer, table.payload, key.payload), 0};
    }
    if (key.is(without_payload | Type::number | Type::long_string)) {
        return std::nullopt;
    }
    if (!key.is(Type::short_string)) {
        key = make(key);
        return Cell{&pointer_keys,
                    find(Op::find_pointer, table.payload, key.payload, tag_for(key.types.first())), 0};
    }
    const auto string = known(key.payload);
    const auto* family = reinterpret_cast<const void*>(string.value_or(0));
    if (!string || lookup.may_be_absent || lookup.node.index < 0) {
        return Cell{family, find(Op::find_string, table.payload, string ? integer(*string) : key.payload), 0};
    }
    const std::int32_t offset = lookup.node.index * lua_layout::node_size;
    guard(equals(load(Width::u8, table.payload, lua_layout::table_log_node_count, Memory::table_layout),
                 lookup.node.log_size),
          other_field);
    const Ref nodes = load(Width::i64, table.payload, lua_layout::table_nodes, Memory::table_layout);
    guard(equals(load(Width::i64, nodes, offset + lua_layout::node_key, Memory::table_layout), *string),
          other_field);
    is_guessed = true;
    return Cell{family, nodes, offset};
}

void Translator::remember_cell(Cell cell, Value value) {
    cell.value = value;
    cell.value.seen = nullptr;
    cell.serial = next_serial();
    path.cells.push_back(cell);
}

const Cell* Translator::known_cell(const Cell& cell) const {
    const auto found = std::ranges::find_if(
        path.cells, [&](const Cell& it) { return it.base == cell.base && it.offset == cell.offset; });
    return found != path.cells.end() ? &*found : nullptr;
}

// Gives nil for an absent key. The tag of a node's key lies right behind that of its value, so one comparison
// checks both.
Value Translator::read_cell(const Cell& cell, const Lookup& lookup, bool is_guessed) {
    static_assert(lua_layout::node_key_tag == lua_layout::slot_tag + 1);
    if (const Cell* earlier = known_cell(cell)) {
        return earlier->value;
    }
    const std::int32_t tag_offset = cell.offset + lua_layout::slot_tag;
    Value value = value_of(Type::nil);
    if (!lookup.may_be_absent && lookup.results.is_single() && lookup.results != Type::nil) {
        const int tags =
            tag_for(lookup.results.first()) | (is_guessed ? lua_layout::tag::short_string << 8 : 0);
        guard(equals(load(is_guessed ? Width::u16 : Width::u8, cell.base, tag_offset, Memory::scratch), tags),
              "a table has a value of another type than before");
        value = read_value(cell.base, cell.offset, Memory::scratch, lookup.results);
        remember_cell(cell, value);
        return value;
    }
    if (is_guessed) {
        guard(equals(load(Width::u8, cell.base, tag_offset + 1, Memory::scratch),
                     lua_layout::tag::short_string),
              other_field);
    }
    const Ref tag = load(Width::u8, cell.base, tag_offset, Memory::scratch);
    const Condition is_present{Test::any_bits, tag, integer(lua_layout::tag::type_bits)};
    if (lookup.may_be_present && lookup.may_be_absent && !has_ended()) {
        // The other path meets this cell again, and must not branch on another load of it.
        Path absent = split(is_present);
        std::swap(path, absent);
        remember_cell(cell, value);
        replays_.push_back(std::exchange(path, std::move(absent)));
    } else {
        guard(lookup.may_be_present ? is_present : !is_present,
              lookup.may_be_present ? "a table lacks a key that it had" : "a table has a key that it lacked");
    }
    if (lookup.may_be_present) {
        value = {tag, load(Width::i64, cell.base, cell.offset, Memory::scratch), Types::all() - Type::nil};
    }
    remember_cell(cell, value);
    return value;
}

void Translator::write_cell(const Cell& cell, Value value, Ref holder, Op barrier) {
    const Cell* earlier = known_cell(cell);
    const Types old_types = earlier != nullptr ? earlier->value.types : Types::all();
    if (!value.is(without_payload)) {
        store(value.is(Type::number) ? Width::f64 : Width::i64, cell.base, cell.offset, value.payload,
              Memory::scratch);
    }
    if (old_types != value.types || !old_types.is_single()) {
        store(Width::u8, cell.base, cell.offset + lua_layout::slot_tag, value.tag, Memory::scratch);
    }
    if (value.types.overlaps(collectable) && holder != Ref::none) {
        append({.op = barrier, .operands = {holder, value.tag, value.payload, address(thread())}});
    }
    const Cell& written = written_cells_.emplace_back(
        Cell{cell.family, cell.base, cell.offset, {.types = old_types}, next_serial()});
    std::erase_if(path.cells, [&](const Cell& it) { return may_be_same(it, written); });
    if (cell.family == &integer_keys && (old_types | value.types).overlaps(Type::nil)) {
        forget(Memory::table_length);
    }
    // A table's cell is known to be either empty or not.
    if (cell.family == &upvalues || !value.types.overlaps(Type::nil) || value.is(Type::nil)) {
        remember_cell(cell, value);
    }
}

Cell Translator::upvalue_cell(int index, Ref& upvalue) {
    const Value closure = path.lua.slots[static_cast<std::size_t>(frame().function)];
    upvalue = load(Width::i64, closure.payload,
                   static_cast<std::int64_t>(offsetof(LClosure, upvals) +
                                             sizeof(UpVal*) * static_cast<std::size_t>(index)),
                   Memory::until_call);
    return variable_cell(load(Width::i64, upvalue, offsetof(UpVal, v), Memory::stack_address), 0);
}

// An upvalue, or a slot of Lua's stack that may be one.
Cell Translator::variable_cell(Ref base, std::int32_t offset) {
    return {&upvalues, base, offset};
}

Value Translator::read_upvalue(int index, Types expected) {
    // A variable that holds a function or a table is seldom given another, where one with a number often is.
    if (const auto closure = known(path.lua.slots[static_cast<std::size_t>(frame().function)].payload)) {
        UpVal* variable = reinterpret_cast<const LClosure*>(*closure)->upvals[index];
        if ((functions | Type::table).overlaps(type_for(rawtt(variable->v.p))) &&
            compiler().watch(variable)) {
            object(variable);
            return constant(*variable->v.p);
        }
    }
    Ref upvalue = Ref::none;
    return read_variable(upvalue_cell(index, upvalue), expected);
}

Value Translator::read_variable(const Cell& cell, Types expected) {
    if (const Cell* earlier = known_cell(cell)) {
        return earlier->value;
    }
    if (expected.is_single()) {
        guard(equals(load(Width::u8, cell.base, cell.offset + lua_layout::slot_tag, Memory::scratch),
                     tag_for(expected.first())),
              "a variable has another type than before");
    }
    const Value value =
        read_value(cell.base, cell.offset, Memory::scratch, expected.is_single() ? expected : Types::all());
    remember_cell(cell, value);
    return value;
}

// An upvalue that the instruction indexes, such as _ENV.
Value Translator::read_indexed_upvalue(int index) {
    const Seen* seen = site().operand(Seen::indexed_upvalue);
    Value value = read_upvalue(index, seen != nullptr ? seen->types : Types());
    value.seen = seen;
    return value;
}

void Translator::write_upvalue(Decoded it) {
    const Value value = make(operand(it.a));
    Ref upvalue = Ref::none;
    const Cell cell = upvalue_cell(it.b, upvalue);
    guard(!Condition{Test::any_bits, load(Width::u8, upvalue, offsetof(UpVal, marked), Memory::until_call),
                     integer(uthunk_watched_bit)},
          "other code rests on the upvalue that is assigned");
    write_cell(cell, value, upvalue, Op::forward_barrier);
    go_on();
}

std::optional<Value> Translator::user_value(Value userdata, int number) {
    if (const Unmade* object = unmade(userdata); object != nullptr && object->recipe->has_user_values) {
        return number < std::ssize(object->fields)
                   ? std::optional(path.lua.current(object->fields[static_cast<std::size_t>(number)].value))
                   : std::nullopt;
    }
    userdata = make(userdata);
    const Ref count = load(Width::u16, userdata.payload, offsetof(Udata, nuvalue), Memory::fixed);
    if (!branch(!Condition{Test::below, count, integer(number)})) {
        return std::nullopt;
    }
    const Cell cell{&user_values, userdata.payload, lua_layout::user_value(number)};
    if (const Cell* earlier = known_cell(cell)) {
        return earlier->value;
    }
    const Value value = read_value(cell.base, cell.offset, Memory::scratch);
    remember_cell(cell, value);
    return value;
}

// A whole float stands for the integer.
Value Translator::table_key(Value key) {
    key = typed(key);
    if (!key.is(Type::number)) {
        return key;
    }
    const Ref whole = apply(Op::truncate, key.payload);
    return branch({Test::float_equal, apply(Op::to_float, whole), key.payload})
               ? value_of(Type::integer, whole)
               : key;
}

std::optional<Value> Translator::raw_get(Value table, Value key, const Lookup& lookup) {
    key = table_key(key);
    if (key.is(Type::nil)) {
        return key;
    }
    if (unmade(table) != nullptr) {
        if (const auto constant = constant_key(key)) {
            const Unmade::Field* field = find_field(*unmade(table), *constant);
            return field != nullptr ? path.lua.current(field->value) : value_of(Type::nil);
        }
        table = make(table);
    }
    bool is_guessed = false;
    const std::optional<Cell> cell = find_cell(table, key, lookup, is_guessed);
    return cell ? std::optional(read_cell(*cell, lookup, is_guessed)) : std::nullopt;
}

void Translator::insert(Value table, Value key, Value value) {
    for (Value* part : {&table, &key, &value}) {
        *part = make(*part);
    }
    // Most new elements have an empty slot waiting for them.
    if (key.is(Type::integer)) {
        const TValue no_key{{}, LUA_VNIL};
        const TValue* absent = luaH_get(hvalue(&thread()->l_G->l_registry), &no_key);
        const Cell cell{&integer_keys, find(Op::find_integer, table.payload, key.payload), 0};
        if (branch(!equals(cell.base, address(absent)))) {
            return write_cell(cell, value, table.payload, Op::backward_barrier);
        }
        graph.blocks[path.block].heat /= 8;
    }
    write_value(frame_address(0), value_offset(0), key);
    write_value(frame_address(0), value_offset(1), value);
    const Ref is_done = call(Symbol(insert_into_table, "add a key"),
                             {address(thread()), table.payload, frame_address(value_offset(0))});
    guard(!equals(is_done, 0), "a key could not be added to a table");
    forget(Memory::table_layout);
    note_allocation();
}

// Returns false, and has done nothing, unless the table has the key.
bool Translator::replace(Value table, Value key, Value value, const Lookup& lookup) {
    value = make(value);
    bool is_guessed = false;
    const std::optional<Cell> cell = find_cell(table, key, lookup, is_guessed);
    if (!cell || read_cell(*cell, lookup, is_guessed).is(Type::nil)) {
        return false;
    }
    write_cell(*cell, value, table.payload, Op::backward_barrier);
    return true;
}

bool Translator::raw_set(Value table, Value key, Value value) {
    key = table_key(key);
    if (key.is(without_payload | Type::number | Type::long_string)) {
        return false;
    }
    if (!set_unmade_field(table, key, value) && !replace(make(table), key, value, {})) {
        insert(table, key, value);
    }
    return true;
}

void Translator::append_element(Value table, Value value) {
    const Value key = value_of(Type::integer, offset_by(raw_length(table), 1));
    if (!set_unmade_field(table, key, value)) {
        insert(table, key, value);
    }
}

void Translator::erase_element(Value table, Value key) {
    const Cell cell{&integer_keys, find(Op::find_integer, make(table).payload, key.payload), 0};
    write_cell(cell, value_of(Type::nil), Ref::none, Op::backward_barrier);
}

Ref Translator::raw_length(Value table) {
    if (const Unmade* object = unmade(table)) {
        const auto is_integer = [](const Unmade::Field& field) { return field.key.is(Type::integer); };
        std::int64_t count = std::ranges::count_if(object->fields, is_integer);
        // With a hole it has several borders, and only Lua knows which it finds.
        if (std::ranges::all_of(object->fields, [&](const Unmade::Field& field) {
                return !is_integer(field) ||
                       (graph[field.key.payload].number > 0 && graph[field.key.payload].number <= count);
            })) {
            return integer(count);
        }
    }
    return compute(Symbol(luaH_getn, "the table's length"), make(table).payload, Ref::none,
                   Memory::table_length);
}

std::optional<const Table*> Translator::metatable_of(Value value) {
    const Choices* seen = value.seen != nullptr ? &value.seen->identities : nullptr;
    const Type type = value.types.first();
    Ref actual = Ref::none;
    if (const Unmade* object = unmade(value); object != nullptr && !object->metatable.types.empty()) {
        actual = object->metatable.is(Type::nil) ? integer(0) : make(object->metatable).payload;
    } else if (object != nullptr && compiler().is_sealed(object->recipe->metatable)) {
        return object->recipe->metatable;
    } else if (value.is(Type::table | Type::userdata)) {
        actual = load(Width::i64, make(value).payload,
                      type == Type::table ? lua_layout::table_metatable : lua_layout::userdata_metatable,
                      Memory::table_layout);
    } else {
        Table* const& shared = thread()->l_G->mt[novariant(tag_for(type))];
        guard(equals(load(Width::i64, address(&shared), 0, Memory::until_call), this->object(shared)),
              other_metatable);
        return shared;
    }
    // The table is a constant, such as one that __index has named.
    if (const auto table = type == Type::table && value.is_real() ? known(value.payload) : std::nullopt;
        table && !known(actual)) {
        guard(equals(actual, object(reinterpret_cast<const Table*>(*table)->metatable)), other_metatable);
    }
    const auto chosen = choose(actual, seen, type, true, other_metatable);
    return chosen && !has_ended() ? std::optional(static_cast<const Table*>(*chosen)) : std::nullopt;
}

Value Translator::constant_field(const Table* table, const TString* key) {
    const TValue* slot = luaH_getshortstr(const_cast<Table*>(table), const_cast<TString*>(key));
    const Value now = constant(*slot);
    if (!compiler().is_sealed(table)) {
        const Value found = raw_get(value_of(Type::table, object(table)),
                                    value_of(Type::short_string, object(key)), peek(table, key))
                                .value_or(Value());
        if (const Value narrow = expect(found, now.types.first()); !now.is(without_payload)) {
            guard(equals(boxed(narrow), boxed(now)), other_field);
        }
    }
    return now;
}

Value Translator::metamethod_in(const Table* metatable, TMS event) {
    if (metatable == nullptr) {
        return value_of(Type::nil);
    }
    const TString* name = thread()->l_G->tmname[event];
    // Lua keeps a bit for each of the first few that a metatable is known to lack.
    if (event <= TM_EQ && (metatable->flags & (1U << event)) != 0 && !compiler().is_sealed(metatable)) {
        guard({Test::any_bits,
               load(Width::u8, object(metatable), lua_layout::table_flags, Memory::table_layout),
               integer(1 << event)},
              other_field);
        return value_of(Type::nil);
    }
    return constant_field(metatable, name);
}

std::optional<Value> Translator::metamethod(Value value, TMS event) {
    const std::optional<const Table*> metatable = metatable_of(value);
    return metatable ? std::optional(metamethod_in(*metatable, event)) : std::nullopt;
}

void Translator::guard_no_finalizer(Value metatable) {
    guard({Test::any_bits, load(Width::u8, metatable.payload, lua_layout::table_flags, Memory::table_layout),
           integer(1 << TM_GC)},
          "a metatable may have a finalizer");
}

bool Translator::set_metatable(Value table, Value metatable) {
    metatable = make(metatable);
    if (metatable.is(Type::table)) {
        guard_no_finalizer(metatable);
        // Only a table in memory can lose its weak entries.
        auto* constant = reinterpret_cast<Table*>(known(metatable.payload).value_or(0));
        if (gfasttm(thread()->l_G, constant, TM_MODE) != nullptr) {
            table = make(table);
        } else if (constant == nullptr && unmade(table) != nullptr) {
            const Value name = value_of(Type::short_string, object(thread()->l_G->tmname[TM_MODE]));
            const std::optional<Value> mode =
                raw_get(metatable, name, {.may_be_present = false, .node = {}, .results = {}});
            table = mode && mode->is(Type::nil) ? table : make(table);
        }
    }
    if (Unmade* object = unmade(table)) {
        if (!object->metatable.is(Type::nil)) {
            return false;
        }
        object->metatable = metatable;
        object->metatable.seen = nullptr;
        drop_snapshot();
        return true;
    }
    if (metatable_of(table) != std::optional<const Table*>(nullptr)) {
        return false;
    }
    if (metatable.is(Type::table)) {
        store(Width::i64, table.payload, lua_layout::table_metatable, metatable.payload,
              Memory::table_layout);
        append({.op = Op::forward_barrier,
                .operands = {table.payload, metatable.tag, metatable.payload, address(thread())}});
    }
    return true;
}

// For the table that a metatable has named.
Lookup Translator::lookup_in(Value table, Value key) const {
    const auto string = key.is(Type::short_string) ? known(key.payload) : std::nullopt;
    const auto address = table.is(Type::table) ? known(table.payload) : std::nullopt;
    return string && address
               ? peek(reinterpret_cast<const Table*>(*address), reinterpret_cast<const TString*>(*string))
               : Lookup();
}

// For a table whose metatable may be any. Gives nil or a table, and none for another __index.
std::optional<Value> Translator::any_index_table(Value table) {
    const Ref metatable =
        load(Width::i64, make(table).payload, lua_layout::table_metatable, Memory::table_layout);
    if (branch(equals(metatable, 0))) {
        return value_of(Type::nil);
    }
    const Value name = value_of(Type::short_string, object(thread()->l_G->tmname[TM_INDEX]));
    const std::optional<Value> method = raw_get(value_of(Type::table, metatable), name);
    if (!method || method->is(Type::nil)) {
        return method;
    }
    return branch(has_type(*method, Type::table)) ? std::optional(expect(*method, Type::table))
                                                  : std::nullopt;
}

Translator::Resolution Translator::resolve_index(Value object, Value key, Lookup lookup) {
    object = typed(object);
    key = typed(key);
    for (int hop = 0; hop < longest_chain; ++hop) {
        if (object.is(Type::table)) {
            const std::optional<Value> found = raw_get(object, key, lookup);
            if (!found || !found->is(Type::nil)) {
                return {found, std::nullopt, object};
            }
        }
        std::optional<Value> method = metamethod(object, TM_INDEX);
        if (!method && object.is(Type::table) && hop < longest_unknown_chain && !has_ended()) {
            method = any_index_table(object);
        }
        if (!method || method->is(Type::nil)) {
            return {object.is(Type::table) ? method : std::nullopt, std::nullopt, object};
        }
        if (method->is(functions)) {
            return {std::nullopt, method, object};
        }
        object = *method;
        lookup = lookup_in(object, key);
    }
    return {};
}

std::optional<Value> Translator::index_without_call(Value object, Value key) {
    const Resolution found = resolve_index(object, key, {});
    if (!found.function) {
        return found.result;
    }
    Call call{.arguments = {found.receiver, key}, .wanted = 1, .results = {}};
    if (!found.function->is(c_functions) || !run_intrinsic(*found.function, call) || call.forwarded_to) {
        return std::nullopt;
    }
    return call.results.empty() ? value_of(Type::nil) : call.results.front();
}

void Translator::index(Value object, Value key) {
    const Resolution found = resolve_index(object, key, site_lookup());
    if (found.function) {
        return invoke(*found.function, {found.receiver, typed(key)});
    }
    if (!found.result) {
        return step();
    }
    weigh(saving_of_lookup);
    pass_receiver();
    deliver({*found.result});
}

void Translator::assign(Value object, Value key, Value value) {
    object = typed(object);
    key = typed(key);
    Lookup lookup = site_lookup();
    lookup.results = {};
    for (int hop = 0; hop < longest_chain; ++hop) {
        const bool is_table = object.is(Type::table);
        const Value raw_key = is_table ? table_key(key) : key;
        if (is_table && raw_key.is(without_payload | Type::number | Type::long_string)) {
            break;
        }
        const std::optional<Value> found = is_table ? raw_get(object, raw_key, lookup) : value_of(Type::nil);
        const std::optional<Value> method =
            found && found->is(Type::nil) ? metamethod(object, TM_NEWINDEX) : value_of(Type::nil);
        if (!method || (method->is(Type::nil) && !is_table)) {
            break;
        }
        if (method->is(Type::nil)) {
            if (!set_unmade_field(object, raw_key, value) && !replace(make(object), raw_key, value, lookup)) {
                insert(object, raw_key, value);
            }
            return go_on();
        }
        if (method->is(functions)) {
            return invoke(*method, {object, key, value});
        }
        object = *method;
        lookup = lookup_in(object, key);
    }
    step();
}

void Translator::length(Decoded it) {
    const Value value = typed(operand(it.b));
    if (value.is(strings)) {
        return deliver({value_of(Type::integer, string_length(make(value)))});
    }
    const std::optional<Value> method = metamethod(value, TM_LEN);
    if (method && !method->is(Type::nil)) {
        return invoke(*method, {value, value});
    }
    if (!method || !value.is(Type::table)) {
        return step();
    }
    deliver({value_of(Type::integer, raw_length(value))});
}

} // namespace uthunk::jit::compiler
