#include "angelscript/compiler/engine_functions.hpp"

#include "angelscript/engine_names.hpp"
#include "base/letter_case.hpp"
#include "engine/names.hpp"
#include "plan/describe.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

bool is_decimal(std::string_view text) {
    return !text.empty() && text.find_first_not_of("-.e+0123456789") == std::string_view::npos;
}

// The code for a default that engine_names.txt has. Empty if it does not fit the type.
std::string default_code(const ValueType& type, std::string_view value) {
    const bool is_zero = value.empty();
    switch (type.form) {
    case Form::boolean:
        return is_zero ? "false" : value == "true" ? "true" : "";
    case Form::integer:
    case Form::floating:
        return is_zero ? "0" : is_decimal(value) ? std::string(value) : "";
    case Form::enumeration:
        for (const auto& [name, number] : values_of(type)) {
            if (is_zero ? number == 0 : base::equal_ignoring_case(name, value)) {
                return fmt::format("{}({})", type.name, number);
            }
        }
        return "";
    case Form::object:
        return is_zero ? "null" : "";
    default:
        break;
    }
    if (value.starts_with('"') && (type.form == Form::string || type.form == Form::name)) {
        return fmt::format("{}({})", type.name, value);
    }
    if (value.starts_with('(') && has_arithmetic(type) &&
        std::ssize(type.planned.structure->fields) == std::ranges::count(value, ' ') + 1) {
        std::string code = type.name + std::string(value);
        std::ranges::replace(code, ' ', ',');
        return code;
    }
    return is_zero ? type.name + "()" : "";
}

// Throws if scripts cannot call it.
Signature callable_signature(Program& program, engine::Function function) {
    const auto planned = plan::function_of(function);
    if (!planned->refusal.empty()) {
        fail("{}", planned->refusal);
    }
    Signature signature = program.types.signature_of(*planned);
    bool may_have_default = true;
    for (std::size_t index = signature.params.size(); index-- > 0;) {
        const plan::Param& param = planned->params[index];
        Parameter& made = signature.params[index];
        made.supplied = param.type.kind == plan::Kind::object && !param.is_output() &&
                        param.type.object_class.depth == 0 &&
                        (base::equal_ignoring_case(param.name, "WorldContextObject") ||
                         base::equal_ignoring_case(param.name, "WorldContext"));
        made.is_const |= made.type->form == Form::object && !param.is_output();
        // Unlike `&out`, this takes a temporary.
        made.reference = param.is_output() && !made.type->is_scalar() ? Reference::in_out : made.reference;
        const auto value = may_have_default ? default_argument(function, param.name) : std::nullopt;
        made.value =
            value && !(param.is_output() && made.type->is_scalar()) ? default_code(*made.type, *value) : "";
        may_have_default = may_have_default && (made.supplied || !made.value.empty());
    }
    return signature;
}

// Whether it can be called with that many arguments.
bool takes(const Signature& signature, std::ptrdiff_t count) {
    const auto& params = signature.params;
    return std::ranges::count(params, false, &Parameter::supplied) >= count &&
           std::ranges::count_if(
               params, [](const Parameter& it) { return !it.supplied && it.value.empty(); }) <= count;
}

struct Overridable {
    CallsByName calls;
    engine::FName name;
};

struct StaticFunction {
    StaticFunction(engine::Function function, const Signature& signature)
        : call(function, signature), library(function.owner().default_object().address()) {}

    EngineCall call;
    void* library;
};

void register_engine_method(Program& program, const ValueType& type, engine::Function function,
                            const Signature& signature, const std::string& declaration) {
    Registry& registry = program.registry;
    const Native final = [](const NativeCall& call) {
        call.data_as<EngineCall>().run(call.self(), call.argument(0), call.result());
    };
    const Native overridable = [](const NativeCall& call) {
        auto& [calls, name] = call.data_as<Overridable>();
        calls.find(call.self_object(), name).run(call.self(), call.argument(0), call.result());
    };
    const auto* made =
        (function.function_flags() & FUNC_Final) != 0 && !engine::Class(function.owner()).is_interface()
            ? registry.method(type, declaration, final, &registry.keep<EngineCall>(function, signature))
            : registry.method(type, declaration, overridable,
                              &registry.keep<Overridable>(
                                  CallsByName(signature, CallsByName::Targets::overrides), function.fname()));
    if (has_typed_result(function)) {
        program.rules.typed.insert(made);
    }
}

// Only an assignment to a member that Blueprint cannot write goes to its setter. A widget's always does,
// since it would not be shown otherwise.
bool is_set_by_function(const ValueType& type, engine::Property property) {
    return (property.flags() & (CPF_BlueprintVisible | CPF_BlueprintReadOnly)) != CPF_BlueprintVisible ||
           type.has_ancestor("UWidget");
}

