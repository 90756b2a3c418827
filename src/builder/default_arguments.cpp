#include "builder/default_arguments.hpp"

#include <unordered_map>

namespace uthunk::builder {
namespace {

// By the function's serial number. New functions are never freed.
std::unordered_map<std::int32_t, DefaultArguments>& all_default_arguments() {
    static auto& instance = *new std::unordered_map<std::int32_t, DefaultArguments>;
    return instance;
}

} // namespace

void set_default_arguments(const plan::Function& function, DefaultArguments defaults) {
    all_default_arguments()[function.handle.serial] = std::move(defaults);
}

const DefaultArguments* default_arguments(const plan::Function& function) {
    const auto found = all_default_arguments().find(function.handle.serial);
    return found != all_default_arguments().end() ? &found->second : nullptr;
}

} // namespace uthunk::builder
