#include "lua/calls/compiled/hook_root.hpp"

#include "hook/hooks.hpp"
#include "jit/lua/values.hpp"
#include "lua/calls/compiled/engine_ir.hpp"
#include "plan/mode.hpp"

namespace uthunk::lua {
namespace {

using hooks::HookCall;
using hooks::Phase;

void block_call(const plan::Function* function, HookCall* call) {
    hooks::block(*function, *call);
}

} // namespace

const char* mode_obstacle(const State& state, Mode mode) {
    return state.is_debugged       ? debugged_reason
           : mode == Mode::jit     ? nullptr
           : mode == Mode::generic ? "the mode is 'generic'"
                                   : "the mode is 'verify'";
}

const char* mode_obstacle(const State& state, const plan::Function& function) {
    return mode_obstacle(state,
                         plan::default_mode() != Mode::jit ? plan::default_mode() : plan::mode_of(function));
}

HookRoot::HookRoot(State& state, hooks::Listener& listener, jit::LuaCallback& callback, Proxies& proxies,
                   decltype(hooks::Listener::attempt) warm)
    : state_(state), listener_(listener), callback_(callback), proxies_(proxies), warm_(warm),
      candidate_(*state.compiler, *this, static_cast<const LClosure*>(callback.function.payload)) {
    listener.attempt = warm;
    listener.has_attempt = true;
}

const char* HookRoot::obstacle() const {
    const char* reason = mode_obstacle(state_, *listener_.function);
    callback_.for_each_operand(*listener_.function, listener_.phase,
                               [&](const plan::Field& field, plan::Place) {
                                   if (field.type.kind == plan::Kind::fixed_array ||
                                       field.type.kind == plan::Kind::sparse_multicast) {
                                       reason = "it takes a fixed array or a sparse delegate";
                                   }
                               });
    return reason;
}

void HookRoot::set_route(Route route, const void* code) {
    listener_.attempt =
        route == Route::warming ? warm_ : reinterpret_cast<decltype(warm_)>(const_cast<void*>(code));
}

int HookRoot::make_args(lua_State* L) {
    HookRoot& self = *pointer_at<HookRoot>(L, 2);
    pointer_at<ir::Activation>(L, 3)->kept = static_cast<ViewRef*>(
        &self.proxies_.lend(L, self.callback_, self.listener_.function, *pointer_at<HookCall>(L, 1)));
    return 1;
}

ir::Value HookRoot::unmade_args(ir::Translator& t, ir::Ref call) {
    ir::Recipe recipe{.name = "args",
                      .make = guarded<make_args>,
                      .types = ir::Type::userdata,
                      .lasts = ir::Recipe::Lasts::to_the_end,
                      .metatable = static_cast<const Table*>(state_.world.view_metatable),
                      .must_end = true,
                      .detail = &members_of(state_, listener_.function)};
    recipe.find = [&callback = callback_](const ir::NativeSite& site) {
        jit::lend_proxy(site.a, callback, jit::x86::rdx, site.operands[0], site.fail);
        site.a.mov(jit::at(site.frame, offsetof(ir::Activation, kept)), jit::x86::rdx);
        site.a.lea(jit::x86::rcx, jit::at(jit::x86::rdx, -view_payload));
    };
    const auto word = [&](ir::Ref ref) { return t.value_of(ir::Type::integer, ref); };
    return t.add_unmade(t.add_recipe(std::move(recipe)),
                        {word(call), word(t.address(this)), word(t.frame_address(0))});
}

std::vector<ir::Value> HookRoot::translate_arguments(ir::Translator& t, ir::Ref call) {
    EngineIr engine(t);
    const ir::Value args = unmade_args(t, call);
    std::vector arguments{
        engine.object_at(t.load(ir::Width::i64, call, offsetof(HookCall, self), ir::Memory::fixed))};
    if (listener_.phase != Phase::watch) {
        arguments.push_back(args);
    }
    callback_.for_each_operand(
        *listener_.function, listener_.phase, [&](const plan::Field& field, plan::Place place) {
            const ir::Ref address = t.offset_by(
                t.load(ir::Width::i64, call, place.pointer_offset, ir::Memory::until_call), place.offset);
            arguments.push_back(
                plan::is_live(field.type.kind)
                    ? engine.refer_to({field.type, address, args, t.address(&field.type),
                                       t.integer(static_cast<std::int64_t>(jit::key_of(place))),
                                       jit::Root::hook})
                    : engine.copy_soon(field.type, address));
        });
    return arguments;
}

bool HookRoot::translate_results(ir::Translator& t, ir::Ref call, std::span<ir::Value> results) {
    const plan::Function& function = *listener_.function;
    const bool blocks = listener_.phase == Phase::pre && t.typed(results.front()).is(ir::Type::is_true);
    if (!blocks && listener_.phase != Phase::post) {
        return true;
    }
    EngineIr engine(t);
    const ir::Ref result = t.load(ir::Width::i64, call, offsetof(HookCall, result), ir::Memory::until_call);
    EngineIr::Conversion conversion{.writes = {}, .present = result};
    if (function.result && !t.typed(results.back()).is(ir::Type::nil)) {
        // Blocking clears the result, so the fields that a table leaves out depend on that.
        const bool is_whole = !blocks || plan::is_scalar(function.result->type.kind);
        if (!is_whole || !engine.convert(function.result->type, results.back(), 0, conversion)) {
            return false;
        }
    }
    if (blocks) {
        t.call(jit::Symbol(block_call, "skip the body"), {t.address(&function), call});
    }
    engine.write(conversion, result, ir::Memory::host);
    return true;
}

} // namespace uthunk::lua
