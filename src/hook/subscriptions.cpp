// Which functions each hook covers, as classes are loaded and unloaded.

#include "base/log.hpp"
#include "engine/collection.hpp"
#include "engine/features.hpp"
#include "engine/instances.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "frames/script_frames.hpp"
#include "hook/missed_calls.hpp"
#include "hook/sampling.hpp"
#include "hook/site.hpp"
#include "hook/succession.hpp"
#include "os/thread.hpp"
#include "plan/describe.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <unordered_set>

namespace uthunk::hooks {
namespace {

using engine::Cast;
using SharedSubscription = std::shared_ptr<Subscription>;

struct Registry {
    std::map<Id, SharedSubscription> subscriptions; // in the order they were added
    Id last_id = 0;

    // The slots of the functions and classes that the engine has made and that no hook has looked at yet.
    std::mutex mutex;
    std::vector<std::int32_t> new_functions;
    std::atomic<bool> has_new_functions = false;
    std::vector<std::int32_t> new_classes;
};

Registry& registry() {
    static auto& instance = *new Registry;
    return instance;
}

bool is_power_of_ten(std::uint64_t number) {
    while (number % 10 == 0) {
        number /= 10;
    }
    return number == 1;
}

void remember_new_function(std::int32_t slot) {
    const std::lock_guard lock(registry().mutex);
    registry().new_functions.push_back(slot);
    registry().has_new_functions = true;
}

void remember_new_class(std::int32_t slot) {
    const std::lock_guard lock(registry().mutex);
    registry().new_classes.push_back(slot);
}

// Tells which functions the engine has finished. It reads each class only once, so keep it for just one pass.
class Completeness {
public:
    bool holds_for(engine::Function function) {
        if (!function.is_alive() || function.is_loading() || function.exec() == nullptr) {
            return false;
        }
        if (read_classes_.insert(function.outer().index()).second) {
            for (const engine::Function listed : engine::Struct(function.outer()).own_functions()) {
                listed_functions_.insert(listed.index());
            }
        }
        return listed_functions_.contains(function.index());
    }

private:
    std::unordered_set<std::int32_t> read_classes_;
    std::unordered_set<std::int32_t> listed_functions_;
};

bool is_method(engine::Object object) {
    return object && object.is(Cast::function) && object.outer() &&
           engine::Function(object).owner().is(Cast::class_object);
}

bool overrides_a_target(const Subscription& subscription, engine::Function function) {
    return subscription.overrides && std::ranges::any_of(subscription.targets, [&](const auto& target) {
               return engine::exists(target->handle) &&
                      engine::same_name(plan::reflection_of(*target).fname(), function.fname()) &&
                      plan::passes(target->owner, function.owner());
           });
}

void cover(const SharedSubscription& subscription, engine::Function function) {
    const std::int32_t serial = function.handle().serial;
    // Whichever list is the short one.
    if (subscription->chooses ? has_listener(function, *subscription)
                              : std::ranges::any_of(subscription->covered, [&](const auto& known) {
                                    return known->handle.serial == serial;
                                })) {
        return;
    }
    const auto plan = plan::function_of(function);
    if (subscription->chooses && !plan->hook_refusal.empty()) {
        return;
    }
    const std::shared_ptr<Listener> listener = subscription->make_listener(*plan);
    listener->function = plan;
    listener->subscription = subscription;
    listener->phase = subscription->phase;
    listener->filter = subscription->filter;
    listener->progress = &subscription->progress;
    choose_sampling(*listener);
    attach(listener);
    subscription->covered.push_back(plan);
    if (!subscription->is_bystander) {
        warn_of_missed_calls(*plan);
    }
}

// For the functions that nobody asked for by name just now, so that there is no one to throw to.
void cover_or_log(const SharedSubscription& subscription, engine::Function function) {
    try {
        cover(subscription, function);
    } catch (const Error& error) {
        base::log(base::Level::error, fmt::format("in {}: {}", subscription->owner, error.what()));
    }
}

bool is_wanted(const Subscription& subscription, engine::Function function) {
    return subscription.chooses ? subscription.chooses(function) : overrides_a_target(subscription, function);
}

void cover_wanted_functions(const SharedSubscription& subscription) {
    Completeness completeness;
    const engine::Class all = engine::core_class("Function");
    for (engine::Object object = engine::next_instance_loaded_or_not(all, false, 0); object;
         object = engine::next_instance_loaded_or_not(all, false, object.index() + 1)) {
        if (const engine::Function function(object);
            is_method(function) && is_wanted(*subscription, function)) {
            completeness.holds_for(function) ? cover_or_log(subscription, function)
                                             : remember_new_function(function.index());
        }
    }
}

void add_target(const SharedSubscription& subscription, engine::Function target) {
    subscription->targets.push_back(plan::function_of(target));
    if (subscription->overrides) {
        cover_wanted_functions(subscription);
    }
}

// The engine made them before the hook was added, so it will not report them as new.
void remember_loading_functions(std::string_view name) {
    const engine::Class all = engine::core_class("Function");
    for (engine::Object object = engine::next_instance_loaded_or_not(all, false, 0); object;
         object = engine::next_instance_loaded_or_not(all, false, object.index() + 1)) {
        if (object.is_loading() && engine::is_known_as(engine::Function(object), name)) {
            remember_new_function(object.index());
        }
    }
}

// Returns false if a hook wants the function and it is not complete yet.
bool offer(engine::Function function, Completeness& completeness) {
    for (const auto& [id, subscription] : registry().subscriptions) {
        const bool is_target = subscription->deferred && engine::is_known_as(function, subscription->name);
        if (!is_target && !is_wanted(*subscription, function)) {
            continue;
        }
        if (!completeness.holds_for(function)) {
            return false;
        }
        cover_or_log(subscription, function);
        if (is_target) {
            add_target(subscription, function);
        }
    }
    return true;
}

void cover_remembered_functions() {
    if (!registry().has_new_functions) {
        return;
    }
    std::vector<std::int32_t> slots;
    {
        const std::lock_guard lock(registry().mutex);
        slots.swap(registry().new_functions);
        registry().has_new_functions = false;
    }
    Completeness completeness;
    for (const std::int32_t slot : slots) {
        if (const engine::Function function(engine::object_at(slot));
            is_method(function) && !offer(function, completeness)) {
            remember_new_function(slot);
        }
    }
}

void warn_of_functions_that_new_classes_lack() {
    std::vector<std::int32_t> slots;
    {
        const std::lock_guard lock(registry().mutex);
        slots.swap(registry().new_classes);
    }
    for (const std::int32_t slot : slots) {
        const engine::Object type = engine::object_at(slot);
        if (!type || !type.is(Cast::class_object)) {
            continue;
        }
        if (type.is_loading()) {
            remember_new_class(slot);
            continue;
        }
        for (const auto& [id, subscription] : registry().subscriptions) {
            if (subscription->deferred && type.is_alive()) {
                warn_if_function_is_missing(subscription->owner, subscription->name, engine::Class(type));
            }
        }
    }
}

// A name that several classes have may yet be that of one more.
void warn_if_class_is_loaded(const Subscription& subscription) {
    try {
        if (const engine::Class type = engine::try_find_owner(subscription.name)) {
            warn_if_function_is_missing(subscription.owner, subscription.name, type);
        }
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): it is ambiguous
    }
}

// A class is complete before it has instances, so its first call finds its hooks in place.
void on_new_object(engine::Object object) {
    if (object.is(Cast::function)) {
        remember_new_function(object.index());
    } else if (object.is(Cast::class_object)) {
        remember_new_class(object.index());
    } else if (os::thread_token() == engine::current().game_thread && !object.is(Cast::structure) &&
               !object.is_template()) {
        cover_remembered_functions();
    }
}

void log_failure(const Listener& listener, base::Level level, std::string_view what,
                 std::string_view message) {
    const std::uint64_t errors = ++listener.subscription->errors;
    if (errors > 10 && !is_power_of_ten(errors)) {
        return;
    }
    const std::string count =
        errors < 10
            ? ""
            : fmt::format("\n(failure {} of this hook; the next one logged is {})", errors, errors * 10);
    base::log(level, fmt::format("in {} {} ({}): {}{}{}", what, listener.function->path,
                                 listener.subscription->owner, message,
                                 level == base::Level::error ? frames::describe_callers() : "", count));
}

} // namespace

