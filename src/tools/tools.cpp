#include "tools/tools.hpp"

#include "os/log.hpp"

#include <tool_scripts.hpp>

namespace uthunk::tools {

std::string_view script_of(std::string_view name) {
    for (const auto& [stem, text] : tool_scripts) {
        if (stem == name) {
            return text;
        }
    }
    fail("there is no tool '{}'", name);
}

} // namespace uthunk::tools
