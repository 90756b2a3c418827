// Fields, elements, and the metamethods of a metatype.

#include "ffi_ir/cdata_ir.hpp"

namespace uthunk::ffi {
namespace {

using ir::Op;
using ir::Ref;

// What a pointer's or a ctype's members belong to.
Type* owner_of(Type* type) {
    type = type->referent();
    return type->kind == Kind::pointer ? type->target : type;
}

} // namespace

// Without a type, the key is a name that is no member.
struct CdataIr::Place {
    Type* type = nullptr;
    Ref address = Ref::none;
    std::size_t operand = 0; // in place of the address, if the struct is unmade
    bool is_read_only = false;
};

// It takes the members as the generic path has resolved them, which it has done for whatever has run.
std::optional<CdataIr::Place> CdataIr::locate(Known cdata, ir::Value key) {
    Type* owner = owner_of(cdata.meant != nullptr ? cdata.meant : cdata.type);
    if (!t.typed(key).is(ir::strings)) {
        const Kind kind = cdata.type->referent()->kind;
        const std::optional<Scalar> index = number_in(key);
        if (kind == Kind::record && index) {
            return Place();
        }
        const std::optional<Target> first =
            index && (kind == Kind::pointer || kind == Kind::array) ? target_of(cdata) : std::nullopt;
        if (!index || !first || first->type->size() == unknown) {
            return std::nullopt;
        }
        return Place{first->type,
                     t.apply(Op::add, first->address,
                             t.apply(Op::multiply, whole(*index), t.integer(first->type->size())))};
    }
    const TString* name = t.known_string(key);
    if (name == nullptr || owner->kind != Kind::record || !owner->record->constants.empty()) {
        return std::nullopt;
    }
    if (cdata.meant != nullptr) {
        return Place();
    }
    const auto* member = static_cast<const Member*>(
        owner->members != nullptr ? owner->members->find(reinterpret_cast<std::uint64_t>(name)) : nullptr);
    if (member == nullptr || member->field == nullptr || member->field->bits != 0) {
        return member != nullptr && member->field == nullptr ? std::optional(Place()) : std::nullopt;
    }
    Place place{.type = static_cast<Type*>(member->type),
                .is_read_only = (owner->qualifiers & is_const) != 0};
    if (unmade_struct(cdata) != nullptr) {
        const std::vector<Field>& fields = owner->record->fields;
        place.operand =
            1 + static_cast<std::size_t>(std::ranges::find(fields, member->field->name, &Field::name) -
                                         fields.begin());
        return place;
    }
    const std::optional<Target> target = target_of(cdata);
    place.address = target ? t.offset_by(target->address, member->step) : Ref::none;
    return target ? std::optional(place) : std::nullopt;
}

ir::Value CdataIr::metamethod(Type* type, const TString* name) {
    const int anchor = owner_of(type)->plain->metatype_anchor;
    return anchor != 0
               ? t.constant_field(hvalue(luaH_getint(hvalue(&t.thread()->l_G->l_registry), anchor)), name)
               : t.value_of(ir::Type::nil);
}

bool CdataIr::forward(ir::Call& call, Type* type, const TString* name) {
    const ir::Value method = metamethod(type, name);
    call.forwarded_to = method.is(ir::Type::lua_function) ? std::optional(method) : std::nullopt;
    return call.forwarded_to.has_value();
}

bool CdataIr::index(ir::Call& call) {
    std::optional<Known> cdata = call.arguments.size() == 2 ? open(call.arguments[0]) : std::nullopt;
    const std::optional<Place> place = cdata ? locate(*cdata, call.arguments[1]) : std::nullopt;
    if (!cdata || !place || t.has_ended()) {
        return false;
    }
    t.weigh(saving_of_access);
    Type* type = place->type;
    if (type != nullptr && type->is_aggregate() && type->reference != nullptr) {
        // A member of what lies at NULL is nil at best, and that is left to the generic path.
        if (cdata->type->kind == Kind::pointer && !world_.follows_luajit) {
            t.guard(!t.equals(word_of(*cdata), 0), "a pointer is NULL");
        }
        return give(call, {with_word(type->reference, place->address)});
    }
    if (type != nullptr) {
        if (!is_scalar(type)) {
            return false;
        }
        const Ref value = place->operand != 0
                              ? unmade_struct(*cdata)->fields[place->operand].value.payload
                              : t.load(width_of(type), place->address, 0, ir::Memory::foreign);
        return give(call,
                    {type->kind == Kind::pointer ? with_address(type->plain, value) : from_c(type, value)});
    }
    Type* holder = cdata->meant != nullptr ? cdata->meant : cdata->type;
    const ir::Value methods = metamethod(holder, name_of(TM_INDEX));
    const TString* name = methods.is(ir::Type::table) ? t.known_string(call.arguments[1]) : nullptr;
    if (name == nullptr) {
        return forward(call, holder, name_of(TM_INDEX));
    }
    const ir::Value own =
        t.constant_field(reinterpret_cast<const Table*>(t.graph[methods.payload].number), name);
    const std::optional<ir::Value> found =
        own.is(ir::Type::nil) ? t.index_without_call(methods, call.arguments[1]) : own;
    return found && !found->types.overlaps(ir::Type::nil) && give(call, {*found});
}

bool CdataIr::assign(ir::Call& call) {
    std::optional<Known> cdata = call.arguments.size() == 3 ? open(call.arguments[0]) : std::nullopt;
    const std::optional<Place> place =
        cdata && cdata->meant == nullptr ? locate(*cdata, call.arguments[1]) : std::nullopt;
    if (!cdata || !place) {
        return false;
    }
    Type* type = place->type;
    if (type == nullptr) {
        return (owner_of(cdata->type)->qualifiers & is_const) == 0 &&
               forward(call, cdata->type, name_of(TM_NEWINDEX));
    }
    if (place->is_read_only || type->is_read_only()) {
        return false;
    }
    t.weigh(saving_of_access);
    if (is_simple_struct(type)) {
        return copy_struct(call.arguments[2], type, place->address);
    }
    const std::optional<Ref> value = convert(call.arguments[2], type);
    // Taking the struct's own address has made it.
    if (!value || t.has_ended() || (place->operand != 0 && unmade_struct(*cdata) == nullptr)) {
        return false;
    }
    if (place->operand == 0) {
        t.store(width_of(type), place->address, 0, *value, ir::Memory::foreign);
        return true;
    }
    ir::Unmade changed = *unmade_struct(*cdata);
    changed.fields[place->operand].value = word(t.narrow(width_of(type), *value));
    t.replace_unmade(cdata->value, std::move(changed));
    return true;
}

} // namespace uthunk::ffi
