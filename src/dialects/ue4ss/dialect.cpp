#include "dialects/ue4ss/dialect.hpp"

#include <ue4ss_on_demand_scripts.hpp>
#include <ue4ss_scripts.hpp>

namespace uthunk::ue4ss {
namespace {

// on_demand_script(a module's name) returns its text.
int on_demand_script(lua_State* L) {
    for (const auto& [name, text] : ue4ss_on_demand_scripts) {
        if (name == lua::check_text(L, 1)) {
            lua::push_text(L, text);
            return 1;
        }
    }
    return 0;
}

} // namespace

const mods::Dialect dialect{
    .name = "ue4ss",
    .rules = {.has_loose_values = true,
              .reuses_args = true,
              .reads_soft_paths = true,
              .has_vector_maths = false,
              .delegate_targets = plan::TargetMatch::harmless},
    .scripts = ue4ss_scripts,
    .prelude = "dialects.ue4ss.prelude",
    .add_functions =
        [](lua_State* L) {
            add_wrapper_functions(L);
            add_memory_functions(L);
            add_custom_member_functions(L);
            add_dump_functions(L);
            add_intrinsics(L);
            lua::set_functions(L, {{"on_demand_script", lua::guarded<on_demand_script>}});
        },
};

} // namespace uthunk::ue4ss
