#pragma once

// An engine that is built from source often has no version in its branch's name, and many versions have the
// same shape. Sets of versions have a bit for each of stock_layouts().

#include "engine/engine.hpp"

#include <string>

namespace uthunk::engine::ue4 {

// What was measured besides the layout.
struct ValueSizes {
    int vector = 0;
    int text = 0; // 0 if unknown
};

std::uint32_t bit_of(const Layout& stock);

// By what no studio is known to change.
std::uint32_t possible_versions(const Layout& measured, const ValueSizes& sizes);
// The one among them that has most in common with it.
const Layout& nearest_version(std::uint32_t versions, const Layout& measured, const ValueSizes& sizes);

// Such as "5.0 to 5.8".
std::string name_versions(std::uint32_t versions);

// Calls KismetSystemLibrary.GetEngineVersion, and gives the layout what that version has, if it is one of the
// possible ones. Throws if another was given. On the game thread, once frames are known to work.
void ask_for_version(Engine& engine);

} // namespace uthunk::engine::ue4
