#include "plan/entry_points.hpp"
#include "plan/routes.hpp"
#include "plan/target_params.hpp"
#include "plan/wildcards.hpp"

namespace uthunk::plan {
namespace {

namespace function_flag = engine::function_flag;

// What ProcessEvent would do for the function besides entering it, or null.
const char* need_for_process_event(const Function& plan) {
    if (!plan.native || plan.script != nullptr || !plan.locals.empty()) {
        return "it is a script function";
    }
    if ((plan.flags & (function_flag::net | function_flag::authority_only | function_flag::cosmetic)) != 0) {
        return "where it runs depends on the network";
    }
    if (plan.owner.is_interface) {
        return "it runs on the object's interface";
    }
    return (plan.flags & function_flag::event) != 0 ? "it is an event" : nullptr;
}

const char* refusal_of(engine::Function function, const Function& plan) {
    if (!function.outer().is(engine::Cast::class_object) || (plan.flags & function_flag::delegate) != 0) {
        return "it is a delegate's signature, not a function";
    }
    if (is_wildcard(function, plan)) {
        return "it takes wildcard parameters, so its reflected signature is not its real one";
    }
    if (plan.is_event_graph) {
        return "it is an event graph, which jumps wherever its argument says; use the event that enters it";
    }
    return "";
}

} // namespace

void plan_ue4_routes(engine::Function function, Function& plan) {
    plan.script = plan.bytecode;
    plan.is_event_graph = (plan.flags & function_flag::ubergraph) != 0 ||
                          (!plan.native && function.name().starts_with(event_graph_prefix));
    plan.target_params = find_target_params(plan);
    const char* need = need_for_process_event(plan);
    plan.route = need != nullptr ? Route::process_event : Route::exec;
    plan.route_reason = need != nullptr ? need : "ProcessEvent would do nothing more";
    plan.refusal = refusal_of(function, plan);
}

} // namespace uthunk::plan
