#include "jit/compiler/policy.hpp"

#include "base/log.hpp"

namespace uthunk::jit::compiler {
namespace {

Policy chosen_policy = Policy::hot;

} // namespace

Policy policy() {
    return chosen_policy;
}

void set_policy(Policy wanted) {
    chosen_policy = wanted;
}

Policy parse_policy(std::string_view name) {
    if (name != "hot" && name != "eager" && name != "off") {
        fail("unknown way to compile '{}' (use 'hot', 'eager' or 'off')", name);
    }
    return name == "hot" ? Policy::hot : name == "eager" ? Policy::eager : Policy::off;
}

} // namespace uthunk::jit::compiler
