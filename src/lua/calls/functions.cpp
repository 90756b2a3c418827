#include "lua/calls/functions.hpp"

#include "builder/default_arguments.hpp"
#include "engine/frame.hpp"
#include "hook/hooks.hpp"
#include "jit/lua/thunks.hpp"
#include "lua/calls/generic_call.hpp"
#include "lua/calls/spare_strings.hpp"
#include "lua/calls/verify.hpp"
#include "lua/values/tables.hpp"
#include "plan/describe.hpp"
#include "plan/mode.hpp"

#include <ranges>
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
    jit::Code verified_thunk;
    const void* closure = nullptr;
    int anchor = LUA_NOREF;
};

} // namespace

struct Functions {
    std::unordered_map<std::int32_t, Binding> by_serial;
    std::unordered_map<const void*, Binding*> by_closure;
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
const char* need_for_generic_path(const State& state, const plan::Function& function) {
    if (!function.refusal.empty()) {
        return function.refusal.c_str();
    }
    if (builder::default_arguments(function) != nullptr) {
        return "it has default arguments";
    }
    if (state.is_debugged) {
        return debugged_reason;
    }
    if (plan::mode_of(function) == Mode::generic) {
        return "the mode is 'generic'";
    }
    return jit::lua_layout::holds() ? jit::thunk_obstacle(function) : "Lua's internals are not as expected";
}

// The first parameter or result that a thunk leaves to the generic path, or null.
const plan::Field* generic_field(const plan::Function& function) {
    const plan::Field* first = nullptr;
    plan::for_each_param(function, [&](const plan::Field& field) {
        first = first != nullptr || jit::is_compiled(field.type) ? first : &field;
    });
    return first;
}

// Returns whether the function is to run on a thunk.
bool compile(lua_State* L, Binding& binding) {
    const plan::Function& function = *binding.function;
    bool possible = need_for_generic_path(State::of(L), function) == nullptr;
    plan::for_each_param(function, [&](const plan::Field& field) {
        possible = possible && (!jit::is_compiled(field.type) || compile_codecs(L, field.type));
    });
    const bool verifies = plan::mode_of(function) == Mode::verify;
    jit::Code& code = verifies ? binding.verified_thunk : binding.thunk;
    if (possible && !code) {
        if (!verifies) {
            engine::FrameStorage frame({.function = function.handle.object});
            std::memcpy(binding.record.frame, frame.address(), sizeof binding.record.frame);
        }
        code = jit::Code(jit::assemble_call(State::of(L).world, function, binding.record,
                                            verifies ? jit::Purpose::verify : jit::Purpose::run));
    }
    return possible && code;
}

int verify_closure(lua_State* L) {
    Binding& binding = running_binding(L);
    return verify_call(L, *binding.function, binding.verified_thunk.entry<jit::VerifiedCall>(),
                       binding.record.calls);
}

lua_CFunction choose_back_end(lua_State* L) {
    Binding& binding = running_binding(L);
    lua_CFunction code = guarded<run_closure_generically>;
    if (compile(L, binding)) {
        code = plan::mode_of(*binding.function) == Mode::verify ? guarded<verify_closure>
                                                                : binding.thunk.entry<lua_CFunction>();
    }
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
    hooks::cover_new_functions(function); // a static one may be called before its class has any instance
    std::shared_ptr<const plan::Function> plan = plan::function_of(function);
    Binding& binding = State::of(L).functions->by_serial[plan->handle.serial];
    if (!binding.function) {
        binding.function = std::move(plan);
    }
    return binding;
}

plan::Path path_of(const State& state, const Binding& binding) {
    if (!binding.function->refusal.empty()) {
        return plan::Path::refused;
    }
    if (!(binding.thunk || binding.verified_thunk) ||
        need_for_generic_path(state, *binding.function) != nullptr) {
        return plan::Path::generic;
    }
    return generic_field(*binding.function) != nullptr ? plan::Path::mixed : plan::Path::jit;
}

} // namespace

void open_functions(State& state) {
    stock_spare_strings();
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
            State::of(L).functions->by_closure.emplace(binding.closure, &binding);
        }
        lua_pop(L, 1);
    }
    push_anchored(L, binding.anchor);
}

engine::Function function_behind(lua_State* L, int index) {
    const auto& bindings = State::of(L).functions->by_closure;
    const auto found =
        lua_iscfunction(L, index) != 0 ? bindings.find(lua_topointer(L, index)) : bindings.end();
    const bool is_loaded = found != bindings.end() && engine::exists(found->second->function->handle);
    return is_loaded ? plan::reflection_of(*found->second->function) : engine::Function();
}

FunctionOnThunk function_on_thunk(const State& state, const void* closure) {
    const auto found = state.functions->by_closure.find(closure);
    Binding* binding = found != state.functions->by_closure.end() ? found->second : nullptr;
    return binding != nullptr && binding->thunk && engine::exists(binding->function->handle) &&
                   plan::mode_of(*binding->function) == Mode::jit
               ? FunctionOnThunk{binding->function.get(), &binding->record}
               : FunctionOnThunk{};
}

void rebind_functions(State& state) {
    for (const auto& [serial, binding] : state.functions->by_serial) {
        unbind(binding);
    }
}

bool sweep_functions(State& state) {
    lua_State* L = state.main_thread();
    return 0 != std::erase_if(state.functions->by_serial, [&](const auto& entry) {
               const Binding& binding = entry.second;
               if (engine::exists(binding.function->handle)) {
                   return false;
               }
               if (binding.closure != nullptr) {
                   state.functions->by_closure.erase(binding.closure);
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

int run_closure_generically(lua_State* L) {
    Binding& binding = running_binding(L);
    return call_generically(L, *binding.function, binding.record.calls);
}

plan::Explanation explain_call(lua_State* L, engine::Function function) {
    Binding& binding = binding_of(L, function);
    if (!compile(L, binding)) {
        const char* need = need_for_generic_path(State::of(L), *binding.function);
        return {path_of(State::of(L), binding),
                need != nullptr ? need : "the system gives no executable memory", ""};
    }
    const plan::Field* odd = generic_field(*binding.function);
    return {path_of(State::of(L), binding),
            odd == nullptr ? "every step is compiled"
                           : fmt::format("the generic path converts its {}", odd->type.property_class),
            jit::listing(jit::assemble_call(State::of(L).world, *binding.function, binding.record,
                                            jit::Purpose::list))};
}

std::vector<CallStats> call_stats(const State& state, engine::Function only) {
    const auto& bindings = state.functions->by_serial;
    const auto [begin, end] =
        only ? bindings.equal_range(only.handle().serial) : std::pair{bindings.begin(), bindings.end()};
    std::vector<CallStats> stats;
    for (const auto& [serial, binding] : std::ranges::subrange(begin, end)) {
        const jit::CallRecord& record = binding.record;
        if (record.calls + record.guard_exits != 0 && engine::exists(binding.function->handle)) {
            stats.push_back(
                {binding.function->path, path_of(state, binding), record.calls, record.guard_exits});
        }
    }
    return stats;
}

} // namespace uthunk::lua
