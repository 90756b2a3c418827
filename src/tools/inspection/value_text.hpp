#pragma once

// An engine value as a short line, which stays true when the value and what it points to are gone.

#include "plan/types.hpp"

#include <string>

namespace uthunk::inspection {

// Appends it, and cuts it short with "..." once `out` has about `most` bytes.
void append_value(std::string& out, const plan::Type& type, const std::byte* value, std::size_t most);

// As a literal of Lua's, with every control character escaped.
std::string quote_text(std::string_view text);

} // namespace uthunk::inspection
