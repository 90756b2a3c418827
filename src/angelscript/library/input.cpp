#include "angelscript/library/input.hpp"

#include "angelscript/compiler/program.hpp"
#include "angelscript/engine_names.hpp"
#include "angelscript/library/calls.hpp"
#include "builder/functions.hpp"
#include "engine/names.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

using engine::Object;

Object living(const engine::Handle& handle) {
    return handle.object != nullptr && engine::is_alive(handle) ? Object(handle.object) : Object();
}

bool is_player(Object object) {
    return object && object.type().find_property("PlayerInput");
}

// As the engine has it, a component gets input if it has been pushed, if its pawn is a player's, or if its
// actor's input is enabled. Null otherwise.
Object controller_of(const Input& input, Object component) {
    for (const auto& [pushed, controller] : input.pushed) {
        if (pushed.object == component.address()) {
            return living(controller);
        }
    }
    const Object owner = component.outer();
    if (is_player(owner) || owner.type().find_property("Controller")) {
        const Object controller = is_player(owner) ? owner : engine::read_object_member(owner, "Controller");
        return is_player(controller) ? controller : Object();
    }
    return engine::read_object_member(owner, "InputComponent")
               ? Call("/Script/Engine.GameplayStatics", "GetPlayerController")
                     .with("WorldContextObject", owner)
                     .run()
                     .object()
               : Object();
}

void add_binding(const NativeCall& call) {
    const InputBinding made{required(call.object(0), "input component").handle(),
                            engine::to_string(engine::load_name(call.reference(1))),
                            engine::load_name(call.reference(2)),
                            call.object(3) ? call.object(3).handle() : engine::Handle(),
                            call.value<int>(4),
                            required(call.object(5), "object of the delegate").handle(),
                            engine::load_name(call.reference(6))};
    // A successor that begins play asks again for what it has inherited.
    auto& bindings = call.data_as<Input>().bindings;
    if (std::ranges::none_of(bindings, [&](const auto& it) {
            return it->component.serial == made.component.serial && it->poll == made.poll &&
                   it->name == made.name && it->action.serial == made.action.serial &&
                   it->event == made.event && it->target.serial == made.target.serial &&
                   it->function == made.function;
        })) {
        bindings.push_back(std::make_shared<InputBinding>(made));
    }
}

// A null controller pops it.
void push_component(const NativeCall& call) {
    auto& pushed = call.data_as<Input>().pushed;
    const Object component = required(call.object(0), "input component");
    call.give(std::erase_if(pushed, [&](const auto& it) { return it.first.object == component.address(); }) !=
              0);
    if (call.object(1)) {
        pushed.emplace_back(component.handle(), call.object(1).handle());
    }
}

void poll_binding(Program& program, InputBinding& binding, Object controller) {
    as::asIScriptFunction* poll = program.find_function(
        binding.poll, "APlayerController, const FName&in, UObject, int, UObject, const FName&in, int&");
    if (poll == nullptr) {
        return;
    }
    std::array<std::array<std::uint32_t, 3>, 2> names{};
    engine::store_name(names[0].data(), binding.name);
    engine::store_name(names[1].data(), binding.function);
    std::byte* stack = begin_call(program.contexts, *poll, controller.address());
    const CallScope scope(false);
    const auto push = [&](auto value) {
        engine::store(stack, 0, value);
        stack += sizeof value;
    };
    push(controller), push(names[0].data()), push(living(binding.action)), push(binding.event);
    push(living(binding.target)), push(names[1].data()), push(&binding.state);
    execute_call();
}

// The value is no property. It fills the gap between two that are.
void give_action_value(const NativeCall& call) {
    const engine::Struct instance(call.data_as<ValueType>().reflected);
    const engine::Property before = instance.find_property("Modifiers");
    const engine::Property after = instance.find_property("ElapsedProcessedTime");
    if (!before || !after || before.offset() + before.element_size() + call.type.size != after.offset()) {
        fail("this game does not keep the value of an input action where a stock engine does");
    }
    std::memcpy(call.result(), call.reference(0) + after.offset() - call.type.size, call.type.size);
}

void give_key(const NativeCall& call) {
    construct_blank(call.type, call.result());
    engine::store_name(call.result(), call.data_as<engine::FName>());
}

} // namespace

void register_input(Program& program) {
    Registry& registry = program.registry;
    const ValueType& name = program.types.get("FName");
    Input* input = &program.mod.input;
    registry.function(
        "", name,
        "void __BindInput(UObject Component, const FName&in Poll, const FName&in Name, const UObject "
        "Action, int Event, UObject Target, const FName&in Function)",
        add_binding, input);
    registry.function("", name, "bool __PushInput(UObject Component, UObject Controller)", push_component,
                      input);
    registry.function(
        "", name, "void __ClearInput(UObject Component, const FName&in Poll)",
        [](const NativeCall& call) {
            std::erase_if(call.data_as<Input>().bindings, [&](const auto& it) {
                return it->component.object == call.reference(0) &&
                       engine::name_equals(engine::load_name(call.reference(1)), it->poll);
            });
        },
        input);
    // None past the last.
    registry.function("", name, "FName __KeyName(int Index)", [](const NativeCall& call) {
        const auto index = call.value<std::uint32_t>(0);
        call.give_name(index < key_names().size() ? engine::make_name(key_names()[index]) : engine::FName());
    });
    if (program.vocabulary.words.contains("__ActionValue")) {
        registry.function("", program.types.get("FInputActionValue"),
                          "$T __ActionValue(const FInputActionInstance&in Instance)", give_action_value,
                          &program.types.get("FInputActionInstance"));
    }
    const ValueType* key = program.vocabulary.words.contains("EKeys") ? program.types.find("FKey") : nullptr;
    for (const auto& [scope, word] : program.vocabulary.scoped) {
        if (key != nullptr && scope == "EKeys" &&
            (word == "Invalid" || std::ranges::count(key_names(), word) != 0)) {
            registry.function(
                scope, *key, fmt::format("$T get_{}() property", word), give_key,
                &registry.keep<engine::FName>(word == "Invalid" ? engine::FName() : engine::make_name(word)));
        }
    }
}

void poll_input(Program& program) {
    Input& input = program.mod.input;
    std::erase_if(input.pushed, [](const auto& it) { return !living(it.first); });
    std::erase_if(input.bindings,
                  [](const auto& it) { return !living(it->component) || !living(it->target); });
    // A handler may bind more, or destroy things.
    for (const auto& binding : std::vector(input.bindings)) {
        try {
            const Object component = living(binding->component);
            if (const Object controller = component ? controller_of(input, component) : Object();
                controller && living(binding->target)) {
                poll_binding(program, *binding, controller);
            }
        } catch (const Error& error) {
            builder::report_failure(binding->failures, program.mod.host.name,
                                    "the input binding of " + engine::to_string(binding->function),
                                    error.what());
        }
    }
}

void move_input(Input& input, const std::map<const void*, Object>& successors) {
    const auto move = [&](engine::Handle& handle) {
        if (const auto found = successors.find(handle.object);
            found != successors.end() && engine::exists(handle)) {
            handle = found->second.handle();
        }
    };
    for (const auto& binding : input.bindings) {
        move(binding->component), move(binding->target), move(binding->action);
    }
    for (auto& [component, controller] : input.pushed) {
        move(component), move(controller);
    }
}

} // namespace uthunk::angelscript
