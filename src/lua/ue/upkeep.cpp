#include "lua/ue/upkeep.hpp"

#include "builder/functions.hpp"
#include "builder/references.hpp"
#include "builder/sentinel.hpp"
#include "engine/collection.hpp"
#include "ffi/ffi.hpp"
#include "hook/hooks.hpp"
#include "lua/calls/compiled/engine_host.hpp"
#include "lua/calls/functions.hpp"
#include "lua/calls/indexing.hpp"
#include "lua/core/member_tables.hpp"
#include "lua/core/objects.hpp"
#include "lua/ue/ue_state.hpp"
#include "lua/values/sequences.hpp"
#include "plan/describe.hpp"
#include "plan/mode.hpp"

#include <algorithm>

namespace uthunk::lua {
namespace {

// What the engine has freed is harmless until it is collected, so looking every frame would be waste.
constexpr std::uint32_t frames_between_collections = 64;

void apply_mode_to_ffi() {
    ffi::set_mode(plan::default_mode() == Mode::generic ? Mode::generic : Mode::jit);
}

void apply_mode_to(State& state) {
    rebind_functions(state);
    choose_dispatchers(state);
    forget_compiled_code(state);
}

} // namespace

void apply_modes() {
    hooks::apply_modes();
    builder::apply_modes();
    apply_mode_to_ffi();
    for (State* state : open_states()) {
        apply_mode_to(*state);
    }
}

void set_profiling(bool is_on) {
    base::Profile::set_running(is_on);
    hooks::rebuild_chains();
    builder::apply_modes();
    apply_mode_to_ffi();
}

void set_debugged(State& state, bool is_on) {
    state.is_debugged = is_on;
    hooks::rebuild_chains();
    apply_mode_to(state);
}

void collect() {
    static std::uint32_t frame = 0;
    const bool thorough = ++frame % frames_between_collections == 0;
    hooks::cover_new_functions();
    builder::refresh_all_references();
    builder::repeat_spared_collection();
    if (thorough && std::ranges::none_of(open_states(), &State::is_running)) {
        engine::forget_abandoned_calls();
    }
    if (thorough) {
        hooks::collect();
        plan::forget_freed_functions();
    }
    // A state that is running may have a thunk on the stack.
    for (State* state : open_states()) {
        if (!state->is_running()) {
            sweep_objects(*state);
            if (thorough) {
                const bool has_lost_types = sweep_members(*state);
                if (sweep_functions(*state) || has_lost_types) {
                    forget_compiled_code(*state);
                }
                free_unused_code(*state);
                sweep_sequences(*state);
            }
        }
    }
}

} // namespace uthunk::lua
