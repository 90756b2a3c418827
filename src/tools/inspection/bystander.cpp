#include "tools/inspection/bystander.hpp"

namespace uthunk::inspection {
namespace {

struct OnlookerHook : hooks::Subscription {
    std::shared_ptr<hooks::Listener> make_listener(const plan::Function& /*function*/) override {
        auto listener = std::make_shared<hooks::Listener>();
        listener->run = [](hooks::Listener* running, hooks::HookCall* call) {
            try {
                static_cast<OnlookerHook&>(*running->subscription).onlooker(*running->function, *call);
            } catch (const std::exception& error) {
                running->report("the tracer, at", error.what());
            }
        };
        return listener;
    }

    Onlooker onlooker;
};

// An event graph is entered in another way while it is hooked, and each of its events shows by itself.
bool is_worth_seeing(engine::Function function) {
    const std::uint32_t unseen =
        engine::layout().major == 3 ? 0 : engine::function_flag::ubergraph | engine::function_flag::delegate;
    return (function.function_flags() & unseen) == 0;
}

} // namespace

Bystander::Bystander(const Viewpoint& viewpoint, Onlooker onlooker) {
    const auto hook = std::make_shared<OnlookerHook>();
    hook->owner = "uthunk";
    hook->phase = viewpoint.phase;
    hook->filter = viewpoint.filter;
    hook->is_bystander = true;
    hook->reads_parameters = viewpoint.reads_parameters;
    hook->chooses = [chooses = viewpoint.chooses](engine::Function function) {
        return is_worth_seeing(function) && chooses(function);
    };
    hook->onlooker = std::move(onlooker);
    id_ = hooks::add(hook, {});
}

Bystander::~Bystander() {
    hooks::remove({&id_, 1});
}

std::size_t Bystander::function_count() const {
    const hooks::Subscription* hook = hooks::find(id_);
    return hook != nullptr ? hook->covered.size() : 0;
}

} // namespace uthunk::inspection
