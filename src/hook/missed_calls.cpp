#include "hook/missed_calls.hpp"

#include "base/log.hpp"
#include "engine/engine.hpp"
#include "uthunk/flags.hpp"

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

void keep_quiet_about_missed_calls() {
    is_quiet = true;
}

} // namespace uthunk::hooks
