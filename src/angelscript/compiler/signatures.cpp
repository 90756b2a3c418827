// What follows from a signature: its text, its stack, and the functions that it fits.

#include "angelscript/compiler/value_types.hpp"
#include "plan/describe.hpp"

#include <fmt/core.h>

namespace uthunk::angelscript {
namespace {

using plan::Kind;

// An input may be of a subclass.
bool fits_class(const ValueType& given, const plan::ClassTest& wanted, bool is_exact) {
    const ValueType* known = &given;
    while (!known->reflected && !is_exact) {
        known = known->parent;
    }
    return is_exact ? known->reflected.address() == wanted.handle.object ||
                          (known->parent == nullptr && wanted.depth == 0)
                    : plan::passes(wanted, engine::Struct(known->reflected));
}

bool fits_type(const ValueType& given, const plan::Type& wanted, bool is_exact) {
    if (given.size != wanted.size) {
        return false;
    }
    switch (given.form) {
    case Form::enumeration:
        return plan::is_integer(wanted.kind);
    case Form::object:
        return wanted.kind == Kind::object && wanted.base_class.depth == 0 &&
               fits_class(given, wanted.object_class, is_exact);
    case Form::subclass:
        return wanted.kind == Kind::object && wanted.name == "class" &&
               fits_class(*given.element, wanted.base_class, is_exact);
    case Form::pointer:
        return wanted.kind == given.planned.kind;
    case Form::engine_struct:
    case Form::script_struct:
        return wanted.kind == Kind::structure &&
               (wanted.structure->handle.object == given.reflected.address() ||
                plainest(*wanted.structure).handle.object == given.reflected.address());
    case Form::array:
    case Form::set:
        return wanted.kind == (given.form == Form::set ? Kind::set : Kind::array) &&
               fits_type(*given.element, *wanted.element, is_exact);
    case Form::map:
        return wanted.kind == Kind::map && fits_type(*given.element, *wanted.element, is_exact) &&
               fits_type(*given.mapped, *wanted.mapped, is_exact);
    case Form::delegate:
    case Form::event:
        return wanted.kind == (given.form == Form::event ? Kind::multicast : Kind::delegate) &&
               engine::Property(wanted.property).extra<void*>() == given.reflected.address();
    default:
        return wanted.kind == given.planned.kind;
    }
}

} // namespace

std::pair<jit::StackLayout, std::uint32_t> stack_of(const Signature& signature) {
    jit::StackLayout layout{{}, signature.result != nullptr ? signature.result->script_size() : 0};
    std::uint32_t offset = 0;
    for (const Parameter& param : signature.params) {
        const bool indirect = param.reference != Reference::none;
        layout.params.push_back({offset, param.type->script_size(), indirect, param.supplied});
        offset += param.supplied ? 0 : indirect ? 8 : engine::round_up(param.type->script_size(), 4);
    }
    return {layout, offset};
}

std::string declaration_of(const Signature& signature, std::string_view name) {
    std::string params;
    for (const Parameter& param : signature.params) {
        if (!param.supplied) {
            params += fmt::format("{}{} {}{}{}", params.empty() ? "" : ", ",
                                  to_string(TypeName{param.type->name, {}, param.is_const, param.reference}),
                                  param.name, param.value.empty() ? "" : " = ", param.value);
        }
    }
    return fmt::format("{}{} {}({})", signature.result != nullptr ? signature.result->name : "void",
                       signature.returns_reference ? "&" : "", name, params);
}

std::string shown(const Signature& signature) {
    std::string params;
    for (const Parameter& param : signature.params) {
        params += fmt::format("{}{}{}", params.empty() ? "" : ", ", param.type->shown,
                              param.is_output() ? "&" : "");
    }
    return fmt::format("{}({})", signature.result != nullptr ? signature.result->shown : "void", params);
}

bool fits(const Signature& signature, const plan::Function& function, bool any_width) {
    if (!function.refusal.empty() || signature.params.size() != function.params.size() ||
        (signature.result != nullptr) != function.result.has_value() ||
        (function.result && !fits_type(*signature.result, function.result->type, true))) {
        return false;
    }
    for (const plan::Param* wanted = function.params.data(); const Parameter& given : signature.params) {
        // A struct lies in the same place whether or not the target may change it.
        const bool is_struct =
            given.type->form == Form::engine_struct || given.type->form == Form::script_struct;
        const bool is_number = given.type->form == Form::floating && plan::is_floating(wanted->type.kind);
        if ((given.is_output() != wanted->is_output() && !(is_struct && wanted->is_output())) ||
            !((any_width && is_number) || fits_type(*given.type, wanted->type, given.is_output()))) {
            return false;
        }
        ++wanted;
    }
    return true;
}

} // namespace uthunk::angelscript
