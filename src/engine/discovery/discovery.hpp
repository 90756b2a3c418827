#pragma once

#include "engine/engine.hpp"
#include "os/memory.hpp"
#include "uthunk/addresses.hpp"

#include <string>
#include <variant>
#include <vector>

namespace uthunk::engine {

struct DiscoveryFailure {
    std::string step;
    std::string reason;
    // The engine may still be starting, so a later attempt can succeed.
    bool may_be_early = false;

    [[nodiscard]] std::string message() const;
};

// Finds what `known` leaves out, and checks what it gives. Only reads, and is safe on any thread at any time.
std::variant<Binding, DiscoveryFailure>
discover(const Addresses& known = {}, std::vector<os::Segment> module = os::main_module_segments());

} // namespace uthunk::engine
