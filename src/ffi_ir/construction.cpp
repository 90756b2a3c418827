// ffi.new, a ctype's call, ffi.cast and ffi.istype.

#include "ffi/functions.hpp"
#include "ffi_ir/cdata_ir.hpp"

namespace uthunk::ffi {
namespace {

using ir::Ref;

constexpr std::int64_t largest_block = 4096;

// The integers that a box holds.
bool is_integer_box(const Type* type) {
    return is_scalar(type) && (type->kind == Kind::integer || type->kind == Kind::enumeration);
}

} // namespace

// Null if it cannot be told. The generic path has parsed each text that has run, and keeps it.
Type* CdataIr::type_named_by(ir::Value value) {
    if (const TString* text = t.known_string(value)) {
        return static_cast<Type*>(
            const_cast<void*>(world_.types_by_string.find(reinterpret_cast<std::uint64_t>(text))));
    }
    const std::optional<Known> cdata = open(value);
    return !cdata ? nullptr : cdata->meant != nullptr ? cdata->meant : cdata->type;
}

bool CdataIr::construct(ir::Call& call) {
    Type* type = type_named_by(ir::argument_of(t, call, 0));
    return type != nullptr && construct(call, type);
}

bool CdataIr::construct(ir::Call& call, Type* type) {
    const auto given = std::span(call.arguments).subspan(1);
    if (is_integer_box(type) && given.size() <= 1) {
        const std::optional<Ref> value = given.empty() ? t.integer(0) : convert(given.front(), type);
        return value && give(call, {with_word(type, *value)});
    }
    if (is_simple_struct(type) && given.size() <= type->record->fields.size()) {
        std::vector<Ref> fields;
        for (const Field& field : type->record->fields) {
            // A lone struct or table stands for the whole.
            const bool is_given = fields.size() < given.size();
            if (is_given && given.size() == 1 && !t.typed(given.front()).is(ir::numbers | ir::booleans)) {
                return false;
            }
            const std::optional<Ref> value = is_given ? convert(given[fields.size()], field.type)
                                             : field.type->kind == Kind::floating ? t.number(0)
                                                                                  : t.integer(0);
            if (!value) {
                return false;
            }
            fields.push_back(t.narrow(width_of(field.type), *value));
        }
        return give(call, {with_fields(type, fields)});
    }
    const bool is_block = type->is_aggregate() && !type->is_variable() && type->size() > 0 &&
                          type->size() <= largest_block && type->alignment() <= sizeof(void*) &&
                          !type->plain->has_finalizer;
    return is_block && given.empty() && give(call, {t.value_of(ir::Type::userdata, allocate(type))});
}

bool CdataIr::cast_value(ir::Call& call) {
    Type* type = call.arguments.size() == 2 ? type_named_by(call.arguments[0]) : nullptr;
    if (type == nullptr || (!is_integer_box(type) && (type->kind != Kind::pointer || !is_scalar(type)))) {
        return false;
    }
    const ir::Value source = t.typed(call.arguments[1]);
    const std::optional<Scalar> number = number_in(source);
    const std::optional<Target> target = number ? std::nullopt : pointer_in(source);
    const bool is_text = source.is(ir::strings) && type->kind == Kind::pointer;
    if (!number && !target && !is_text) {
        return false;
    }
    const Ref bits = number   ? whole(*number)
                     : target ? target->address
                              : t.offset_by(t.make(source).payload, jit::lua_layout::string_text);
    return give(call, {type->kind == Kind::pointer ? with_address(type, bits) : with_word(type, bits)});
}

bool CdataIr::test_type(ir::Call& call) {
    Type* type = call.arguments.size() == 2 ? type_named_by(call.arguments[0]) : nullptr;
    if (type == nullptr || is_cdata(call.arguments[1]) == false) {
        return type != nullptr && give(call, {t.value_of(ir::Type::is_false)});
    }
    const std::optional<Known> cdata = open(call.arguments[1]);
    return cdata &&
           give(call,
                {t.boolean(t.always(counts_as(type, cdata->meant != nullptr ? cdata->meant : cdata->type)))});
}

} // namespace uthunk::ffi
