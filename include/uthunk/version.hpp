#pragma once

namespace uthunk {

inline constexpr const char* version = "0.1.0";

} // namespace uthunk
