#include "uthunk/hook.hpp"

#include "api/attach.hpp"
#include "engine/lookup.hpp"
#include "hook/hooks.hpp"
#include "os/log.hpp"
#include "plan/describe.hpp"

namespace uthunk {

struct detail::CallAccess {
    static Call make(const hooks::Listener& listener, hooks::HookCall* call) { return {&listener, call}; }
};

namespace {

template <class Callback>
struct CallbackSubscription : hooks::Subscription {
    static void run(jit::Listener* base, hooks::HookCall* raw) {
        const auto& listener = *static_cast<hooks::Listener*>(base);
        Call call = detail::CallAccess::make(listener, raw);
        try {
            static_cast<CallbackSubscription&>(*listener.subscription).callback(call);
        } catch (const std::exception& error) {
            listener.report("hook", error.what());
        } catch (...) {
            listener.report("hook", "it threw something that is not a std::exception");
        }
    }

    std::shared_ptr<hooks::Listener> make_listener(const plan::Function&) override {
        auto listener = std::make_shared<hooks::Listener>();
        listener->run = run;
        return listener;
    }

    Callback callback;
};

hooks::Filter filter_of(const HookOptions& options) {
    if (options.every == 0) {
        fail("'every' must be at least 1");
    }
    hooks::Filter filter;
    filter.every = options.every;
    if (!options.class_name.empty()) {
        filter.type = plan::class_test(engine::find_class(options.class_name));
    }
    if (!options.object.is_null()) {
        filter.object = engine::Object(options.object.address()).handle();
    }
    return filter;
}

template <class Callback>
Hook add(std::string_view function, hooks::Phase phase, Callback callback, const HookOptions& options) {
    api::require_game_thread();
    if (!callback) {
        fail("could not hook {}: the callback is empty", function);
    }
    const auto subscription = std::make_shared<CallbackSubscription<Callback>>();
    subscription->owner = "C++";
    subscription->name = function;
    subscription->phase = phase;
    subscription->filter = filter_of(options);
    subscription->overrides = options.overrides;
    subscription->deferred = options.deferred;
    subscription->callback = std::move(callback);
    return Hook(hooks::add(subscription, options.deferred ? engine::try_find_function(function)
                                                          : engine::find_function(function)));
}

} // namespace

Hook::~Hook() {
    if (id_ != 0) {
        hooks::remove({&id_, 1});
    }
}

Hook hook(std::string_view function, std::function<void(Call&)> before, const HookOptions& options) {
    return add(function, hooks::Phase::pre, std::move(before), options);
}

Hook hook_post(std::string_view function, std::function<void(Call&)> after, const HookOptions& options) {
    return add(function, hooks::Phase::post, std::move(after), options);
}

Hook watch(std::string_view function, std::function<void(const Call&)> before, const HookOptions& options) {
    return add(function, hooks::Phase::watch, std::move(before), options);
}

} // namespace uthunk
