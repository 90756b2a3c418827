#include "hook/missed_calls.hpp"

#include "base/log.hpp"
#include "engine/engine.hpp"
#include "engine/lookup.hpp"
#include "uthunk/flags.hpp"

#include <algorithm>
#include <set>

namespace uthunk::hooks {
namespace {

bool is_quiet = false;

// From 5.5 the C++ that raises a BlueprintNativeEvent leaves out ProcessEvent unless a Blueprint overrides
// it.
bool is_raised_directly(const plan::Function& function) {
    constexpr std::uint32_t native_event = FUNC_Native | FUNC_Event | FUNC_BlueprintEvent;
    return std::pair{engine::layout().major, engine::layout().minor} >= std::pair{5, 5} &&
           (function.flags & (native_event | FUNC_Net)) == native_event;
}

} // namespace

void warn_of_missed_calls(const plan::Function& function) {
    static auto& told = *new std::set<std::string>;
    if (!is_quiet && is_raised_directly(function) && told.insert(function.path).second) {
        base::log(base::Level::warning,
                  fmt::format(
                      "a hook on {} sees calls from Blueprints and mods only: from 5.5 the game's C++ runs a "
                      "BlueprintNativeEvent directly unless a Blueprint overrides it",
                      function.path));
    }
}

void warn_if_function_is_missing(const std::string& owner, const std::string& path, engine::Class type) {
    static auto& told = *new std::set<std::pair<std::string, std::string>>;
    const std::string_view name = engine::function_name_in(path, type);
    if (!name.empty() &&
        std::ranges::none_of(type.own_functions(),
                             [&](engine::Function it) { return engine::is_known_as(it, path); }) &&
        told.emplace(owner, path).second) {
        base::log(base::Level::warning,
                  fmt::format(
                      "in {}: the hook on '{}' is waiting, but {} is loaded and declares no such function{}",
                      owner, path, type.path(), engine::suggest_function_path(type, name)));
    }
}

void keep_quiet_about_missed_calls() {
    is_quiet = true;
}

} // namespace uthunk::hooks
