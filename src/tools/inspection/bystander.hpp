#pragma once

// A tool's hook on many functions at once, which sees calls and changes nothing. Game thread only.

#include "hook/hooks.hpp"

namespace uthunk::inspection {

using Onlooker = std::function<void(const plan::Function&, hooks::HookCall&)>;

struct Viewpoint {
    hooks::Phase phase = hooks::Phase::watch;
    hooks::Filter filter = {};
    bool reads_parameters = false;
    std::function<bool(engine::Function)> chooses = [](engine::Function) { return true; };
};

class Bystander {
public:
    // Covers the functions that are loaded later too. Throws if the game has no hooks.
    Bystander(const Viewpoint& viewpoint, Onlooker onlooker);
    Bystander(const Bystander&) = delete;
    Bystander& operator=(const Bystander&) = delete;
    ~Bystander();

    [[nodiscard]] std::size_t function_count() const;

private:
    hooks::Id id_;
};

} // namespace uthunk::inspection
