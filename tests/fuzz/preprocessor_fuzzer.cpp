// Any text is either refused with its file and line, or lowered with as many lines as it had.

#include "../angelscript/mock_types.hpp"
#include "uthunk/error.hpp"

#include <algorithm>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace uthunk::angelscript;
    const std::string text = std::string(reinterpret_cast<const char*>(data), size) + "\n";
    MockTypes engine;
    try {
        const Module module = preprocess({{"a.as", text}}, engine);
        to_string(module, module.sections[0]);
        const auto generated = std::ranges::count(module.types, Category::object, &Type::category);
        if (text.find('\r') == std::string::npos &&
            std::ranges::count(module.sections[0].code, '\n') != std::ranges::count(text, '\n') + generated) {
            std::abort();
        }
    } catch (const uthunk::Error& error) {
        const std::string_view message = error.what();
        if (!message.starts_with("a.as:") || message.starts_with("a.as:0")) {
            std::abort();
        }
    }
    return 0;
}
