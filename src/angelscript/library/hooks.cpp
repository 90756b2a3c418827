// Hook and Unhook: a UFUNCTION runs before the body of another function.

#include "hook/hooks.hpp"
#include "angelscript/compiler/program.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "hook/succession.hpp"
#include "plan/describe.hpp"
#include "plan/enter.hpp"
#include "plan/lifetime.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

void transfer(const plan::Type& to_type, std::byte* to, const plan::Type& from_type, const std::byte* from) {
    plan::is_floating(to_type.kind) ? convert(to_type, to, to_type.size, from, from_type.size)
                                    : plan::copy(to_type, to, from);
}

// Calls `visit` with each of the handler's parameters after the object, and the input that it stands for.
template <class Visit>
bool for_each_input(const plan::Function& handler, const plan::Function& hooked, Visit visit) {
    auto input = hooked.params.begin();
    for (std::size_t index = 1; index < handler.params.size(); ++index, ++input) {
        input = std::find_if(input, hooked.params.end(), [](const plan::Param& it) { return it.is_input(); });
        if (input == hooked.params.end()) {
            return false;
        }
        visit(handler.params[index], *input);
    }
    return true;
}

void check_handler(const plan::Function& handler, const plan::Function& hooked) {
    bool fits = !handler.result && handler.refusal.empty() && !handler.params.empty() &&
                handler.params[0].type.kind == plan::Kind::object &&
                handler.params[0].type.base_class.depth == 0 && !handler.params[0].is_output() &&
                plan::passes(handler.params[0].type.object_class, plan::reflection_of(hooked).owner());
    const auto check = [&](const plan::Param& own, const plan::Param& input) {
        fits = fits && (plan::same_shape(own.type, input.type) ||
                        (plan::is_floating(own.type.kind) && plan::is_floating(input.type.kind)));
    };
    if (!for_each_input(handler, hooked, check) || !fits) {
        fail("{} cannot hook {}: its signature must have no result, and take the object and then the first "
             "of the inputs",
             handler.path, hooked.path);
    }
}

struct ScriptHook final : hooks::Subscription {
    engine::Handle target;
    std::shared_ptr<const plan::Function> handler;
    std::shared_ptr<const plan::Function> hooked;
    bool has_moved = false;

    void aim(engine::Object object, const std::string& function) {
        const engine::Function found = object ? object.type().find_function(function) : engine::Function();
        if (!found) {
            fail("{} has no UFUNCTION '{}'", object ? script_name(object.type()) : "a null object", function);
        }
        check_handler(*plan::function_of(found), *hooked);
        target = object.handle();
        handler = plan::function_of(found);
    }

    static void run(hooks::Listener* base, hooks::HookCall* call) {
        const hooks::Listener& listener = *base;
        const auto& hook = static_cast<ScriptHook&>(*listener.subscription);
        if (!engine::is_alive(hook.target)) {
            hooks::remove({&hook.id, 1});
            return;
        }
        const auto kept = hook.handler; // it may set off a reload
        const plan::Function& handler = *kept;
        const auto value_of = [&](const plan::Param& input) {
            return hooks::place_of(input).in(reinterpret_cast<std::byte*>(call));
        };
        std::byte* block = UTHUNK_STACK_BLOCK(handler.params_size, handler.alignment);
        plan::initialize_params(handler, block);
        engine::store(block, handler.params[0].offset, call->self);
        for_each_input(handler, *listener.function, [&](const plan::Param& own, const plan::Param& input) {
            transfer(own.type, block + own.offset, input.type, value_of(input));
        });
        plan::enter_engine(handler, hook.target.object, block);
        for_each_input(handler, *listener.function, [&](const plan::Param& own, const plan::Param& input) {
            if (own.is_output() && input.direction != plan::Direction::const_reference) {
                transfer(input.type, value_of(input), own.type, block + own.offset);
            }
        });
        plan::destroy_params(handler, block);
    }

    std::shared_ptr<hooks::Listener> make_listener(const plan::Function& function) override {
        check_handler(*handler, function); // a reload may have changed it
        auto listener = std::make_shared<hooks::Listener>();
        listener->run = run;
        return listener;
    }
};

std::vector<std::weak_ptr<ScriptHook>>& live_hooks() {
    static auto& all = *new std::vector<std::weak_ptr<ScriptHook>>;
    std::erase_if(all, [](const auto& it) { return it.expired(); });
    return all;
}

void hook(const NativeCall& call) {
    Mod& mod = call.data_as<Mod>();
    const engine::Function hooked = engine::find_function(call.text(0));
    const auto made = std::make_shared<ScriptHook>();
    made->owner = mod.host.name;
    made->name = hooked.path();
    made->hooked = plan::function_of(hooked);
    made->aim(call.object(1), engine::to_string(engine::load_name(call.reference(2))));
    // A successor that begins play asks again for what it has inherited.
    for (const auto& entry : live_hooks()) {
        const auto other = entry.lock();
        if (other->has_moved && other->target.serial == made->target.serial && other->name == made->name &&
            other->handler->path == made->handler->path && std::ranges::count(mod.hooks, other->id) != 0) {
            other->has_moved = false;
            call.give(static_cast<int>(other->id));
            return;
        }
    }
    call.give(static_cast<int>(mod.hooks.emplace_back(hooks::add(made, hooked))));
    live_hooks().push_back(made);
}

void unhook(const NativeCall& call) {
    const hooks::Id id = call.value<int>(0);
    if (std::erase(call.data_as<Mod>().hooks, id) != 0) {
        hooks::remove({&id, 1});
    }
}

} // namespace

void move_hooks(const std::map<const void*, engine::Object>& successors) {
    for (const auto& entry : std::vector(live_hooks())) {
        const auto hook = entry.lock();
        const auto owner = hook ? successors.find(hook->hooked->owner.handle.object) : successors.end();
        if (const engine::Function now =
                owner != successors.end()
                    ? engine::Struct(owner->second).find_function(plan::reflection_of(*hook->hooked).name())
                    : engine::Function()) {
            hook->hooked = plan::function_of(now);
        }
        const auto found = hook ? successors.find(hook->target.object) : successors.end();
        if (found == successors.end() || !engine::exists(hook->target)) {
            continue;
        }
        try {
            hook->aim(found->second, plan::reflection_of(*hook->handler).name());
            hook->has_moved = true;
        } catch (const Error& error) {
            base::log(base::Level::warning,
                      fmt::format("the hook of {} on {} ends: {}", hook->owner, hook->name, error.what()));
            hooks::remove({&hook->id, 1});
        }
    }
    hooks::follow_successors(successors);
}

void register_hooks(Program& program) {
    const ValueType& type = program.types.get("int");
    program.registry.function(
        "", type, "int Hook(const FString&in Function, const UObject Target, const FName&in Handler)", hook,
        &program.mod);
    program.registry.function("", type, "void Unhook(int Id)", unhook, &program.mod);
}

} // namespace uthunk::angelscript
