#include "dialects/ue4ss/dialect.hpp"

#include <ue4ss_scripts.hpp>

namespace uthunk::ue4ss {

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
            add_intrinsics(L);
        },
};

} // namespace uthunk::ue4ss
