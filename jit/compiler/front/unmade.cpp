// Tables and host values that exist only in the compiler's mind, and the code that makes them after all.

#include "jit/compiler/compiler.hpp"
#include "jit/compiler/front/translator.hpp"
#include "jit/compiler/runtime/helpers.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

constexpr unsigned most_fields = 32;
constexpr int saving_of_table = 60; // in nanoseconds

const char* const no_memory = "a value could not be made";

} // namespace

const Recipe* Translator::add_recipe(Recipe recipe) {
    const auto known = std::ranges::find_if(unit_.recipes, [&](const Recipe& it) {
        return it.make == recipe.make && it.detail == recipe.detail && it.key == recipe.key;
    });
    return known != unit_.recipes.end() ? &*known : &unit_.recipes.emplace_back(std::move(recipe));
}

Value Translator::add_unmade(Unmade object) {
    const Types types = object.recipe != nullptr ? object.recipe->types : Type::table;
    for (Unmade::Field& field : object.fields) {
        field.value.seen = nullptr;
    }
    path.has_spared =
        path.has_spared || (unit_.is_framed() && (object.recipe == nullptr || object.recipe->is_new));
    path.lua.unmade.push_back(std::move(object));
    return {.types = types, .unmade = static_cast<int>(path.lua.unmade.size()) - 1};
}

Value Translator::add_unmade(const Recipe* recipe, std::initializer_list<Value> operands) {
    Unmade object;
    object.recipe = recipe;
    for (const Value& operand : operands) {
        object.fields.push_back({{}, operand});
    }
    return add_unmade(std::move(object));
}

Unmade* Translator::unmade(Value& value) {
    value = path.lua.current(value);
    return value.unmade != Value::real ? &path.lua.unmade[static_cast<std::size_t>(value.unmade)] : nullptr;
}

void Translator::replace_unmade(Value value, Unmade replacement) {
    *unmade(value) = std::move(replacement);
    drop_snapshot();
}

bool Translator::reaches(Value from, int target) {
    const Unmade* object = unmade(from);
    return object != nullptr && (from.unmade == target || reaches(object->metatable, target) ||
                                 std::ranges::any_of(object->fields, [&](const Unmade::Field& it) {
                                     return reaches(it.value, target);
                                 }));
}

// Those that the first `slots` slots reach, leaving out the registers of the innermost call that are not in
// `kept`.
std::vector<Value> Translator::unmade_in_reach(std::size_t slots, const Registers& kept) {
    std::vector<Value> found;
    std::vector<bool> is_found(path.lua.unmade.size());
    const auto visit = [&](Value value) {
        if (unmade(value) != nullptr && !is_found[static_cast<std::size_t>(value.unmade)]) {
            is_found[static_cast<std::size_t>(value.unmade)] = true;
            found.push_back(value);
        }
    };
    const auto base = static_cast<std::size_t>(frame().base());
    for (std::size_t slot = 0; slot < std::min(slots, path.lua.slots.size()); ++slot) {
        if (slot < base || kept[slot - base]) {
            visit(path.lua.slots[slot]);
        }
    }
    for (std::size_t index = 0; index < found.size(); ++index) { // NOLINT(modernize-loop-convert): it grows
        for (const Unmade::Field& field :
             path.lua.unmade[static_cast<std::size_t>(found[index].unmade)].fields) {
            visit(field.value);
        }
    }
    return found;
}

std::vector<Value> Translator::surviving_unmade() {
    return unmade_in_reach(SIZE_MAX,
                           frame().context->analysis().live[static_cast<std::size_t>(frame().pc) + 1]);
}

void Translator::make_for_call(std::size_t slots) {
    for (Value value : unmade_in_reach(slots, ~Registers())) {
        if (const Unmade* object = unmade(value); object != nullptr && object->recipe != nullptr &&
                                                  object->recipe->lasts != Recipe::Lasts::to_the_end) {
            make(value);
        }
    }
}

void Translator::note_allocation() {
    path.has_allocated = graph.allocates = true;
    graph.is_linked = graph.is_linked || !unit_.is_framed();
}

Value Translator::make(Value value) {
    const Unmade* object = unmade(value);
    if (object == nullptr) {
        return value;
    }
    const auto number = static_cast<std::size_t>(value.unmade);
    Unmade parts = *object;
    for (Unmade::Field& field : parts.fields) {
        field.value = make(field.value);
    }
    const Value made = parts.recipe != nullptr ? make_by_recipe(parts) : make_table(parts);
    path.lua.unmade[number].made = made;
    drop_snapshot();
    return path.lua.current(value);
}

Value Translator::make_by_recipe(const Unmade& object) {
    const Recipe& recipe = *object.recipe;
    if (recipe.build != nullptr) {
        return value_of(recipe.types.first(), recipe.build(*this, object));
    }
    const bool is_found = recipe.find != nullptr;
    // Code that first looks for the value has its operands in hand, and writes them only if it has to make
    // it.
    Operation operation{.op = Op::make, .number = std::ssize(object.fields), .recipe = &recipe};
    for (std::size_t index = 0; index < object.fields.size(); ++index) {
        if (const Value& operand = object.fields[index].value; is_found) {
            operation.operands.at(index) = operand.payload;
            operation.number |= std::int64_t{tag_for(operand.types.first())} << (8 * (index + 1));
        } else {
            write_value(frame_address(0), value_offset(index), operand);
        }
    }
    operation.exit = add_exit(Exit::Kind::guard, no_memory);
    const Ref result = append(operation);
    forget(Memory::stack_address);
    graph.must_end = graph.must_end || recipe.must_end;
    // What is looked for is made once, and the collector gets its turn elsewhere soon enough.
    if (!is_found || recipe.must_end) {
        note_allocation();
    }
    if (!recipe.types.is_single()) {
        return read_value(frame_address(0), value_offset(0), Memory::scratch, recipe.types);
    }
    if (compiler().is_sealed(recipe.metatable)) {
        assume(Width::i64, result, lua_layout::userdata_metatable, Memory::fixed,
               this->object(recipe.metatable));
    }
    return value_of(recipe.types.first(), result);
}

