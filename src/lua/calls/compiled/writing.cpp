// Lua's values as the engine's.

#include "engine/names.hpp"
#include "jit/lua/values.hpp"
#include "lua/calls/compiled/engine_ir.hpp"
#include "lua/values/copies.hpp"
#include "lua/values/tables.hpp"
#include "plan/authored_names.hpp"

#include <algorithm>

namespace uthunk::lua {
namespace {

using ir::Memory;
using ir::Op;
using ir::Ref;
using ir::Value;
using ir::Width;
using plan::Kind;

constexpr std::uint32_t largest_struct = 256;
constexpr std::uint32_t largest_name = 16;

bool is_struct_field(const plan::Field& field) {
    return field.type.kind == Kind::structure;
}

// The struct whose copies have the metatable, or null.
const void* copied_struct(const Table* metatable) {
    const TValue key{{.p = const_cast<char*>(&memo::structure)}, LUA_VLIGHTUSERDATA};
    const TValue* found = metatable != nullptr ? luaH_get(const_cast<Table*>(metatable), &key) : nullptr;
    return found != nullptr && ttislightuserdata(found) ? found->value_.p : nullptr;
}

bool has_codecs(const State& state, const plan::Struct& type) {
    return finished_codec(state, type) != nullptr &&
           std::ranges::all_of(type.fields, [&](const plan::Field& field) {
               return !is_struct_field(field) || has_codecs(state, *field.type.structure);
           });
}

// A reader gives only a byte, and wants a few slots of Lua's stack.
std::uint64_t read_table_for_code(lua_State* L, const void* table, std::byte* data, const plan::Type* type) {
    return L->stack_last.p - L->top.p > LUA_MINSTACK && compiled_codec(L, *type)->read(L, table, data, type)
               ? 1
               : 0;
}

} // namespace

void EngineIr::copy_bytes(const plan::Type& type, Ref source, std::int64_t offset, Conversion& conversion) {
    // Pieces as wide as the fields, so that the processor forwards each from the store that has written it.
    const bool is_wide = type.kind == Kind::structure ? type.structure->alignment >= 8 : type.size == 8;
    for (std::uint32_t done = 0, step = is_wide ? 8 : 4; done < type.size; done += step) {
        step = type.size - done >= step ? step : 1;
        const Width width = step == 8 ? Width::i64 : step == 4 ? Width::u32 : Width::u8;
        conversion.writes.push_back(
            {width, offset + done,
             source != Ref::none ? t.load(width, source, done, Memory::scratch) : t.integer(0)});
    }
}

void EngineIr::write_zeros(const plan::Type& type, Conversion& conversion) {
    type.kind == Kind::boolean ? void(convert(type, t.value_of(ir::Type::is_false), 0, conversion))
                               : copy_bytes(type, Ref::none, 0, conversion);
}

bool EngineIr::convert_object(const plan::Type& type, Value value, std::int64_t offset,
                              Conversion& conversion) {
    Ref object = t.integer(0);
    if (!t.typed(value).is(ir::Type::nil)) {
        if (!is_object(value) || type.object_class.is_interface || type.base_class.depth != 0) {
            return false;
        }
        guard_class(value, type.object_class);
        object = live_object(value);
    }
    conversion.writes.push_back({Width::i64, offset, object});
    return true;
}

bool EngineIr::convert_name(Value value, std::int64_t offset, Conversion& conversion) {
    const Ref string = t.expect(value, ir::Type::short_string).payload;
    const auto size = static_cast<std::uint32_t>(layout_.names.size);
    const void* known =
        state_.world.names_by_string.find(static_cast<std::uint64_t>(t.known(string).value_or(0)));
    std::array<std::uint32_t, largest_name / 4> words{};
    Ref converted = Ref::none;
    if (known != nullptr) {
        engine::store_name(words.data(),
                           std::bit_cast<engine::FName>(~reinterpret_cast<std::uint64_t>(known)));
    } else {
        const std::int32_t room = t.reserve(largest_name);
        const auto emit = [&world = state_.world, room](const ir::NativeSite& site) {
            site.a.load(jit::x86::rcx, site.operands[0]);
            jit::LuaValues(site.a, world).read_name(jit::at(site.frame, room), site.fail);
        };
        t.native({"convert a name", nullptr, emit}, 0, string, Ref::none, Memory::scratch, "a name is new");
        converted = t.frame_address(room);
    }
    const Width width = size == 8 ? Width::i64 : Width::u32;
    for (std::uint32_t done = 0; done < size; done += size == 8 ? 8 : 4) {
        const std::int64_t bits = size == 8 ? engine::load<std::int64_t>(words.data()) : words.at(done / 4);
        conversion.writes.push_back(
            {width, offset + done,
             known != nullptr ? t.integer(bits) : t.load(width, converted, done, Memory::scratch)});
    }
    return true;
}

bool EngineIr::convert_fields(const plan::Struct& type, Value table, std::int64_t offset,
                              Conversion& conversion) {
    const std::vector<ir::Unmade::Field> fields = t.unmade(table)->fields;
    const bool has_names = std::ranges::any_of(fields, [](const auto& it) { return it.key.is(ir::strings); });
    std::vector<bool> is_given(type.fields.size());
    for (const auto& [key, value] : fields) {
        const std::int64_t bits = t.graph[key.payload].number;
        const auto* name = reinterpret_cast<const TString*>(bits);
        const std::size_t number =
            key.is(ir::strings) ? plan::find_field_number(type, {getstr(name), name->shrlen})
            : has_names || state_.rules.has_loose_values ? 0
                                                         : static_cast<std::size_t>(bits);
        if (number - 1 >= is_given.size() || is_given[number - 1]) {
            return false;
        }
        is_given[number - 1] = true;
        if (const plan::Field& field = type.fields[number - 1];
            !convert(field.type, value, offset + field.offset, conversion)) {
            return false;
        }
    }
    return true;
}

bool EngineIr::convert_real_table(const plan::Type& type, Value table, std::int64_t offset,
                                  Conversion& conversion) {
    if (!has_codecs(state_, *type.structure) || !compile_codecs(t.thread(), type)) {
        return false;
    }
    const Ref draft = t.frame_address(t.reserve(type.size));
    Conversion start;
    copy_bytes(type, conversion.present != Ref::none ? t.offset_by(conversion.present, offset) : Ref::none, 0,
               start);
    write(start, draft, Memory::scratch);
    const Ref is_read =
        t.call(jit::Symbol(read_table_for_code, "read the table"),
               {t.address(t.thread()), t.make(table).payload, draft, t.address(&type.structure->type)});
    t.guard(!t.equals(is_read, 0), "a table needs the generic path");
    copy_bytes(type, draft, offset, conversion);
    return true;
}

bool EngineIr::convert_struct(const plan::Type& type, Value value, std::int64_t offset,
                              Conversion& conversion) {
    const plan::Struct& structure = *type.structure;
    value =
        value.seen != nullptr || value.types.is_single() ? t.typed(value) : t.expect(value, ir::Type::table);
    if (!is_simple_struct(structure, true) || type.size > largest_struct) {
        return false;
    }
    if (value.is(ir::Type::userdata)) {
        const std::optional<Ref> source = struct_memory(value, structure);
        if (source) {
            conversion.may_replace_whole = conversion.replaces_for_certain = true;
            conversion.source = offset == 0 && conversion.source == Ref::none ? *source : conversion.source;
            copy_bytes(type, *source, offset, conversion);
        }
        return source.has_value();
    }
    if (!value.is(ir::Type::table)) {
        return false;
    }
    const std::optional<const Table*> metatable = t.metatable_of(value);
    const auto* copied = static_cast<const plan::Struct*>(metatable ? copied_struct(*metatable) : nullptr);
    conversion.replaces_for_certain = copied != nullptr && copied->fields.size() >= structure.fields.size();
    const ir::Unmade* table = t.unmade(value);
    const bool is_copy = !metatable || copied != nullptr;
    // A table in memory may hold a copy.
    conversion.may_replace_whole =
        conversion.may_replace_whole || is_copy ||
        (table == nullptr && std::ranges::any_of(structure.fields, is_struct_field));
    if (table == nullptr) {
        return convert_real_table(type, value, offset, conversion);
    }
    // A metatable may supply the missing fields, and a copy's says what its hidden bytes are.
    const jit::StructCodec* codec = finished_codec(state_, structure);
    const bool hides_nothing =
        structure.hidden_bits.empty() || !is_copy ||
        (codec != nullptr && metatable == codec->metatable && conversion.present == Ref::none);
    if (metatable != nullptr && (table->fields.size() < structure.fields.size() || !hides_nothing)) {
        return false;
    }
    return convert_fields(structure, value, offset, conversion);
}

bool EngineIr::convert(const plan::Type& type, Value value, std::int64_t offset, Conversion& conversion) {
    if (plan::is_floating(type.kind)) {
        conversion.writes.push_back({width_of(type), offset, t.expect_number(value)});
        return true;
    }
    if (plan::is_integer(type.kind)) {
        const Ref number = t.expect_integer(value);
        if (plan::has_range(type) && !state_.rules.has_loose_values) {
            const std::int64_t count = std::int64_t{1} << (8 * type.size);
            t.guard({ir::Test::below, t.offset_by(number, type.kind == Kind::signed_integer ? count / 2 : 0),
                     t.integer(count)},
                    "a number is out of range");
        }
        conversion.writes.push_back({width_of(type), offset, number});
        return true;
    }
    if (type.kind == Kind::boolean) {
        static_assert(LUA_VTRUE >> 4 == 1 && LUA_VFALSE >> 4 == 0);
        const Ref bits =
            t.apply(Op::multiply, t.apply(Op::shift_right, t.to_boolean(t.is_truthy(value)), t.integer(4)),
                    t.integer(type.true_bits));
        conversion.writes.push_back(type.whole_word ? Write{Width::u32, offset, bits}
                                                    : Write{Width::u8, offset + type.byte_offset, bits,
                                                            static_cast<std::uint8_t>(~type.mask)});
        return true;
    }
    return type.kind == Kind::object ? convert_object(type, value, offset, conversion)
           : type.kind == Kind::name
               ? convert_name(value, offset, conversion)
               : type.kind == Kind::structure && convert_struct(type, value, offset, conversion);
}

void EngineIr::write(const Conversion& conversion, Ref address, Memory memory) {
    for (const auto& [width, offset, value, kept_bits] : conversion.writes) {
        const Ref kept =
            kept_bits != 0
                ? t.apply(Op::bit_and, t.load(width, address, offset, Memory::scratch), t.integer(kept_bits))
                : Ref::none;
        t.store(width, address, offset, kept_bits != 0 ? t.apply(Op::bit_or, kept, value) : value, memory);
    }
}

bool EngineIr::write(const Place& place, Value value) {
    Conversion conversion{.writes = {}, .present = place.address};
    if (!convert(place.type, value, 0, conversion) ||
        (conversion.may_replace_whole && !release_references(place, conversion))) {
        return false;
    }
    write(conversion, place.address, Memory::host);
    return true;
}

} // namespace uthunk::lua
