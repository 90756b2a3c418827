// Delegates and events.

#include "engine/delegates.hpp"
#include "angelscript/compiler/program.hpp"
#include "engine/names.hpp"
#include "plan/describe.hpp"

namespace uthunk::angelscript {
namespace {

using engine::FScriptDelegate;

struct Delegate {
    explicit Delegate(const Signature& signature, CallsByName::Targets targets = CallsByName::Targets::any)
        : calls(signature, targets) {}

    CallsByName calls;
    engine::Property sparse = {}; // these two for one whose bindings lie outside its object
    std::uint32_t offset = 0;
    const ValueType* library = nullptr; // the class of the mod's global UFUNCTIONs, if it has any
};

FScriptDelegate named_target(const NativeCall& call) {
    return {engine::make_weak(call.object(0)), engine::load_name(call.reference(1))};
}

FScriptDelegate checked_target(const NativeCall& call) {
    const FScriptDelegate target = named_target(call);
    if (!call.object(0)) {
        fail("'{}' cannot be bound to a null object", engine::to_string(target.function));
    }
    call.data_as<Delegate>().calls.find(call.object(0), target.function);
    return target;
}

FScriptDelegate global_target(const NativeCall& call) {
    const ValueType* library = call.data_as<Delegate>().library;
    const engine::FName name = engine::load_name(call.reference(0));
    if (library == nullptr) {
        fail("the scripts have no global UFUNCTION '{}'", engine::to_string(name));
    }
    const engine::Object object = class_of(*library).default_object();
    call.data_as<Delegate>().calls.find(object, name);
    return {engine::make_weak(object), name};
}

// Returns false if its object is gone.
bool run(const NativeCall& call, const FScriptDelegate& target) {
    const engine::Object object = engine::resolve(target.object);
    if (object) {
        call.data_as<Delegate>()
            .calls.find(object, target.function)
            .run(object.address(), call.argument(0), call.result());
    }
    return bool(object);
}

engine::Multicast event_of(const NativeCall& call) {
    const auto& delegate = call.data_as<Delegate>();
    return {delegate.sparse, call.self(), delegate.sparse ? call.self() - delegate.offset : nullptr};
}

void register_event(Registry& registry, const ValueType& type, const Signature& signature,
                    const Delegate& delegate) {
    const auto add = [&](std::string_view declaration, Native native) {
        registry.method(type, declaration, native, &delegate);
    };
    // The targets may change the list, or destroy each other.
    add(declaration_of(signature, "Broadcast") + " const", [](const NativeCall& call) {
        for (const FScriptDelegate& target : event_of(call).bindings()) {
            run(call, target);
        }
    });
    add("void AddUFunction(const UObject Object, const FName&in Function)",
        [](const NativeCall& call) { event_of(call).add(checked_target(call)); });
    add("void AddUFunction(const FName&in Function)",
        [](const NativeCall& call) { event_of(call).add(global_target(call)); });
    add("void Unbind(const UObject Object, const FName&in Function)",
        [](const NativeCall& call) { event_of(call).remove(named_target(call)); });
    add("void UnbindObject(const UObject Object)", [](const NativeCall& call) {
        for (const FScriptDelegate& target : event_of(call).bindings()) {
            if (engine::resolve(target.object) == call.object(0)) {
                event_of(call).remove(target);
            }
        }
    });
    add("bool IsBound() const",
        [](const NativeCall& call) { call.give(!event_of(call).bindings().empty()); });
    add("void Clear()", [](const NativeCall& call) { event_of(call).clear(); });
}

void bind(const NativeCall& call) {
    engine::store_delegate(call.self(), checked_target(call));
}

engine::Object object_of(const NativeCall& call) {
    return engine::resolve(engine::load_delegate(call.self()).object);
}

void register_single(Registry& registry, const ValueType& type, const Signature& signature,
                     const Delegate& delegate) {
    const auto add = [&](std::string_view declaration, Native native) {
        registry.method(type, declaration, native, &delegate);
    };
    registry.constructor(type, "(const UObject Object, const FName&in Function)", bind, &delegate);
    add("void BindUFunction(const UObject Object, const FName&in Function)", bind);
    add("void BindUFunction(const FName&in Function)",
        [](const NativeCall& call) { engine::store_delegate(call.self(), global_target(call)); });
    add(declaration_of(signature, "Execute") + " const", [](const NativeCall& call) {
        if (!run(call, engine::load_delegate(call.self()))) {
            fail("this {} is not bound", call.type.shown);
        }
    });
    add(declaration_of(signature, "ExecuteIfBound") + " const", [](const NativeCall& call) {
        const ValueType* result = call.data_as<Delegate>().calls.signature().result;
        if (!run(call, engine::load_delegate(call.self())) && result != nullptr) {
            construct(*result, call.result());
        }
    });
    add("bool IsBound() const", [](const NativeCall& call) { call.give(bool(object_of(call))); });
    add("void Clear()", [](const NativeCall& call) { engine::store_delegate(call.self(), {}); });
    add("UObject GetUObject() const", [](const NativeCall& call) { call.give(object_of(call)); });
    add("FName GetFunctionName() const",
        [](const NativeCall& call) { call.give_name(engine::load_delegate(call.self()).function); });
}

} // namespace

void register_delegate(Program& program, const ValueType& type) {
    Signature signature = type.signature;
    if (type.script == nullptr) {
        try {
            signature = program.types.signature_of(*plan::function_of(engine::Function(type.reflected)));
        } catch (const Error& error) {
            program.registry.explain_absence(type.name,
                                             fmt::format("it can only be copied, since {}", error.what()));
            return;
        }
    }
    // Only uthunk calls the handlers of input, and it can give them either width.
    const bool is_input =
        type.name.find("Input") != std::string::npos && type.name.ends_with("HandlerDynamicSignature");
    auto& delegate = program.registry.keep<Delegate>(signature, is_input ? CallsByName::Targets::any_width
                                                                         : CallsByName::Targets::any);
    delegate.library = program.library != nullptr ? &program.types.own(*program.library) : nullptr;
    (type.form == Form::event ? register_event : register_single)(program.registry, type, signature,
                                                                  delegate);
}

const ValueType& register_sparse_event(Program& program, const plan::Field& field) {
    const engine::Property property(field.type.property);
    const engine::Function reflected(engine::Object(property.extra<void*>()));
    if (!reflected) {
        fail("it has no signature");
    }
    const Signature signature = program.types.signature_of(*plan::function_of(reflected));
    const ValueType& type = program.registry.opaque_type(
        fmt::format("FSparse{}_{}", field.name, program.registry.record().size()));
    auto& delegate = program.registry.keep<Delegate>(signature);
    delegate.sparse = property;
    delegate.offset = field.offset;
    register_event(program.registry, type, signature, delegate);
    return type;
}

} // namespace uthunk::angelscript
