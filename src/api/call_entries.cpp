// Calls with a parameter struct, and typed calls and hooks.

#include "api/table.hpp"
#include "engine/in_use.hpp"
#include "hook/hooks.hpp"
#include "lua/calls/generic_call.hpp"
#include "plan/describe.hpp"
#include "plan/enter.hpp"
#include "plan/lifetime.hpp"
#include "plan/target_params.hpp"

#include <set>

namespace uthunk::api {
namespace {

using Plan = std::shared_ptr<const plan::Function>;

Plan callable_plan(void* function) {
    Plan plan =
        plan::function_of(engine::Function(live_object(function, engine::Cast::function, "a function")));
    if (!plan->refusal.empty()) {
        fail("cannot call {}: {}", plan->path, plan->refusal);
    }
    return plan;
}

const plan::Function& loaded_plan(const void* checked) {
    const auto& function = *static_cast<const plan::Function*>(checked);
    if (!engine::is_alive(function.handle)) {
        fail("{} has been unloaded", function.path);
    }
    return function;
}

void* context_for(const plan::Function& function, void* self) {
    if ((function.flags & engine::function_flag::is_static) != 0) {
        return plan::reflection_of(function).owner().default_object().address();
    }
    if (!plan::can_run_on(function, live_object(self).address())) {
        fail("cannot call {} on {}", function.path, engine::Object(self).full_name());
    }
    return self;
}

void process_event(void* object, void* address, void* params) {
    const Plan function = callable_plan(address);
    if (params == nullptr && function->params_size != 0) {
        fail("{} has parameters, so it needs a parameter struct", function->path);
    }
    plan::check_targets(*function, static_cast<const std::byte*>(params));
    const engine::CountedCall counted(function->uses_objects ? 1 : 0);
    // UE3's ProcessEvent ignores a function that has an index.
    function->native_index != 0
        ? plan::enter_engine(*function, context_for(*function, object), static_cast<std::byte*>(params))
        : engine::process_event(context_for(*function, object), address, params);
}

void check(void* address, const uthunk_signature* signature, const void** checked) {
    static auto& kept = *new std::set<Plan>;
    const Plan function = callable_plan(address);
    try {
        check_signature(*function, *signature);
    } catch (const Error& error) {
        fail("the C++ signature does not fit {}: {}", function->path, error.what());
    }
    *checked = kept.insert(function).first->get();
}

void call(const void* checked, void* self, uthunk_on_values before, uthunk_on_values after, void* data) {
    const plan::Function& function = loaded_plan(checked);
    self = context_for(function, self);
    std::byte* block = UTHUNK_STACK_BLOCK(function.frame_size, function.alignment);
    void** arguments = UTHUNK_STACK_ARRAY(void*, function.params.size() + 1);
    for (void** argument = arguments; const plan::Param& param : function.params) {
        *argument++ = place_for_client(param.type, block + param.offset);
    }
    void* result =
        function.result ? place_for_client(function.result->type, block + function.result->offset) : nullptr;
    plan::initialize_params(function, block);
    if (before(data, arguments, result) != 0) {
        plan::check_targets_or_destroy(function, block);
        plan::enter_engine(function, self, block);
        narrow_bools(function, arguments, result);
        after(data, arguments, result);
    }
    plan::destroy_params(function, block);
}

struct TypedSubscription : hooks::Subscription {
    explicit TypedSubscription(const uthunk_hook& given) : hook(given) {}
    TypedSubscription(const TypedSubscription&) = delete;
    TypedSubscription& operator=(const TypedSubscription&) = delete;
    ~TypedSubscription() override { hook.release(hook.data); }

    static void run(hooks::Listener* base, hooks::HookCall* call) {
        const hooks::Listener& listener = *base;
        const uthunk_hook& own = static_cast<TypedSubscription&>(*listener.subscription).hook;
        void** arguments = UTHUNK_STACK_ARRAY(void*, listener.function->params.size() + 1);
        for (void** argument = arguments; const plan::Param& param : listener.function->params) {
            *argument++ =
                place_for_client(param.type, hooks::place_of(param).in(reinterpret_cast<std::byte*>(call)));
        }
        const auto& returned = listener.function->result;
        void* result = returned ? place_for_client(returned->type, call->result) : call->result;
        narrow_bools(*listener.function, arguments, result);
        own.run(own.data, call->self, arguments, result, call);
    }

    std::shared_ptr<hooks::Listener> make_listener(const plan::Function&) override {
        auto listener = std::make_shared<hooks::Listener>();
        listener->run = run;
        return listener;
    }

    uthunk_hook hook;
};

void unhook(std::int64_t id) {
    hooks::remove({&id, 1});
}

void add_hook(const uthunk_api* table, const void* checked, const uthunk_hook* hook, std::int64_t* id) {
    const auto subscription = std::make_shared<TypedSubscription>(*hook);
    require_game_thread();
    Client& client = Client::of(table);
    subscription->owner = client.name;
    subscription->phase = hook->is_after != 0 ? hooks::Phase::post : hooks::Phase::pre;
    *id = hooks::add(subscription, plan::reflection_of(loaded_plan(checked)));
    client.undo.emplace_back([added = *id] { unhook(added); });
}

void block(const void* checked, void* call) {
    hooks::block(*static_cast<const plan::Function*>(checked), *static_cast<hooks::HookCall*>(call));
}

} // namespace

void add_call_entries(uthunk_api& table) {
    table.process_event = entry<process_event>;
    table.check_signature = entry<check>;
    table.call = entry<call>;
    table.hook = entry<add_hook, Thread::any>; // which checks once it owns the callback
    table.unhook = unhook;
    table.block = block;
}

} // namespace uthunk::api
