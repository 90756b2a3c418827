// The generic path's side of a hooked call: the reference for what a hook thunk does.

#include "base/log.hpp"
#include "engine/frame.hpp"
#include "engine/in_use.hpp"
#include "engine/object.hpp"
#include "frames/running.hpp"
#include "hook/omitted.hpp"
#include "hook/site.hpp"
#include "hook/targets.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"

#include <algorithm>
#include <span>

namespace uthunk::hooks {
namespace {

using engine::Frame;
using Listeners = std::span<Listener* const>;

bool wants(Listener& listener, engine::Object self) {
    const Filter& filter = listener.filter;
    if (filter.object.object != nullptr &&
        (self.address() != filter.object.object || !engine::exists(filter.object))) {
        return false;
    }
    if (filter.type.depth != 0 &&
        (!plan::passes(filter.type, self.type()) || !engine::exists(filter.type.handle))) {
        return false;
    }
    if (--listener.progress->countdown != 0) {
        return false;
    }
    listener.progress->countdown = filter.every;
    return true;
}

// The engine hands an interface's function the object's sub-object for that interface.
void* object_of(const plan::Function& function, void* context, Frame frame) {
    if (!function.owner.is_interface) {
        return context;
    }
    if (static_cast<const void*>(frame.code()) == function.script) {
        return frame.object();
    }
    return context != nullptr ? engine::object_around(context).address() : nullptr;
}

void set_address(HookCall& call, const plan::Param& param, std::byte* address) {
    engine::store(&call, place_of(param).pointer_offset, address);
}

bool replaces_body(const Listener* listener) {
    return listener->subscription->replaces_body && !listener->progress->removed;
}

void run_listener(Listener* listener, HookCall& call) {
    ++listener->progress->calls;
    listener->before != nullptr ? listener->before() : void();
    if (listener->attempt == nullptr || !listener->attempt(listener, &call)) {
        listener->run(listener, &call);
    }
    listener->after != nullptr ? listener->after(listener) : void();
}

void run_listeners(Listeners listeners, HookCall& call, bool after_body) {
    for (Listener* listener : listeners) {
        if ((listener->phase == Phase::post) == after_body && !listener->progress->removed &&
            !replaces_body(listener) &&
            ((listener == listeners.front() && !after_body) || self_exists(&call))) {
            after_body || listener->subscription->is_bystander || listener->function->target_params.empty()
                ? run_listener(listener, call)
                : run_checking_targets(listener, call, run_listener);
        }
    }
}

void run_body(const Site& site, Listeners listeners, HookCall& call, void* context, void* frame) {
    if (call.blocked != 0) {
        return;
    }
    if (const auto stub = std::find_if(listeners.rbegin(), listeners.rend(), replaces_body);
        stub != listeners.rend()) {
        block(*site.function, call);
        run_listener(*stub, call);
    } else if (site.function->native || site.function->script != nullptr) {
        // Its chain is counted. A body without objects may collect garbage, as it could if it were not
        // hooked.
        std::optional<engine::CountedCall> uncounted;
        if (!site.function->uses_objects) {
            uncounted.emplace(-1);
        }
        site.original.load(std::memory_order_relaxed)(context, frame, call.result);
    }
}

void step_argument(const plan::Param& param, Frame caller, HookCall& call) {
    std::byte* value = call.params + param.offset;
    // The engine evaluates a bool into a whole word.
    std::uint32_t word = 0;
    const bool is_bool = param.type.kind == plan::Kind::boolean;
    std::byte* destination = is_bool ? reinterpret_cast<std::byte*>(&word) : value;
    std::byte* variable = caller.step_reference(destination);
    if (is_bool) {
        plan::write_bool(param.type, value, word != 0);
    }
    if (param.by_reference()) {
        // A const reference stays a copy, so that no hook can change the caller's variable through it.
        set_address(call, param, param.is_output() && variable != destination ? variable : value);
    }
}

// The arguments are expressions in the caller's frame, which can be evaluated only once.
void run_from_bytecode(const Site& site, Listeners listeners, HookCall& call, void* context, Frame caller) {
    const plan::Function& function = *site.function;
    call.params = UTHUNK_STACK_BLOCK(function.frame_size, function.alignment);
    plan::initialize_params(function, call.params);
    OmittedArguments omitted;
    for (const plan::Param& param : function.params) {
        if (!omitted.skip(function, param, caller)) {
            step_argument(param, caller, call);
        } else if (param.by_reference()) {
            set_address(call, param, call.params + param.offset);
        }
    }
    caller.skip_opcode();
    if (function.result && call.result == nullptr) {
        call.result = call.params + function.result->offset;
    }
    plan::initialize_locals(function, call.params);

    engine::OutRecords records(UTHUNK_STACK_ARRAY(engine::FOutParmRec, function.reference_count + 1));
    for (const plan::Param& param : function.params) {
        if (param.by_reference()) {
            records.add(param.type.property, place_of(param).in(reinterpret_cast<std::byte*>(&call)));
        }
    }
    if (function.result) {
        records.add(function.result->type.property, call.result);
    }
    engine::FrameStorage frame({.function = function.handle.object,
                                .object = call.self,
                                .code = function.script,
                                .locals = call.params,
                                .first_property = function.first_property,
                                .out_params = records.head(),
                                .previous = caller.address()});
    const frames::RunningCall running(listeners.empty() ? nullptr : &function, call.self, frame.address());
    run_listeners(listeners, call, false);
    omitted.leave_out(function, call.params, Frame(frame.address()));
    run_body(site, listeners, call, context, frame.address());
    run_listeners(listeners, call, true);
    plan::destroy_params(function, call.params);
    plan::destroy_locals(function, call.params);
    engine::release_flow_stack(frame.address());
}

// ProcessEvent finds an event graph's persistent frame, and comes back through the gate with it.
void reenter_event_graph(const plan::Function& function, void* self, Frame caller) {
    std::byte* params = UTHUNK_STACK_BLOCK(function.params_size, function.alignment);
    for (const plan::Param& param : function.params) {
        caller.step_reference(params + param.offset);
    }
    caller.skip_opcode();
    engine::process_event(self, function.handle.object, params);
}

bool has_to_reenter(const plan::Function& function, Frame frame) {
    return function.is_event_graph && static_cast<const void*>(frame.code()) != function.script;
}

void run_around_body(const Site& site, Listeners listeners, HookCall& call, void* context, Frame frame) {
    const frames::RunningCall running(listeners.empty() ? nullptr : site.function.get(), call.self,
                                      frame.address());
    run_listeners(listeners, call, false);
    run_body(site, listeners, call, context, frame.address());
    run_listeners(listeners, call, true);
}

void run_in_own_frame(const Site& site, Listeners listeners, HookCall& call, void* context, Frame frame) {
    for (const plan::Param& param : site.function->params) {
        if (param.by_reference()) {
            std::byte* address = frame.out_address(param.type.property);
            set_address(call, param, address != nullptr ? address : call.params + param.offset);
        }
    }
    run_around_body(site, listeners, call, context, frame);
}

bool need_parameters(Listeners listeners) {
    return std::ranges::any_of(listeners, [](Listener* it) { return it->subscription->reads_parameters; });
}

void run(const Site& site, Listeners listeners, void* context, void* self, Frame frame, void* result) {
    const plan::Function& function = *site.function;
    if (listeners.empty() && function.native) {
        site.original.load(std::memory_order_relaxed)(context, frame.address(), result);
        return;
    }
    if (has_to_reenter(function, frame)) {
        reenter_event_graph(function, self, frame);
        return;
    }
    if (function.native && !need_parameters(listeners)) {
        HookCall call{self, nullptr, static_cast<std::byte*>(result), 0, engine::Object(self).index()};
        run_around_body(site, listeners, call, context, frame);
        return;
    }
    const std::uint32_t hidden_size = function.hidden_result_size;
    std::byte* own_result = hidden_size != 0 ? UTHUNK_STACK_BLOCK(hidden_size, function.alignment) : nullptr;
    void* storage = __builtin_alloca(sizeof(HookCall) + sizeof(void*) * function.reference_count);
    HookCall& call = *new (storage) HookCall{
        self, frame.locals(), own_result != nullptr ? own_result : static_cast<std::byte*>(result), 0,
        listeners.empty() ? 0 : engine::Object(self).index()};
    // Node cannot tell whose frame it is, because a function may call itself.
    const bool is_own_frame = static_cast<const void*>(frame.code()) == function.script;
    (is_own_frame ? run_in_own_frame : run_from_bytecode)(site, listeners, call, context, frame);
    if (own_result != nullptr && result != nullptr) {
        std::memcpy(result, own_result, hidden_size);
    }
}

std::span<const std::pair<const void*, std::uint32_t>> positions_for(Chain& chain, const void* object) {
    auto& index = chain.by_object;
    if (index.empty()) {
        for (const auto& listener : chain.listeners) {
            index.emplace_back(listener->filter.object.object, static_cast<std::uint32_t>(index.size()));
        }
        std::ranges::sort(index);
    }
    if (index.empty() || index.back().first == nullptr) {
        return object == nullptr ? std::span(index) : std::span(index).first(0);
    }
    const auto found =
        std::ranges::equal_range(index, object, {}, &std::pair<const void*, std::uint32_t>::first);
    return {found.begin(), found.end()};
}

Site& site_of(void* gate) {
    return *static_cast<Site*>(static_cast<jit::Gate*>(gate));
}

} // namespace

void dispatch(void* context, void* frame, void* result, void* gate) {
    Site& site = site_of(gate);
    void* self = object_of(*site.function, context, Frame(frame));
    if (!site.chain || self == nullptr || has_to_reenter(*site.function, Frame(frame))) {
        run(site, {}, context, self, Frame(frame), result);
        return;
    }
    Chain& chain = *site.chain;
    const auto for_any = positions_for(chain, nullptr);
    const auto for_self = positions_for(chain, self);
    Listener** wanting = UTHUNK_STACK_ARRAY(Listener*, for_any.size() + for_self.size());
    std::size_t count = 0;
    for (auto any = for_any.begin(), own = for_self.begin(); any != for_any.end() || own != for_self.end();) {
        auto& next = own == for_self.end() || (any != for_any.end() && any->second < own->second) ? any : own;
        if (Listener& listener = *chain.listeners[next++->second]; wants(listener, engine::Object(self))) {
            wanting[count++] = &listener;
        }
    }
    if (count == 0 && site.function->native) {
        run(site, {}, context, self, Frame(frame), result);
        return;
    }
    ++chain.active;
    run(site, {wanting, count}, context, self, Frame(frame), result);
    --chain.active;
}

void run_out_of_stack(void* context, void* frame, void* result, void* gate) {
    const Site& site = site_of(gate);
    if (site.chain && !site.chain->listeners.empty()) {
        site.chain->listeners.front()->report("hook", "stack overflow, so this call runs without its hooks");
    }
    run(site, {}, context, object_of(*site.function, context, Frame(frame)), Frame(frame), result);
}

void run_unhooked(void* context, void* frame, void* result, void* gate) {
    Site& site = site_of(gate);
    ++site.calls_on_other_threads;
    if (site.warns_of_other_threads && !site.has_warned.exchange(true)) {
        base::log(base::Level::warning,
                  fmt::format("{} was called off the game thread, where its hooks do not run",
                              site.function->path));
    }
    run(site, {}, context, object_of(*site.function, context, Frame(frame)), Frame(frame), result);
}

bool self_exists(const HookCall* call) {
    return engine::object_at(call->self_index).address() == call->self;
}

void block(const plan::Function& function, HookCall& call) {
    if (std::exchange(call.blocked, 1) == 0 && function.result) {
        plan::reset(function.result->type, call.result);
    }
}

} // namespace uthunk::hooks