Value Translator::make_table(const Unmade& object) {
    std::vector<TValue> keys(object.fields.size());
    for (std::size_t index = 0; index < keys.size(); ++index) {
        keys[index].value_.i = graph[object.fields[index].key.payload].number;
        keys[index].tt_ = tag_for(object.fields[index].key.types.first());
    }
    TableImage& image = unit_.images.emplace_back();
    std::vector<std::int32_t> places(keys.size());
    if (!draw_table(thread(), object.array_size, object.hash_size, keys, image, places)) {
        throw std::bad_alloc();
    }
    const Ref table = call(Symbol(copy_table, "make a table"), {address(thread()->l_G), address(&image)});
    guard(!equals(table, 0), no_memory);
    note_allocation();
    weigh(-saving_of_table / 2);
    for (std::size_t index = 0; index < keys.size(); ++index) {
        const bool is_in_array = places[index] < 0;
        const Ref part =
            load(Width::i64, table, is_in_array ? lua_layout::table_array : lua_layout::table_nodes,
                 Memory::table_layout);
        const std::int32_t offset =
            is_in_array ? ~places[index] * lua_layout::slot_size : places[index] * lua_layout::node_size;
        write_value(part, offset, object.fields[index].value);
    }
    if (!object.metatable.is(Type::nil)) {
        store(Width::i64, table, lua_layout::table_metatable, object.metatable.payload, Memory::scratch);
    }
    assume(Width::i64, table, lua_layout::table_metatable, Memory::table_layout, object.metatable.payload);
    return value_of(Type::table, table);
}

void Translator::new_table(Decoded it) {
    Unmade table;
    table.metatable = value_of(Type::nil);
    table.hash_size = it.b > 0 ? 1U << static_cast<unsigned>(it.b - 1) : 0;
    table.array_size = static_cast<unsigned>(it.c + (it.k ? instruction(1).ax * (MAXARG_C + 1) : 0));
    weigh(saving_of_table);
    set_register(it.a, add_unmade(std::move(table)));
    go_on(2);
}

Unmade::Field* Translator::find_field(Unmade& table, const Value& key) {
    const auto found = std::ranges::find_if(table.fields, [&](const Unmade::Field& field) {
        return field.key.payload == key.payload && field.key.types == key.types;
    });
    return found != table.fields.end() ? &*found : nullptr;
}

std::optional<Value> Translator::constant_key(Value key) {
    if (key.is(Type::integer)) {
        const auto number = known(key.payload);
        return number ? std::optional(value_of(Type::integer, integer(*number))) : std::nullopt;
    }
    const TString* string = known_string(key);
    return string != nullptr ? std::optional(value_of(Type::short_string, object(string))) : std::nullopt;
}

// Returns false if the table is in memory, or has to be.
bool Translator::set_unmade_field(Value table, Value key, Value value) {
    const std::optional<Value> constant = unmade(table) != nullptr ? constant_key(key) : std::nullopt;
    if (!constant || reaches(value, table.unmade)) {
        return false;
    }
    const bool is_nil = branch(has_type(value, Type::nil));
    Unmade& object = *unmade(table);
    value = path.lua.current(value);
    value.seen = nullptr;
    value.types = value.types - Type::nil;
    // A key that has lost its value still decides where later ones go.
    Unmade::Field* field = find_field(object, *constant);
    if (is_nil ? field != nullptr : field == nullptr && object.fields.size() == most_fields) {
        return false;
    }
    if (!is_nil) {
        value = value.types.is_single() && value.is_real() ? narrowed(value, value.types.first()) : value;
        (field != nullptr ? *field : object.fields.emplace_back(Unmade::Field{*constant, {}})).value = value;
        drop_snapshot();
    }
    return true;
}

void Translator::set_list(Decoded it) {
    Value table = operand(it.a);
    std::vector<Value> values = operands(it.a + 1, it.b != 0 ? it.b : -1);
    const auto last = static_cast<unsigned>(it.c) + static_cast<unsigned>(values.size());
    const Unmade* object = unmade(table);
    const auto is_in_the_way = [&](const Unmade::Field& field) {
        return field.key.is(Type::integer) || last > object->array_size;
    };
    if (object == nullptr || it.k || it.c != 0 || object->fields.size() + values.size() > most_fields ||
        std::ranges::any_of(object->fields, is_in_the_way)) {
        return step();
    }
    // Every branch comes before the first change.
    for (const Value& value : values) {
        branch(has_type(value, Type::nil));
    }
    for (std::int64_t index = 0; const Value& value : values) {
        set_unmade_field(table, value_of(Type::integer, integer(++index)), value);
    }
    unmade(table)->array_size = std::max(unmade(table)->array_size, last);
    frame().open_top = -1;
    go_on();
}

} // namespace uthunk::jit::compiler
