#pragma once

#include "plan/types.hpp"

#include <memory>

namespace uthunk::hooks {

// Leads one function's calls to a gate. Game thread only, and only while the function exists.
class Patch {
public:
    Patch() = default;
    Patch(const Patch&) = delete;
    Patch& operator=(const Patch&) = delete;
    virtual ~Patch() = default;

    // What the gate is to call for the function's body. Ask before applying.
    [[nodiscard]] virtual engine::Exec body() const = 0;
    // The exec pointer that it has replaced, or null. Ask after applying.
    [[nodiscard]] virtual engine::Exec replaced() const { return nullptr; }
    // Throws, and changes nothing, if it cannot be done.
    virtual void apply(engine::Exec gate) = 0;
    // Applies it again if the engine has undone it.
    virtual void renew() {}
    // False once another tool has patched the function in turn, and counts on the gate.
    [[nodiscard]] virtual bool is_outermost() const = 0;
    // Restores the function exactly.
    virtual void remove() = 0;
};

std::unique_ptr<Patch> make_patch(const plan::Function& function);

} // namespace uthunk::hooks
