#pragma once

// The engine calls a script's function.

#include "angelscript/compiler/methods.hpp"
#include "builder/default_arguments.hpp"
#include "builder/functions.hpp"

#include <atomic>

namespace uthunk::angelscript {

// It stays with its UFunction, and each compilation points it at the new code.
class ScriptBody final : public builder::Body {
public:
    ScriptBody(std::string mod, const Signature& signature);

    // Null has the function do what it would without a body. Call builder::apply_modes() afterwards.
    void point_at(const Method* method);
    void set_function(engine::Function function);
    [[nodiscard]] engine::Function function() const;

    // They may outlast the body, and then store nothing.
    [[nodiscard]] builder::DefaultArguments default_arguments() const;

    void run(const builder::Call& call) override;
    void released() override { point_at(nullptr); }

private:
    // For a caller in Lua.
    void store_default(std::size_t index, std::byte* value) const;
    static std::byte* begin(void* body, void* self) noexcept;
    static void finish(void* body, std::byte* stack, std::byte* result) noexcept;
    // Runs the call that has begun, and returns whether it has succeeded.
    bool execute(std::byte* result) noexcept;
    void report(std::string_view message) noexcept;

    jit::StackBody stack_;
    std::shared_ptr<const plan::Function> function_;
    bool result_owns_memory_ = false;
    std::atomic<const Method*> method_ = nullptr;
    std::uint64_t failures_ = 0;
    std::atomic<bool> warned_ = false;
    std::shared_ptr<const ScriptBody> while_alive_{this, [](const ScriptBody*) {}};
};

} // namespace uthunk::angelscript
