#include "angelscript/compiler/methods.hpp"

#include "angelscript/compiler/program.hpp"
#include "angelscript/preprocessor/tokens.hpp"
#include "engine/names.hpp"
#include "plan/describe.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

// Equal for a method and its overrides.
std::string key_of(const Method& method) {
    Signature params = method.signature;
    params.result = nullptr;
    params.returns_reference = false;
    for (Parameter& param : params.params) {
        param.name.clear();
    }
    return declaration_of(params, method.description->name);
}

// A script's `float` may stand for the engine's narrower one.
bool is_alike(const ValueType* own, const ValueType* inherited) {
    return own == inherited || (own != nullptr && inherited != nullptr && own->form == Form::floating &&
                                inherited->form == Form::floating);
}

void check_engine_event(TypeTable& types, const Method& method, engine::Function event) {
    const Signature wanted = types.signature_of(*plan::function_of(event));
    const Signature& own = method.signature;
    if (!is_alike(own.result, wanted.result) ||
        !std::ranges::equal(own.params, wanted.params, [](const Parameter& left, const Parameter& right) {
            return is_alike(left.type, right.type) && left.is_output() == right.is_output();
        })) {
        fail("'{}' overrides {}, so it must be {}", method.description->name, event.path(), shown(wanted));
    }
}

// Returns whether it overrides that.
bool link_to(Method& method, Method& inherited) {
    const std::string& name = method.description->name;
    const bool both_reflect = method.description->macro.present && inherited.description->macro.present;
    if (key_of(method) != key_of(inherited) && !both_reflect) {
        return false;
    }
    if (inherited.description->is_final) {
        fail("'{}' is final in {}", name, inherited.owner->name);
    }
    if (key_of(method) != key_of(inherited) || method.signature.result != inherited.signature.result ||
        method.signature.returns_reference != inherited.signature.returns_reference) {
        fail("'{}' overrides that of {}, so it must be {}", name, inherited.owner->name,
             shown(inherited.signature));
    }
    if (inherited.reflecting != nullptr && method.is_event() && !inherited.is_event()) {
        fail("'{}' cannot be an event, since that of {} is none", name, inherited.owner->name);
    }
    inherited.overriders.push_back(&method);
    method.reflecting = inherited.reflecting != nullptr ? inherited.reflecting : method.reflecting;
    return true;
}

void describe_method(Program& program, Method& method) {
    const Function& description = *method.description;
    method.signature = program.types.signature_of(description);
    method.argument_bytes = stack_of(method.signature).second;
    if (description.macro.present) {
        if (method.signature.returns_reference) {
            fail("a UFUNCTION cannot return a reference");
        }
        method.reflecting = &method;
        method.calls = std::make_unique<CallsByName>(method.signature, CallsByName::Targets::overrides);
        method.event = method.is_event() ? engine::make_name(method.reflected_name()) : engine::FName();
    }
    for (const auto& [index, body] : description.default_arguments) {
        const Signature signature{nullptr, {{"", method.signature.params[index].type, Reference::in_out}}};
        method.default_arguments.emplace_back(
            index, &program.methods.emplace_back(nullptr, nullptr, body, signature));
    }
    if (method.owner == nullptr || method.owner->form != Form::object) {
        return;
    }
    bool overrides = !description.overrides.empty() || program.faults.incomplete.contains(method.owner->name);
    for (const ValueType* up = method.owner->parent; up != nullptr; up = up->parent) {
        for (Method* inherited : up->methods) {
            if (inherited->description->name == description.name) {
                overrides |= link_to(method, *inherited);
            }
        }
    }
    if (description.is_override && !overrides) {
        fail("'{}' is marked 'override', and no script parent has such a method", description.name);
    }
    const engine::Struct base(method.owner->engine_ancestor().reflected);
    if (const engine::Function event =
            description.overrides.empty() ? engine::Function() : base.find_function(description.overrides)) {
        check_engine_event(program.types, method, event);
    }
}

// An event may have overrides that are no script's, and any UFUNCTION may have hooks.
void forward(const NativeCall& call) {
    const auto& method = call.data_as<Method>();
    const Method* reflecting = method.reflecting;
    if (reflecting == nullptr || !reflecting->function ||
        (reflecting->event == engine::FName() && reflecting->function.exec() == reflecting->unhooked)) {
        call_directly(method.version_for(call.self()), call.self(), call);
        return;
    }
    reflecting->calls->find(engine::Object(call.self()), reflecting->function.fname())
        .run(call.self(), call.argument(0), call.result());
}

void construct_with(const NativeCall& call) {
    construct_blank(call.type, call.self());
    try {
        run_initializers(call.type, call.self(), false);
        call_directly(call.data_as<Method>(), call.self(), call);
    } catch (...) {
        destroy(call.type, call.self());
        throw;
    }
}

// In the library, __Convert is a constructor that need not be named.
bool is_constructor(const Function& function) {
    return function.name == constructor_name || function.name == "__Convert";
}

