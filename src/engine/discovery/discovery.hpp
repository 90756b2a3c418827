#pragma once

#include "engine/discovery/findings.hpp"
#include "engine/engine.hpp"

#include <variant>

namespace uthunk::engine {

// Finds what `given` leaves out, and checks what it gives. Only reads, and is safe on any thread at any time.
// `report` gets what was found and how, also on failure.
std::variant<Binding, DiscoveryFailure> discover(const Overrides& given = {},
                                                 std::vector<os::Module> modules = discovery::game_modules(),
                                                 Report* report = nullptr);

// Whether the program holds text that every Unreal program does. It needs no running engine.
bool mentions_engine();

} // namespace uthunk::engine
