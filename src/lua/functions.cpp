#include "lua/functions.hpp"

#include "engine/frame.hpp"
#include "jit/thunks.hpp"
#include "lua/interpreter.hpp"
#include "lua/tables.hpp"
#include "plan/describe.hpp"
#include "plan/mode.hpp"

#include <algorithm>
#include <unordered_map>

namespace uthunk::lua {
namespace {

// The closure's upvalues. The first is nil once the function is unloaded.
constexpr int binding_upvalue = 1;
constexpr int path_upvalue = 2;

struct Binding {
    std::shared_ptr<const plan::Function> function;
    jit::CallRecord record{};
    jit::Code thunk;
    const void* closure = nullptr;
    int anchor = LUA_NOREF;
};

} // namespace

struct Functions {
    std::unordered_map<std::int32_t, Binding> by_serial;
};

namespace {

Binding& running_binding(lua_State* L) {
    auto* binding = static_cast<Binding*>(lua_touserdata(L, lua_upvalueindex(binding_upvalue)));
    if (binding == nullptr || !engine::exists(binding->function->handle)) {
        fail("function {} is no longer loaded", text_at(L, lua_upvalueindex(path_upvalue)));
    }
    return *binding;
}

// Why the function gets no thunk, or null.
const char* need_for_interpreter(const plan::Function& function) {
    if (!function.refusal.empty()) {
        return function.refusal.c_str();
    }
    if (plan::mode_of(function) == Mode::generic) {
        return "the mode is 'generic'";
    }
    return jit::lua_layout::holds() ? jit::thunk_obstacle(function) : "Lua's internals are not as expected";
}

// Returns whether the function is to run on its thunk.
bool compile(lua_State* L, Binding& binding) {
    const plan::Function& function = *binding.function;
    if (need_for_interpreter(function) != nullptr) {
        return false;
    }
    const auto has_codecs = [&](const plan::Field& field) { return compile_codecs(L, field.type); };
    if (!binding.thunk && std::ranges::all_of(function.params, has_codecs) &&
        (!function.result || has_codecs(*function.result)) && !binding.thunk) {
        engine::FrameStorage frame({.function = function.handle.object});
        std::memcpy(binding.record.frame, frame.address(), sizeof binding.record.frame);
        binding.thunk = jit::Code(jit::assemble_call(State::of(L).world, function, binding.record, false));
    }
    return bool(binding.thunk);
}

lua_CFunction choose_back_end(lua_State* L) {
    Binding& binding = running_binding(L);
    const lua_CFunction code =
        compile(L, binding) ? binding.thunk.entry<lua_CFunction>() : guarded<interpret_closure>;
    if (jit::lua_layout::holds()) {
        jit::lua_layout::set_closure_function(binding.closure, code);
    }
    return code;
}

int first_call(lua_State* L) {
    return guarded<choose_back_end>(L)(L);
}

void unbind(const Binding& binding) {
    if (binding.closure != nullptr && jit::lua_layout::holds()) {
        jit::lua_layout::set_closure_function(binding.closure, first_call);
    }
}

Binding& binding_of(lua_State* L, engine::Function function) {
    std::shared_ptr<const plan::Function> plan = plan::function_of(function);
    Binding& binding = State::of(L).functions->by_serial[plan->handle.serial];
    binding.function = std::move(plan);
    return binding;
}

plan::Path path_of(const Binding& binding) {
    if (!binding.function->refusal.empty()) {
        return plan::Path::refused;
    }
    return binding.thunk && need_for_interpreter(*binding.function) == nullptr ? plan::Path::jit
                                                                               : plan::Path::generic;
}

} // namespace

void open_functions(State& state) {
    state.functions = std::make_shared<Functions>();
}

void push_function(lua_State* L, engine::Function function) {
    Binding& binding = binding_of(L, function);
    if (binding.closure == nullptr) {
        lua_pushlightuserdata(L, &binding);
        push_text(L, binding.function->path);
        lua_pushcclosure(L, first_call, 2);
        // Allocating can run a finalizer, which may have asked for the same function.
        if (binding.closure == nullptr) {
            binding.anchor = anchor_top(L);
            binding.closure = lua_topointer(L, -1);
        }
        lua_pop(L, 1);
    }
    push_anchored(L, binding.anchor);
}

void rebind_functions(State& state) {
    for (const auto& [serial, binding] : state.functions->by_serial) {
        unbind(binding);
    }
}

void sweep_functions(State& state) {
    lua_State* L = state.main_thread();
    std::erase_if(state.functions->by_serial, [&](const auto& entry) {
        const Binding& binding = entry.second;
        if (engine::exists(binding.function->handle)) {
            return false;
        }
        if (binding.closure != nullptr) {
            unbind(binding);
            push_anchored(L, binding.anchor);
            lua_pushnil(L);
            lua_setupvalue(L, -2, binding_upvalue);
            lua_pop(L, 1);
            release_anchor(L, binding.anchor);
        }
        return true;
    });
}

int interpret_closure(lua_State* L) {
    Binding& binding = running_binding(L);
    return interpret_call(L, *binding.function, binding.record.calls);
}

plan::Explanation explain_call(lua_State* L, engine::Function function) {
    Binding& binding = binding_of(L, function);
    if (!compile(L, binding)) {
        const char* need = need_for_interpreter(*binding.function);
        return {path_of(binding), need != nullptr ? need : "the system gives no executable memory", ""};
    }
    return {path_of(binding), "every step is compiled",
            jit::listing(jit::assemble_call(State::of(L).world, *binding.function, binding.record, true))};
}

std::vector<CallStats> call_stats(const State& state) {
    std::vector<CallStats> stats;
    for (const auto& [serial, binding] : state.functions->by_serial) {
        if (binding.record.calls + binding.record.guard_exits != 0 &&
            engine::exists(binding.function->handle)) {
            stats.push_back(
                {binding.function->path, path_of(binding), binding.record.calls, binding.record.guard_exits});
        }
    }
    return stats;
}

} // namespace uthunk::lua