void register_method(Program& program, const ValueType& type, const Method& method) {
    Registry& registry = program.registry;
    const Function& description = *method.description;
    const std::string declaration = rewritten(description.declaration);
    if (is_constructor(description)) {
        if (type.form != Form::object && !method.signature.params.empty()) {
            registry.constructor(type,
                                 declaration.substr(declaration.find('(')) +
                                     (description.name == constructor_name ? " explicit" : ""),
                                 construct_with, &method);
        }
        return;
    }
    const bool is_librarys = description.file == library_file && method.is_mixin;
    const std::string name = description.name.substr(std::min<std::size_t>(3, description.name.size()));
    const bool gets = description.name[0] == 'G';
    // The library's accessor does not hide a member.
    const bool is_hidden =
        is_librarys && type.reflected && engine::Struct(type.reflected).find_property(name);
    if (description.is_accessor && !is_hidden &&
        (registry.claim_accessor(type, name, gets) || !is_librarys)) {
        std::string accessor = declaration + " property";
        registry.method(
            type,
            accessor.replace(accessor.rfind(description.name, accessor.find('(')), 3, gets ? "get_" : "set_"),
            forward, &method);
    }
    const auto* made = registry.method(type, declaration, forward, &method);
    if (is_librarys) {
        program.rules.typed.insert(made);
        program.rules.yielding.insert(made);
    }
}

void register_mixins(Program& program, const ValueType& type, bool of_library) {
    for (auto [it, end] = program.mixins.equal_range(&type); it != end; ++it) {
        const Method& method = *it->second;
        if ((method.description->file == library_file) == of_library) {
            // If the type has one like the library's, that serves.
            Faults ignored;
            (of_library ? ignored : program.faults)
                .attempt(method.description->file, method.description->line,
                         [&] { register_method(program, type, method); });
        }
    }
}

} // namespace

bool Method::is_event() const {
    return description->macro.find("BlueprintEvent") != nullptr || !description->overrides.empty();
}

const std::string& Method::reflected_name() const {
    return description->overrides.empty() ? description->name : description->overrides;
}

const Method& Method::find_version(void* object) const {
    const engine::Class type = engine::Object(object).type();
    // Only new classes derive from a script's, and those are never freed.
    const auto [known, is_new] = by_class.try_emplace(type.address(), this);
    for (std::size_t index = 0; is_new && index < overriders.size(); ++index) {
        const engine::Struct candidate(overriders[index]->owner->reflected);
        known->second = candidate && type.derives_from(candidate) ? overriders[index] : known->second;
    }
    return *known->second;
}

std::byte* Method::begin(void* self) const {
    std::byte* stack =
        begin_call(*contexts, *code, owner != nullptr && owner->form == Form::object ? self : nullptr);
    if (owner == nullptr) {
        return stack;
    }
    engine::store(stack, 0, self);
    return stack + sizeof self;
}

void run_on(const Method& method, void* self) {
    static_cast<void>(method.begin(self));
    const CallScope scope(false);
    execute_call();
}

void call_directly(const Method& method, void* self, const NativeCall& call) {
    const ValueType* result = method.signature.result;
    const bool is_value = result != nullptr && !method.signature.returns_reference;
    std::byte* arguments = method.begin(self);
    const CallScope scope(is_value && !result->plain);
    if (method.argument_bytes != 0) {
        std::memcpy(arguments, call.argument(0), method.argument_bytes);
    }
    std::byte* returned = execute_call();
    if (result != nullptr) {
        std::memcpy(call.result(), returned, is_value ? result->script_size() : sizeof(void*));
    }
    if (is_value && !result->plain) {
        construct_blank(*result, returned);
    }
}

bool are_equal_by(const Method& equality, const std::byte* left, const std::byte* right) {
    engine::store(equality.begin(const_cast<std::byte*>(left)), 0, right);
    const CallScope scope(false);
    return engine::load<bool>(execute_call());
}

void describe_methods(Program& program, ValueType& type) {
    const bool is_library = type.script == program.library;
    for (const Function& description : type.script->functions) {
        Method& method =
            program.methods.emplace_back(is_library ? nullptr : &type, &description, description.body);
        if (!program.faults.attempt(description.file, description.line,
                                    [&] { describe_method(program, method); })) {
            program.faults.broken.insert(description.name);
            continue;
        }
        if (description.name == constructor_name) {
            type.constructors.push_back(&method);
            continue;
        }
        type.methods.push_back(&method);
        const auto& params = method.signature.params;
        if (description.name == "opEquals" && params.size() == 1 && params[0].type == &type &&
            !type.is_scalar() && method.signature.result == &program.types.get("bool")) {
            type.equality = &method;
        }
    }
    for (const std::string& body : type.script->initializers) {
        type.initializers.push_back(&program.methods.emplace_back(&type, nullptr, body));
    }
}

void describe_mixin(Program& program, const Function& description) {
    Signature signature = program.types.signature_of(description);
    const ValueType* owner = signature.params[0].type;
    signature.params.erase(signature.params.begin());
    program.mixins.emplace(owner, &program.methods.emplace_back(owner, &description, description.body,
                                                                signature, stack_of(signature).second, true));
}

void register_methods(Program& program, const ValueType& type) {
    std::vector<const Method*> methods = type.constructors;
    if (type.script != program.library) {
        methods.insert(methods.end(), type.methods.begin(), type.methods.end());
    }
    for (const Method* method : methods) {
        program.faults.attempt(method->description->file, method->description->line,
                               [&] { register_method(program, type, *method); });
    }
    register_mixins(program, type, false);
}

void register_library_mixins(Program& program, const ValueType& type) {
    register_mixins(program, type, true);
}

} // namespace uthunk::angelscript