void register_setter(Program& program, const ValueType& type, engine::Function setter,
                     const std::string& name) {
    const Signature signature = callable_signature(program, setter);
    if (!takes(signature, 1) || signature.params[0].is_output() || signature.params[0].supplied) {
        return;
    }
    const engine::Property property = engine::Struct(type.reflected).find_property(name);
    if (property) {
        const ValueType& held =
            program.types.of(plan::field_of(property, engine::Struct(type.reflected)).type);
        const ValueType& taken = *signature.params[0].type;
        if (!is_set_by_function(type, property) ||
            (&held != &taken && (held.form != Form::floating || taken.form != Form::floating))) {
            return;
        }
        register_member_getter(program, type, property, name + "__set");
        program.rules.setters.emplace(&type, name);
    }
    register_engine_method(program, type, setter, signature,
                           declaration_of(signature, "set_" + name + (property ? "__set" : "")) +
                               " property");
}

void register_getter(Program& program, const ValueType& type, engine::Function getter,
                     const std::string& name) {
    const Signature signature = callable_signature(program, getter);
    if (takes(signature, 0) && signature.result != nullptr &&
        !engine::Struct(type.reflected).find_property(name)) {
        register_engine_method(program, type, getter, signature,
                               declaration_of(signature, "get_" + name) + " const property");
    }
}

void register_static(Program& program, const std::string& scope, const std::string& name,
                     engine::Function function, bool is_accessor) {
    const Signature signature = callable_signature(program, function);
    if ((is_accessor && (!takes(signature, 0) || signature.result == nullptr)) ||
        !program.registry.claim(scope, name)) {
        return;
    }
    // The table keeps the class loaded.
    const auto* made = program.registry.function(
        scope, program.types.of(function.owner()),
        is_accessor ? declaration_of(signature, "get_" + name) + " property"
                    : declaration_of(signature, name),
        [](const NativeCall& call) {
            auto& target = call.data_as<StaticFunction>();
            target.call.run(target.library, call.argument(0), call.result());
        },
        &program.registry.keep<StaticFunction>(function, signature));
    if (has_typed_result(function)) {
        program.rules.typed.insert(made);
    }
}

using StaticFunctions = std::multimap<std::string, engine::Function>;

// By their names in lower case.
StaticFunctions static_functions_of(Program& program, const std::string& scope) {
    StaticFunctions found;
    for (const engine::Class library : program.reflected.libraries(scope)) {
        for (engine::Struct owner = library; owner; owner = owner.super()) {
            for (const engine::Function function : owner.own_functions()) {
                const bool is_static = (function.function_flags() & FUNC_Static) != 0;
                for (const std::string& name : is_static&& function.owner().default_object()
                                                   ? names_of(function)
                                                   : std::vector<std::string>()) {
                    found.emplace(base::lower_case(name), function);
                }
            }
        }
    }
    return found;
}

} // namespace

void register_engine_methods(Program& program, const ValueType& type) {
    for (const engine::Function function : methods_of(engine::Class(type.reflected))) {
        const bool is_const = (function.function_flags() & (FUNC_Const | FUNC_BlueprintPure)) != 0;
        for (const std::string& name : names_of(function)) {
            for_each_spelling(program, type.name, name, [&](const std::string& spelling) {
                const Signature signature = callable_signature(program, function);
                register_engine_method(program, type, function, signature,
                                       declaration_of(signature, spelling) + (is_const ? " const" : ""));
            });
        }
    }
}

void register_engine_accessors(Program& program, const ValueType& type) {
    for (const engine::Function function : methods_of(engine::Class(type.reflected))) {
        for (const std::string& name : names_of(function)) {
            const bool gets = name.starts_with("Get");
            if (!gets && !name.starts_with("Set")) {
                continue;
            }
            for (const std::string& spelling : program.vocabulary.spellings(name.substr(3))) {
                try {
                    const bool is_member = bool(engine::Struct(type.reflected).find_property(spelling));
                    if (program.registry.claim_accessor(type, spelling, gets, is_member)) {
                        (gets ? register_getter : register_setter)(program, type, function, spelling);
                    }
                } catch (const Error& error) {
                    program.registry.explain_absence(spelling, error.what());
                }
            }
        }
    }
}

void register_libraries(Program& program) {
    std::map<std::string, StaticFunctions> scopes;
    for (const auto& [scope, name] : program.vocabulary.scoped) {
        if (program.library_source.declares(scope, name) ||
            program.library_source.declares(scope, "Get" + name)) {
            continue;
        }
        if (!scopes.contains(scope)) {
            scopes[scope] = static_functions_of(program, scope);
        }
        for (const std::string_view prefix : {"", "get"}) {
            for (auto [it, end] = scopes[scope].equal_range(std::string(prefix) + base::lower_case(name));
                 it != end; ++it) {
                try {
                    register_static(program, scope, name, it->second, !prefix.empty());
                } catch (const Error& error) {
                    program.registry.explain_absence(name, error.what());
                }
            }
        }
    }
}

} // namespace uthunk::angelscript
