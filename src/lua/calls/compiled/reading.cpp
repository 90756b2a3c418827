// The engine's values as Lua's.

#include "jit/lua/values.hpp"
#include "lua/calls/compiled/engine_ir.hpp"
#include "lua/core/names.hpp"
#include "lua/core/objects.hpp"
#include "lua/values/tables.hpp"
#include "lua/values/values.hpp"

#include <algorithm>

namespace uthunk::lua {
namespace {

using ir::Memory;
using ir::Ref;
using ir::Value;
using ir::Width;
using plan::Kind;

constexpr std::size_t most_fields_in_copy = 16;

int make_object(lua_State* L) {
    push_object(L, engine::Object(pointer_at<void>(L, 1)));
    return 1;
}

int make_name(lua_State* L) {
    push_name(L, engine::load_name(pointer_at<std::byte>(L, 1)));
    return 1;
}

int make_copy(lua_State* L) {
    push_copy(L, *pointer_at<const plan::Type>(L, 2), pointer_at<std::byte>(L, 1));
    return 1;
}

// Whether a copy of it can stay unmade.
bool has_plain_copies(const State& state, const plan::Struct& type) {
    const jit::StructCodec* codec = finished_codec(state, type);
    return codec != nullptr && is_simple_struct(type, false) && type.fields.size() <= most_fields_in_copy &&
           std::ranges::all_of(
               codec->keys, [](const auto& key) { return key.tag == jit::lua_layout::tag::short_string; }) &&
           std::ranges::all_of(type.fields, [&](const plan::Field& field) {
               return field.type.kind != Kind::structure || has_plain_copies(state, *field.type.structure);
           });
}

} // namespace

bool is_simple_struct(const plan::Struct& type, bool may_hold_names) {
    return type.plain && !type.has_opaque_state &&
           std::ranges::all_of(type.fields, [&](const plan::Field& field) {
               return plan::is_number_or_bool(field.type.kind) ||
                      (field.type.kind == Kind::name && may_hold_names) ||
                      (field.type.kind == Kind::structure &&
                       is_simple_struct(*field.type.structure, may_hold_names));
           });
}

Width width_of(const plan::Type& type) {
    if (plan::is_floating(type.kind)) {
        return type.kind == Kind::float32 ? Width::f32 : Width::f64;
    }
    const bool is_signed = type.kind == Kind::signed_integer;
    return type.size == 8   ? Width::i64
           : type.size == 4 ? (is_signed ? Width::i32 : Width::u32)
           : type.size == 2 ? (is_signed ? Width::i16 : Width::u16)
                            : (is_signed ? Width::i8 : Width::u8);
}

Value EngineIr::object_at(Ref address) {
    const auto find = [&world = state_.world](const ir::NativeSite& site) {
        site.a.load(jit::x86::rcx, site.operands[0]);
        jit::LuaValues(site.a, world).find_object(site.fail);
        site.a.mov(jit::x86::rcx, jit::x86::rax);
    };
    return t.add_unmade(t.add_recipe({.name = "the object's reference",
                                      .make = guarded<make_object>,
                                      .types = ir::Type::userdata,
                                      .metatable = static_cast<const Table*>(state_.world.object_metatable),
                                      .find = find}),
                        {word(address)});
}

Value EngineIr::read_name(Ref address) {
    const auto find = [&world = state_.world](const ir::NativeSite& site) {
        jit::LuaValues(site.a, world).find_name(jit::at(site.operand(0, jit::x86::r11), 0), site.fail);
        site.a.mov(jit::x86::rcx, jit::x86::rax);
    };
    return t.make(t.add_unmade(t.add_recipe({.name = "the name's text",
                                             .make = guarded<make_name>,
                                             .types = ir::Type::short_string,
                                             .find = find}),
                               {word(address)}));
}

Value EngineIr::read_number_or_bool(const plan::Type& type, Ref address) {
    if (type.kind != Kind::boolean) {
        return t.value_of(plan::is_floating(type.kind) ? ir::Type::number : ir::Type::integer,
                          t.load(width_of(type), address, 0, Memory::host));
    }
    if (type.whole_word) {
        return t.boolean(!t.equals(t.load(Width::u32, address, 0, Memory::host), 0));
    }
    return t.boolean({ir::Test::any_bits, t.load(Width::u8, address, type.byte_offset, Memory::host),
                      t.integer(type.mask)});
}

Value EngineIr::copy_soon(const plan::Type& type, Ref address) {
    if (plan::is_number_or_bool(type.kind)) {
        return read_number_or_bool(type, address);
    }
    return t.add_unmade(t.add_recipe({.name = "a copy of a " + type.name,
                                      .make = guarded<make_copy>,
                                      .types = ir::Types::all(),
                                      .lasts = ir::Recipe::Lasts::until_next_instruction,
                                      .detail = &type}),
                        {word(address), word(t.address(&type))});
}

Value EngineIr::unmade_table(const plan::Struct& type, Ref address) {
    const jit::StructCodec& codec = *finished_codec(state_, type);
    // A copy with hidden bytes has a metatable of its own.
    for (std::size_t offset = 0; offset < type.hidden_bits.size(); offset += sizeof(std::uint32_t)) {
        const std::size_t size = std::min(sizeof(std::uint32_t), type.hidden_bits.size() - offset);
        for (std::size_t part = 0, step = size == sizeof(std::uint32_t) ? size : 1; part < size;
             part += step) {
            std::uint32_t hidden = 0;
            std::memcpy(&hidden, &type.hidden_bits[offset + part], step);
            if (hidden != 0) {
                const Ref bits = t.load(step == 1 ? Width::u8 : Width::u32, address,
                                        static_cast<std::int64_t>(offset + part), Memory::host);
                t.guard(!ir::Condition{ir::Test::any_bits, bits, t.integer(hidden)},
                        "a struct has hidden bytes");
            }
        }
    }
    ir::Unmade table;
    table.metatable = t.value_of(ir::Type::table, t.object(codec.metatable));
    table.hash_size = static_cast<unsigned>(type.fields.size());
    for (auto key = codec.keys.begin(); const plan::Field& field : type.fields) {
        const Ref place = t.offset_by(address, field.offset);
        table.fields.push_back({t.value_of(ir::Type::short_string, t.object(key++->payload)),
                                field.type.kind == Kind::structure
                                    ? unmade_table(*field.type.structure, place)
                                    : read_number_or_bool(field.type, place)});
    }
    return t.add_unmade(std::move(table));
}

Value EngineIr::copy_now(const plan::Type& type, Ref address) {
    if (type.kind == Kind::object) {
        const Ref object = t.load(Width::i64, address, 0, Memory::host);
        return t.branch(t.equals(object, 0)) ? t.value_of(ir::Type::nil) : object_at(object);
    }
    if (type.kind == Kind::name) {
        return read_name(address);
    }
    if (type.kind == Kind::structure && has_plain_copies(state_, *type.structure)) {
        return unmade_table(*type.structure, address);
    }
    return t.make(copy_soon(type, address));
}

Value EngineIr::settle(Value copy) {
    const ir::Unmade& unmade = *t.unmade(copy);
    return copy_now(*static_cast<const plan::Type*>(unmade.recipe->detail), unmade.fields[0].value.payload);
}

std::optional<Value> EngineIr::read(const Place& place) {
    const Kind kind = place.type.kind;
    if (kind == Kind::fixed_array || kind == Kind::sparse_multicast) {
        return std::nullopt;
    }
    return plan::is_live(kind) ? refer_to(place) : copy_now(place.type, place.address);
}

} // namespace uthunk::lua