void Listener::report(std::string_view what, std::string_view message) const noexcept {
    log_failure(*this, base::Level::error, what, message);
}

void Listener::warn(std::string_view message) const noexcept {
    log_failure(*this, base::Level::warning, "hook", message);
}

Id add(const SharedSubscription& subscription, engine::Function function) {
    engine::add_call_counter(count_running_chains);
    cover_new_functions(function); // the earlier hooks come first on those too
    if (subscription->overrides || subscription->deferred || subscription->chooses) {
        engine::report_new_objects(on_new_object);
    }
    subscription->progress.countdown = subscription->filter.every;
    if (subscription->chooses) {
        engine::require(engine::Feature::hooks);
        cover_wanted_functions(subscription);
    } else if (!function && subscription->deferred) {
        remember_loading_functions(subscription->name);
        warn_if_class_is_loaded(*subscription);
    } else if (function && subscription->deferred && !Completeness().holds_for(function)) {
        remember_new_function(function.index());
    } else if (function) {
        if (function.is_loading()) {
            fail("could not hook {}: it is still being loaded; a deferred hook waits for it",
                 function.path());
        }
        subscription->name = function.path();
        cover(subscription, function);
        add_target(subscription, function);
    }
    subscription->id = ++registry().last_id;
    registry().subscriptions.emplace(subscription->id, subscription);
    return subscription->id;
}

