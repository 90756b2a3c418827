#include "engine/ue3/bytecode.hpp"
#include "plan/routes.hpp"

#include <algorithm>

namespace uthunk::plan {
namespace {

namespace ue3 = engine::ue3;

bool has_flag(const Param& param, std::uint64_t flag) {
    return (engine::Property(param.type.property).stored_flags() & flag) != 0;
}

// A native reads and writes a bool as 32 bits, and may give any of them for true.
void widen_if_bool(const Function& plan, Field& field) {
    const auto shares_word = [&](const Field& other) {
        return &other != &field && other.offset == field.offset;
    };
    Type& type = field.type;
    type.whole_word = type.kind == Kind::boolean && type.byte_offset == 0 && type.mask == 1 &&
                      std::ranges::none_of(plan.params, shares_word) &&
                      std::ranges::none_of(plan.locals, shares_word);
}

void plan_script_function(engine::Function function, Function& plan, std::optional<std::size_t> defaults) {
    // Some games' script functions have one, which a call has to hide from ProcessEvent.
    plan.native_index =
        engine::load<std::uint16_t>(function.address(), engine::layout().function.native_index);
    plan.route_reason = plan.native_index == 0
                            ? "it is a script function"
                            : "it is a script function that has an index, which the call hides";
    plan.hook_point = HookPoint::script;
    if (defaults) {
        plan.script = plan.bytecode + *defaults;
    } else {
        plan.hook_refusal = "its script is empty, or does not start with its default values";
    }
}

void plan_native(engine::Function function, Function& plan, std::span<const std::byte> statements) {
    plan.argument_code = ue3::argument_code(function);
    // With the engine's own, a hook also knows the frames that ProcessEvent makes.
    const bool is_in_bytecode = std::ranges::equal(plan.argument_code, statements);
    plan.script = is_in_bytecode ? statements.data() : plan.argument_code.data();

    // ProcessEvent ignores a function that has an index.
    const auto index =
        engine::load<std::uint16_t>(function.address(), engine::layout().function.native_index);
    plan.native_index = index >= ue3::first_native_index && index < ue3::native_count ? index : 0;
    const bool is_replicated = (plan.flags & engine::function_flag::net) != 0 && index == 0;
    plan.route = is_replicated ? Route::process_event : Route::exec;
    plan.route_reason = is_replicated ? "where it runs depends on the network"
                        : index != 0  ? "ProcessEvent ignores a native that has an index"
                                      : "ProcessEvent would do nothing more";

    if ((plan.flags & ue3::function_flag::iterator) != 0) {
        plan.refusal = "it is an iterator, which runs the body of its caller's loop";
    } else if ((plan.flags & ue3::function_flag::latent) != 0) {
        plan.refusal = "it is latent, so only a state's code can call it";
    } else if (plan.owner.is_interface) {
        plan.refusal =
            "it is an interface's, and script calls the object's own function of that name instead";
    } else if (std::ranges::any_of(plan.params, [](const Param& it) {
                   return has_flag(it, ue3::property_flag::skip_param);
               })) {
        plan.hook_refusal =
            "it is a short-circuit operator, whose second argument a hook would have to evaluate";
    } else if (engine::current().recent_address == nullptr &&
               std::ranges::any_of(plan.params, &Param::is_output)) {
        plan.hook_refusal =
            "it has an out parameter, and nothing shows how this game passes those to natives";
    }
}

} // namespace

void plan_ue3_routes(engine::Function function, Function& plan) {
    for (Param& param : plan.params) {
        param.optional = has_flag(param, ue3::property_flag::optional_param);
        widen_if_bool(plan, param);
    }
    if (plan.result) {
        widen_if_bool(plan, *plan.result);
        const Type& type = plan.result->type;
        plan.hidden_result_size = type.plain && !is_number_or_bool(type.kind) ? type.size : 0;
    }

    const std::span script(plan.bytecode, static_cast<std::size_t>(function.script().count));
    const auto defaults = ue3::size_of_defaults(function, script);
    plan.native ? plan_native(function, plan, script.subspan(defaults.value_or(0)))
                : plan_script_function(function, plan, defaults);
}

} // namespace uthunk::plan
