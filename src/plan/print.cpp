#include "plan/print.hpp"

#include "engine/flags.hpp"

#include <fmt/core.h>

#include <array>

namespace uthunk::plan {
namespace {

std::string row(const Field& field, const char* direction) {
    return fmt::format("  +{:<4} {:>4} bytes  {:<7} {} {}{}\n", field.offset, field.type.size, direction,
                       field.type.name, field.name, field.type.plain ? "" : " (owns memory)");
}

} // namespace

std::string signature(const Function& function) {
    const auto has = [&](std::uint32_t flag) { return (function.flags & flag) != 0; };
    std::string params;
    for (const Param& param : function.params) {
        params += fmt::format("{}{}{}{} {}", params.empty() ? "" : ", ", param.is_output() ? "out " : "",
                              param.optional ? "optional " : "", param.type.name, param.name);
    }
    return fmt::format("{}{}{} {} {}({})", has(engine::function_flag::is_static) ? "static " : "",
                       function.native ? "native " : "",
                       has(engine::function_flag::event) ? "event" : "function",
                       function.result ? function.result->type.name : "void", function.path, params);
}

std::string to_string(const Function& function) {
    std::string text =
        fmt::format("{}\nroute: {} ({})\nblock: {} bytes\n", signature(function),
                    function.route == Route::exec ? "exec function, entered directly" : "ProcessEvent",
                    function.route_reason, function.params_size);
    for (const Param& param : function.params) {
        text += row(param, direction_name(param.direction));
    }
    if (function.result) {
        text += row(*function.result, "result");
    }
    return text;
}

const char* direction_name(Direction direction) {
    constexpr std::array names{"in", "const&", "out", "in-out"};
    return names[static_cast<std::size_t>(direction)];
}

const char* path_name(Path path) {
    constexpr std::array names{"jit", "mixed", "generic", "refused"};
    return names[static_cast<std::size_t>(path)];
}

} // namespace uthunk::plan