const Subscription* find(Id id) {
    const auto found = registry().subscriptions.find(id);
    return found != registry().subscriptions.end() ? found->second.get() : nullptr;
}

void remove(std::span<const Id> ids) {
    std::vector<SharedSubscription> removed;
    for (const Id id : ids) {
        if (auto entry = registry().subscriptions.extract(id)) {
            removed.emplace_back(std::move(entry.mapped()))->progress.removed = true;
        }
    }
    for (const SharedSubscription& subscription : removed) {
        for (const auto& function : subscription->covered) {
            detach_removed(*function);
        }
    }
}

void follow_successors(const std::map<const void*, engine::Object>& successors) {
    const auto successor_of = [&](const engine::Handle& old) {
        const auto found = successors.find(old.object);
        return found != successors.end() && engine::exists(old) ? found->second : engine::Object();
    };
    const auto has_successor = [&](const auto& function) {
        return bool(successor_of(function->owner.handle));
    };
    // Null if it is gone.
    const auto present_version = [&](const plan::Function& old) {
        const engine::Class owner(successor_of(old.owner.handle));
        return !engine::exists(old.handle) ? engine::Function()
               : owner                     ? owner.find_function(plan::reflection_of(old).name())
                                           : plan::reflection_of(old);
    };
    for (const auto& [id, subscription] : std::map(registry().subscriptions)) {
        Filter& filter = subscription->filter;
        const engine::Object object = successor_of(filter.object);
        const engine::Struct type(successor_of(filter.type.handle));
        if (!object && !type && std::ranges::none_of(subscription->covered, has_successor)) {
            continue;
        }
        filter.object = object ? object.handle() : filter.object;
        filter.type = type ? plan::class_test(type) : filter.type;
        // Each listener has a copy of the filter.
        const auto covered = std::exchange(subscription->covered, {});
        subscription->progress.removed = true;
        std::ranges::for_each(covered, [](const auto& function) { detach_removed(*function); });
        subscription->progress.removed = false;
        for (const auto& old : covered) {
            if (const engine::Function function = present_version(*old)) {
                cover_or_log(subscription, function);
            } else if (engine::exists(old->handle) && !subscription->is_bystander) {
                base::log(base::Level::warning,
                          fmt::format("the hook of {} on {} ends, since the function is gone",
                                      subscription->owner, old->path));
            }
        }
        for (auto& target : subscription->targets) {
            target = present_version(*target) ? plan::function_of(present_version(*target)) : target;
        }
    }
}

void cover_new_functions(engine::Function in_use) {
    engine::look_for_new_objects(in_use);
    cover_remembered_functions();
    warn_of_functions_that_new_classes_lack();
}

void collect() {
    std::vector<Id> spent;
    for (const auto& [id, subscription] : registry().subscriptions) {
        for (auto* functions : {&subscription->targets, &subscription->covered}) {
            std::erase_if(*functions, [](const auto& function) { return !engine::exists(function->handle); });
        }
        const auto is_gone = [](const engine::Handle& handle) {
            return handle.object != nullptr && !engine::exists(handle);
        };
        if ((subscription->covered.empty() && !subscription->deferred && !subscription->chooses) ||
            is_gone(subscription->filter.object) || is_gone(subscription->filter.type.handle)) {
            spent.push_back(id);
        }
    }
    remove(spent);
    collect_sites();
}

} // namespace uthunk::hooks
