#include "lua/ue/ue_state.hpp"

#include "builder/functions.hpp"
#include "ffi_ir/ffi_host.hpp"
#include "lua/calls/compiled/engine_host.hpp"
#include "lua/calls/container_methods.hpp"
#include "lua/calls/functions.hpp"
#include "lua/calls/indexing.hpp"
#include "lua/calls/listeners.hpp"
#include "lua/calls/member_resolution.hpp"
#include "lua/calls/table_library.hpp"
#include "lua/calls/thunk_helpers.hpp"
#include "lua/ue/object_methods.hpp"
#include "lua/ue/ue.hpp"
#include "lua/values/children.hpp"
#include "lua/values/geometry.hpp"
#include "lua/values/owned.hpp"
#include "lua/values/sequences.hpp"
#include "lua/values/tables.hpp"

namespace uthunk::lua {
namespace {

std::vector<State*>& all_states() {
    static auto& states = *new std::vector<State*>;
    return states;
}

void outdate_in_all_states(engine::Function published) {
    for (State* state : all_states()) {
        outdate_members(*state, published.name());
    }
}

void open_parts(lua_State* L) {
    State& state = State::of(L);
    open_ffi_bridge(L);
    open_functions(state);
    open_listeners(state);
    open_tables(state);
    open_sequences(state);
    open_indexing(L, object_methods());
    open_geometry(L);
    open_owned(L);
    open_children(L);
    open_containers(L);
    open_table_library(L);
    open_compiler(L);
    ffi::add_ffi_host(L, *state.compiler);
    luaL_requiref(L, "ue", guarded<open_ue>, 1);
}

} // namespace

UeState::UeState(std::string mod_name, Printer printer, const Rules& dialect)
    : State(std::move(mod_name), printer, dialect) {
    world.helpers = &thunk_helpers();
    world.has_loose_values = rules.has_loose_values;
    try {
        run_protected(open_parts);
    } catch (const Error& error) {
        fail("could not make a Lua state for {}: {}", name, error.what());
    }
    builder::set_publish_listener(outdate_in_all_states);
    all_states().push_back(this);
}

UeState::~UeState() {
    closing = true;
    std::erase(all_states(), this);
    close_listeners(*this);
}

const std::vector<State*>& open_states() {
    return all_states();
}

} // namespace uthunk::lua
