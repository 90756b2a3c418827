#pragma once

// Only ASCII letters have a case here, as in the engine's names, whatever the locale.

#include <algorithm>
#include <string>
#include <string_view>

namespace uthunk::base {

constexpr char lower_letter(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

inline std::string lower_case(std::string_view text) {
    std::string lowered(text);
    std::ranges::transform(lowered, lowered.begin(), lower_letter);
    return lowered;
}

// For comparing the paths of objects, in which '.' and ':' are the same separator.
inline std::string folded_path(std::string_view text) {
    std::string lowered = lower_case(text);
    std::ranges::replace(lowered, ':', '.');
    return lowered;
}

inline bool equal_ignoring_case(std::string_view left, std::string_view right) {
    return std::ranges::equal(left, right, {}, lower_letter, lower_letter);
}

} // namespace uthunk::base
