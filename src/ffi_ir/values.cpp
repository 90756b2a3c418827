// Between Lua's values and C's.
//
// A box, a pointer, a reference and a simple struct stay unmade. The first operand of each is its type. The
// second is its word, or else the struct's fields follow.

#include "ffi/convert.hpp"
#include "ffi_ir/cdata_ir.hpp"
#include "jit/compiler/runtime/helpers.hpp"
#include "jit/ffi/mover.hpp"

#include <algorithm>

namespace uthunk::ffi {
namespace {

using ir::Op;
using ir::Ref;
using ir::Width;

constexpr std::size_t most_fields = 16;
constexpr int saving_of_cdata = 40; // in nanoseconds

enum RecipeKey : std::uint8_t { of_word, of_address, of_fields };

template <class T>
T* pointer_at(lua_State* L, int index) {
    return reinterpret_cast<T*>(lua_tointeger(L, index));
}

int make_word(lua_State* L) {
    push_word(L, pointer_at<Type>(L, 1), pointer_at<std::byte>(L, 2));
    return 1;
}

int make_address(lua_State* L) {
    push_address(L, pointer_at<Type>(L, 1), pointer_at<std::byte>(L, 2));
    return 1;
}

int make_struct(lua_State* L) {
    Type* type = pointer_at<Type>(L, 1);
    std::byte* data = push_new(L, type, type->size());
    for (int index = 2; const Field& field : type->record->fields) {
        store_number(field.type->kind == Kind::pointer ? CKind::u64 : field.type->storage(),
                     data + field.offset, number_at(L, index++));
    }
    return 1;
}

} // namespace

bool is_scalar(const Type* type) {
    return (type->qualifiers & is_volatile) == 0 &&
           (type->kind == Kind::pointer ? type->own_size == sizeof(void*)
                                        : type->is_number() && !type->is_wide_boolean());
}

bool is_simple_struct(const Type* type) {
    const auto is_simple = [](const Field& field) { return field.bits == 0 && is_scalar(field.type); };
    return type->kind == Kind::record && type->size() > 0 && !type->record->is_union &&
           type->alignment() <= sizeof(void*) && !type->plain->has_finalizer &&
           type->record->fields.size() <= most_fields && std::ranges::all_of(type->record->fields, is_simple);
}

Width width_of(const Type* type) {
    constexpr std::array widths{Width::i64, Width::u8,  Width::i8,  Width::u8,  Width::i16, Width::u16,
                                Width::i32, Width::u32, Width::i64, Width::i64, Width::f32, Width::f64};
    return type->kind == Kind::pointer ? Width::i64 : widths.at(static_cast<std::size_t>(type->storage()));
}

std::optional<bool> CdataIr::is_cdata(ir::Value value) {
    value = t.typed(value);
    const std::optional<const Table*> metatable =
        value.is(ir::Type::userdata) ? t.metatable_of(value) : std::optional<const Table*>(nullptr);
    return metatable ? std::optional(*metatable == world_.metatables[0] || *metatable == world_.metatables[1])
                     : std::nullopt;
}

std::optional<CdataIr::Known> CdataIr::open(ir::Value value) {
    if (is_cdata(value) != true) {
        return std::nullopt;
    }
    value = t.typed(value);
    if (const ir::Unmade* object = t.unmade(value)) {
        return Known{value, static_cast<Type*>(const_cast<void*>(object->recipe->detail))};
    }
    const ir::Choices* shapes = value.seen != nullptr ? &value.seen->shapes.at(host_) : nullptr;
    const auto is_ctype = [](const ir::Choices::Choice& it) {
        return (reinterpret_cast<std::int64_t>(it.pointer) & ctype_shape) != 0;
    };
    Ref shape = t.load(Width::i64, value.payload, jit::cdata_type, ir::Memory::fixed);
    if (shapes != nullptr && std::ranges::any_of(shapes->list, is_ctype)) {
        const ir::Condition is_one = t.equals(shape, t.address(world_.types.ctype));
        if (shapes->added == 1) {
            t.guard(is_one, "a cdata is no ctype");
        }
        shape = t.branch(is_one)
                    ? t.offset_by(t.load(Width::i64, value.payload, jit::cdata_word, ir::Memory::fixed),
                                  ctype_shape)
                    : shape;
    }
    const auto bits = reinterpret_cast<std::int64_t>(
        t.choose(shape, shapes, ir::Type::userdata, false, "a cdata has another type than before")
            .value_or(nullptr));
    auto* type = reinterpret_cast<Type*>(bits & ~ctype_shape);
    if (type == nullptr || type == world_.types.ctype || t.has_ended()) {
        return std::nullopt;
    }
    return (bits & ctype_shape) != 0 ? Known{value, world_.types.ctype, type} : Known{value, type};
}

ir::Unmade* CdataIr::unmade_struct(Known& cdata) {
    ir::Unmade* object = t.unmade(cdata.value);
    return object != nullptr && object->recipe->key == of_fields ? object : nullptr;
}

// A callback that is freed loses its address.
Ref CdataIr::word_of(Known cdata) {
    if (const ir::Unmade* object = t.unmade(cdata.value);
        object != nullptr && object->recipe->key != of_fields) {
        return object->fields.back().value.payload;
    }
    const bool may_change = cdata.type->kind == Kind::pointer && cdata.type->target->kind == Kind::function;
    return t.load(Width::i64, t.make(cdata.value).payload, jit::cdata_word,
                  may_change ? ir::Memory::until_call : ir::Memory::fixed);
}

std::optional<CdataIr::Target> CdataIr::target_of(Known cdata) {
    Type* type = cdata.type->referent();
    if (type->kind == Kind::pointer ? type != cdata.type || !is_scalar(type)
                                    : !type->is_aggregate() && type->kind != Kind::function) {
        return std::nullopt;
    }
    return Target{type->kind == Kind::pointer || type->kind == Kind::array ? type->target : type,
                  word_of(cdata)};
}

std::optional<CdataIr::Scalar> CdataIr::number_in(ir::Value value) {
    value = t.typed(value);
    if (value.is(ir::numbers)) {
        return Scalar{value.payload, value.is(ir::Type::number)};
    }
    const std::optional<Known> box = open(value);
    if (!box || (box->type->kind != Kind::integer && box->type->kind != Kind::enumeration)) {
        return std::nullopt;
    }
    return Scalar{t.narrow(width_of(box->type), word_of(*box)), false, box->type->storage() == CKind::u64};
}

Ref CdataIr::whole(Scalar number) {
    if (!number.is_real) {
        return number.value;
    }
    const Ref truncated = t.apply(Op::truncate, number.value);
    t.guard(!t.equals(truncated, INT64_MIN), "a float is too large for an integer");
    return truncated;
}

std::optional<Ref> CdataIr::convert(ir::Value value, Type* type) {
    if (!is_scalar(type)) {
        return std::nullopt;
    }
    value = t.typed(value);
    if (type->kind == Kind::pointer) {
        const bool is_text = value.is(ir::strings) && (type->target->qualifiers & is_const) != 0;
        const std::optional<Known> cdata = open(value);
        const std::optional<Target> target =
            cdata                     ? target_of(*cdata)
            : value.is(ir::Type::nil) ? Target{world_.types.of(CKind::none), t.integer(0)}
            : is_text                 ? Target{world_.types.of(CKind::i8),
                               t.offset_by(t.make(value).payload, jit::lua_layout::string_text)}
                                      : std::optional<Target>();
        return target && are_compatible(type->target, target->type, Qualifiers::must_be_kept)
                   ? std::optional(target->address)
                   : std::nullopt;
    }
    const std::optional<Scalar> number =
        value.is(ir::booleans) ? Scalar{t.integer(value.is(ir::Type::is_true) ? 1 : 0)} : number_in(value);
    if (!number || (type->kind == Kind::boolean && !value.is(ir::booleans)) ||
        (type->kind == Kind::floating && number->is_unsigned)) {
        return std::nullopt;
    }
    return type->kind != Kind::floating ? whole(*number)
           : number->is_real            ? number->value
                                        : t.apply(Op::to_float, number->value);
}

ir::Recipe CdataIr::recipe_for(Type* type, lua_CFunction make) {
    t.weigh(saving_of_cdata);
    return {.name = describe(type),
            .make = make,
            .types = ir::Type::userdata,
            .lasts = ir::Recipe::Lasts::to_the_end,
            .metatable = static_cast<const Table*>(world_.metatables[0]),
            .detail = type,
            .host = host_,
            .is_new = true};
}

void CdataIr::clear(Ref address, std::int64_t size) {
    const auto emit = [size](const ir::NativeSite& site) {
        site.a.zero_bytes(jit::at(site.operand(0, jit::x86::rdx), 0), static_cast<std::uint32_t>(size));
    };
    t.native({"clear it", nullptr, emit}, 0, address, Ref::none, ir::Memory::scratch);
}

Ref CdataIr::allocate(Type* type) {
    const auto size = static_cast<std::uint32_t>(type->kind > Kind::reference ? type->size() : 0);
    const Ref made = t.call(jit::Symbol(ir::make_userdata, "make a cdata"),
                            {t.address(t.thread()->l_G), t.integer(std::int64_t{sizeof(CData)} + size),
                             t.object(world_.metatables[0])});
    t.guard(!t.equals(made, 0), "a value could not be made");
    t.note_allocation();
    t.weigh(-saving_of_cdata / 2);
    t.store(Width::i64, made, jit::cdata_type, t.address(type), ir::Memory::scratch);
    t.assume(Width::i64, made, jit::cdata_type, ir::Memory::fixed, t.address(type));
    t.assume(Width::i64, made, jit::lua_layout::userdata_metatable, ir::Memory::table_layout,
             t.object(world_.metatables[0]));
    if (type->kind > Kind::reference) {
        const Ref data = t.offset_by(made, jit::cdata_word + sizeof(void*));
        t.store(Width::i64, made, jit::cdata_word, data, ir::Memory::scratch);
        t.assume(Width::i64, made, jit::cdata_word, ir::Memory::fixed, data);
        clear(data, size);
    }
    return made;
}

ir::Value CdataIr::with_word(Type* type, Ref bits) {
    ir::Recipe recipe = recipe_for(type, make_word);
    recipe.build = [&world = world_, host = host_, type](ir::Translator& translator,
                                                         const ir::Unmade& object) {
        const Ref made = CdataIr(translator, world, host).allocate(type);
        translator.store(Width::i64, made, jit::cdata_word, object.fields.back().value.payload,
                         ir::Memory::scratch);
        return made;
    };
    return t.add_unmade(t.add_recipe(std::move(recipe)), {word(t.address(type)), word(bits)});
}

ir::Value CdataIr::with_address(Type* type, Ref address) {
    return !world_.follows_luajit && t.branch(t.equals(address, 0)) ? t.value_of(ir::Type::nil)
                                                                    : with_word(type, address);
}

ir::Value CdataIr::with_address_soon(Type* type, Ref address) {
    ir::Recipe recipe = recipe_for(type, make_address);
    recipe.types = recipe.types | ir::Type::nil;
    recipe.lasts = ir::Recipe::Lasts::until_next_instruction;
    recipe.key = of_address;
    return t.add_unmade(t.add_recipe(std::move(recipe)), {word(t.address(type)), word(address)});
}

ir::Value CdataIr::settle(ir::Value pointer) {
    const ir::Unmade& object = *t.unmade(pointer);
    return with_address(static_cast<Type*>(const_cast<void*>(object.recipe->detail)),
                        object.fields.back().value.payload);
}

void CdataIr::store_fields(const Type& type, const ir::Unmade& fields, Ref address) {
    for (std::size_t index = 1; const Field& field : type.record->fields) {
        t.store(width_of(field.type), address, field.offset, fields.fields[index++].value.payload,
                ir::Memory::scratch);
    }
}

// The padding is copied too, as the generic path does.
bool CdataIr::copy_struct(ir::Value value, const Type* type, Ref address) {
    std::optional<Known> source = open(value);
    if (!source || source->type->referent()->plain != type->plain) {
        return false;
    }
    if (const ir::Unmade* object = unmade_struct(*source)) {
        std::int64_t filled = 0;
        for (const Field& field : type->record->fields) {
            filled += field.type->size();
        }
        filled == type->size() ? void() : clear(address, type->size());
        store_fields(*type, *object, address);
    } else {
        // All is read first, since the two may overlap.
        const Ref from = word_of(*source);
        std::vector<std::tuple<Width, std::int64_t, Ref>> pieces;
        for (std::int64_t offset = 0; offset < type->size();) {
            const std::int64_t left = type->size() - offset;
            const Width width = left >= 8 ? Width::i64 : left >= 4 ? Width::u32 : Width::u8;
            pieces.emplace_back(width, offset, t.load(width, from, offset, ir::Memory::host));
            offset += left >= 8 ? 8 : left >= 4 ? 4 : 1;
        }
        for (const auto& [width, offset, piece] : pieces) {
            t.store(width, address, offset, piece, ir::Memory::scratch);
        }
    }
    t.forget(ir::Memory::host);
    return true;
}

ir::Value CdataIr::with_fields(Type* type, std::span<const Ref> fields) {
    ir::Recipe recipe = recipe_for(type, make_struct);
    recipe.key = of_fields;
    recipe.build = [&world = world_, host = host_, type](ir::Translator& translator,
                                                         const ir::Unmade& object) {
        CdataIr cdata(translator, world, host);
        const Ref made = cdata.allocate(type);
        cdata.store_fields(*type, object, translator.offset_by(made, jit::cdata_word + sizeof(void*)));
        return made;
    };
    ir::Unmade object;
    object.recipe = t.add_recipe(std::move(recipe));
    object.fields.push_back({{}, word(t.address(type))});
    for (const Ref field : fields) {
        object.fields.push_back({{}, word(field)});
    }
    return t.add_unmade(std::move(object));
}

ir::Value CdataIr::from_c(Type* type, Ref value) {
    return type->kind == Kind::boolean ? t.boolean(!t.equals(value, 0))
           : is_boxed(type)            ? with_word(type->plain, value)
                                       : word(value);
}

} // namespace uthunk::ffi
