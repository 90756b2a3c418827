#include "hook/sampling.hpp"

#include "hook/hooks.hpp"
#include "plan/print.hpp"

namespace uthunk::hooks {
namespace {

using base::Profile;

void begin_listener() {
    Profile::running()->begin_sample();
}

void end_listener(Listener* ended) {
    Profile& profile = *Profile::running();
    Listener& listener = *ended;
    Subscription& hook = *listener.subscription;
    if (listener.row == nullptr) {
        constexpr std::array phases{"watch ", "hook ", "hook_post "};
        listener.row =
            &profile.row(hook.owner, phases[static_cast<std::size_t>(hook.phase)] + listener.function->path);
    }
    Profile::Row& row = *listener.row;
    hook.time += profile.end_sample(row);
    row.guard_exits +=
        hook.progress.guard_exits - std::exchange(hook.sampled_exits, hook.progress.guard_exits);
    // Once a frame, since the mode may change.
    if (std::exchange(listener.frame_explained, profile.frames) != profile.frames) {
        if (const auto explained = explain(*listener.function, false)) {
            row.path = plan::path_name(explained->path);
        }
    }
}

} // namespace

void choose_sampling(Listener& listener) {
    const bool is_sampled = Profile::running() != nullptr && !listener.subscription->is_bystander;
    listener.before = is_sampled ? begin_listener : nullptr;
    listener.after = is_sampled ? end_listener : nullptr;
}

} // namespace uthunk::hooks
