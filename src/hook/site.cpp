#include "hook/site.hpp"

#include "base/log.hpp"
#include "engine/features.hpp"
#include "hook/sampling.hpp"
#include "jit/engine/call_record.hpp"
#include "os/system.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"
#include "plan/mode.hpp"

#include <algorithm>
#include <unordered_map>

namespace uthunk::hooks {
namespace {

// The generic path keeps a word of stack for each.
constexpr std::size_t max_listeners = 16384;
// Enough for one more hook, with Lua's 200 nested C calls in it.
constexpr std::uintptr_t max_stack_reserve = 1U << 20;

struct Sites {
    std::unordered_map<std::int32_t, Site> sites; // by the function's serial number
    std::vector<std::unique_ptr<Chain>> retired;  // replaced while a call was running them
};

Sites& all_sites() {
    static auto& instance = *new Sites;
    return instance;
}

// Why the generic path runs these listeners, or null.
const char* need_for_generic_path(const plan::Function& function, const Chain& chain) {
    if (plan::mode_of(function) == Mode::generic) {
        return "the mode is 'generic'";
    }
    if (chain.listeners.size() > jit::max_thunk_listeners) {
        return "it has more than 32 hooks";
    }
    if (std::ranges::any_of(chain.listeners,
                            [](const auto& listener) { return listener->subscription->replaces_body; })) {
        return "a test has replaced its body";
    }
    for (const auto& listener : chain.listeners) {
        if (const char* need = listener->subscription->need_for_generic_path()) {
            return need;
        }
    }
    if (!chain.listeners.empty() && std::ranges::all_of(chain.listeners, [](const auto& listener) {
            return listener->subscription->is_bystander;
        })) {
        return "it is only being traced";
    }
    const auto filters_by_interface = [](const auto& listener) { return listener->filter.type.is_interface; };
    if (function.owner.is_interface || std::ranges::any_of(chain.listeners, filters_by_interface)) {
        return "an interface has to be looked up";
    }
    if (function.is_event_graph) {
        return "an event graph keeps its locals in the object";
    }
    return function.target_params.empty() ? jit::thunk_obstacle(function)
                                          : "an argument says what to run, and is checked after each hook";
}

jit::Assembly assemble(const Site& site, Chain& chain, bool annotate) {
    const engine::Engine& engine = engine::current();
    jit::HookPlan hook{.function = site.function.get(),
                       .listeners = {},
                       .original = site.original,
                       .active = &chain.active,
                       .verifies = chain.mode == Mode::verify,
                       .layout = &engine.layout,
                       .natives = engine.natives,
                       .recent_address = engine.recent_address,
                       .generic_path = dispatch,
                       .frame_vtable = engine.frame_vtable,
                       .self_exists = self_exists,
                       .initialize_params = plan::initialize_params,
                       .initialize_locals = plan::initialize_locals,
                       .destroy_params = plan::destroy_params,
                       .destroy_locals = plan::destroy_locals,
                       .release = engine::release};
    for (const auto& listener : chain.listeners) {
        hook.listeners.push_back(listener.get());
    }
    return jit::assemble_hook(hook, annotate);
}

void free_idle_chains() {
    // Destroying a C++ callback can remove further hooks, so the list is in order before any is destroyed.
    for (auto& chain : std::exchange(all_sites().retired, {})) {
        if (chain->active != 0) {
            all_sites().retired.push_back(std::move(chain));
        }
    }
}

void retire_chain(Site& site) {
    site.target = dispatch;
    if (site.chain) {
        all_sites().retired.push_back(std::move(site.chain));
    }
}

void set_listeners(Site& site, std::vector<std::shared_ptr<Listener>> listeners) {
    const bool loaded = engine::exists(site.function->handle);
    Patch& patch = *site.patches.back();
    if (listeners.empty() && (!loaded || patch.is_outermost())) {
        loaded ? patch.remove() : site.patches.clear();
        retire_chain(site);
    } else {
        // Until it has a chain, the gate runs the body alone.
        if (!site.chain) {
            site.original = patch.body();
            patch.apply(site.gate.entry<engine::Exec>());
        }
        auto chain = std::make_unique<Chain>(std::move(listeners));
        chain->mode = plan::mode_of(*site.function);
        if (loaded && need_for_generic_path(*site.function, *chain) == nullptr) {
            chain->thunk = jit::Code(assemble(site, *chain, false));
        }
        retire_chain(site);
        site.target = chain->thunk ? chain->thunk.entry<jit::GateTarget>() : dispatch;
        site.chain = std::move(chain);
    }
    free_idle_chains();
}

// For the next chain. A long list is not copied, unless a call is running it.
std::vector<std::shared_ptr<Listener>> take_listeners(Site& site) {
    if (!site.chain) {
        return {};
    }
    Chain& chain = *site.chain;
    if (chain.thunk || chain.active != 0 || chain.listeners.size() <= jit::max_thunk_listeners + 1) {
        return chain.listeners;
    }
    chain.by_object.clear();
    return std::move(chain.listeners);
}

Site& site_for(const std::shared_ptr<const plan::Function>& function) {
    Site& site = all_sites().sites[function->handle.serial];
    if (!site.chain && site.function != function) {
        site.function = function;
        site.patches.push_back(make_patch(*function));
    }
    if (!site.gate) {
        site.target = dispatch;
        site.elsewhere = run_unhooked;
        static const os::Stack stack = os::own_stack();
        site.out_of_stack = run_out_of_stack;
        site.stack_end = stack.lowest;
        site.stack_reserve = std::min(max_stack_reserve, stack.size / 2);
        site.game_thread = engine::current().game_thread;
        site.gate = jit::Code(jit::assemble_gate(site));
    }
    if (!site.gate) {
        fail("could not hook {}: the system gives no executable memory", function->path);
    }
    return site;
}

} // namespace

void attach(const std::shared_ptr<Listener>& listener) {
    const plan::Function& function = *listener->function;
    engine::require(engine::Feature::hooks);
    if (!function.hook_refusal.empty()) {
        fail("could not hook {}: {}", function.path, function.hook_refusal);
    }
    Site& site = site_for(listener->function);
    if (site.chain && site.chain->listeners.size() == max_listeners) {
        fail("could not hook {}: it already has {} hooks, which is the limit", function.path, max_listeners);
    }
    if (!listener->subscription->is_bystander) {
        site.warns_of_other_threads = true;
    }
    auto listeners = take_listeners(site);
    listeners.push_back(listener);
    set_listeners(site, std::move(listeners));
}

bool has_listener(engine::Function function, const Subscription& subscription) {
    const auto entry = all_sites().sites.find(function.handle().serial);
    return entry != all_sites().sites.end() && entry->second.chain &&
           std::ranges::any_of(entry->second.chain->listeners,
                               [&](const auto& it) { return it->subscription.get() == &subscription; });
}

void detach_removed(const plan::Function& function) {
    const auto entry = all_sites().sites.find(function.handle.serial);
    if (entry != all_sites().sites.end() && entry->second.chain) {
        Site& site = entry->second;
        const auto is_kept = [](const auto& listener) { return !listener->progress->removed; };
        if (!std::ranges::all_of(site.chain->listeners, is_kept)) {
            auto listeners = take_listeners(site);
            // Destroying a C++ callback can remove further hooks, so that waits until the site is in order.
            std::vector<std::shared_ptr<Listener>> removed;
            std::erase_if(listeners, [&](auto& listener) {
                return !is_kept(listener) && removed.emplace_back(listener);
            });
            set_listeners(site, std::move(listeners));
        }
    }
}

void apply_modes() {
    for (auto& [serial, site] : all_sites().sites) {
        if (site.chain && site.chain->mode != plan::mode_of(*site.function)) {
            set_listeners(site, site.chain->listeners);
        }
    }
}

void rebuild_chains() {
    for (auto& [serial, site] : all_sites().sites) {
        if (site.chain && std::ranges::any_of(site.chain->listeners, [](const auto& listener) {
                return !listener->subscription->is_bystander;
            })) {
            for (const auto& listener : site.chain->listeners) {
                choose_sampling(*listener);
            }
            set_listeners(site, site.chain->listeners);
        }
    }
}

void collect_sites() {
    auto& sites = all_sites().sites;
    for (auto entry = sites.begin(); entry != sites.end();) {
        Site& site = entry->second;
        if (engine::exists(site.function->handle)) {
            if (site.chain) {
                site.patches.back()->renew();
            }
            ++entry;
            continue;
        }
        retire_chain(site);
        entry = sites.erase(entry);
    }
    free_idle_chains();
}

std::int32_t count_running_chains() {
    std::uint32_t running = 0;
    for (const auto& [serial, site] : all_sites().sites) {
        running += site.chain ? site.chain->active : 0;
    }
    for (const auto& chain : all_sites().retired) {
        running += chain->active;
    }
    return static_cast<std::int32_t>(running);
}

std::optional<plan::Explanation> explain(const plan::Function& function, bool with_listing) {
    const auto entry = all_sites().sites.find(function.handle.serial);
    if (entry == all_sites().sites.end() || !entry->second.chain) {
        return std::nullopt;
    }
    const Site& site = entry->second;
    Chain& chain = *site.chain;
    plan::Explanation explanation;
    if (!chain.thunk) {
        const char* need = need_for_generic_path(function, chain);
        explanation.reason = need != nullptr ? need : "the system gives no executable memory";
        return explanation;
    }
    explanation = {plan::Path::jit, "every step is compiled", ""};
    for (const auto& listener : chain.listeners) {
        if (listener->why_generic != nullptr) {
            explanation = {plan::Path::mixed, listener->why_generic, ""};
        }
    }
    if (with_listing) {
        explanation.listing = jit::listing(assemble(site, chain, true));
    }
    return explanation;
}

const plan::Function* plan_if_hooked(engine::Function function) {
    const auto entry = all_sites().sites.find(function.handle().serial);
    return entry != all_sites().sites.end() && entry->second.chain ? entry->second.function.get() : nullptr;
}

engine::Exec original_exec(const plan::Function& function) {
    const auto entry = all_sites().sites.find(function.handle.serial);
    const bool is_hooked = entry != all_sites().sites.end() && entry->second.chain &&
                           function.hook_point == plan::HookPoint::exec_pointer;
    return is_hooked ? entry->second.patches.back()->replaced() : plan::reflection_of(function).exec();
}

std::uint64_t calls_on_other_threads(const plan::Function& function) {
    const auto entry = all_sites().sites.find(function.handle.serial);
    return entry != all_sites().sites.end() ? entry->second.calls_on_other_threads.load() : 0;
}

} // namespace uthunk::hooks
