#pragma once

// Which objects a dump is about.

#include "engine/reflection.hpp"

namespace uthunk::dump {

// A class, struct, enum or function. The formats have no place for UE3's states.
bool is_type(engine::Object object);

// Those that are loaded, without what uthunk makes for its own use: that is not the game's, and would be in
// its way where the dump is loaded.
std::vector<engine::Object> game_types();

} // namespace uthunk::dump
