#pragma once

// Script calls script without reading the exec pointer, so a script function is hooked through its bytecode.

#include "engine/reflection.hpp"

namespace uthunk::engine::ue3 {

// Replaces a function's script with its default values and one statement that enters `target`. The engine has
// then bound the arguments, and made its checks for the network and for singular functions.
//
// `target` gets the function's own frame, made ready for run_body(). Jumps count from the script of a frame's
// function, so that frame names a copy of the function that still has the real script. The trampoline owns
// the copy, and must last as long as the function. Game thread only.
class Trampoline {
public:
    explicit Trampoline(Function function) : function_(function.handle()) {}
    Trampoline(const Trampoline&) = delete;
    Trampoline& operator=(const Trampoline&) = delete;
    ~Trampoline();

    // Calls that have begun go on in the real script. Throws, and changes nothing, if it cannot be done.
    void install(Exec target);
    // False once another tool has replaced the script in turn.
    [[nodiscard]] bool is_in_place() const;
    void remove();

    // What the function's script was before any trampoline.
    static TArray real_script(Function function);

private:
    static void enter(void* context, void* frame, void* result);
    static std::uint16_t native_index();

    [[nodiscard]] Function function() const { return Function(Object(function_.object)); }

    Handle function_;
    Exec target_ = nullptr;
    std::vector<std::byte> copy_;
    const std::byte* body_ = nullptr;
    TArray real_;
    TArray replacement_; // empty unless installed
    bool was_defined_ = false;
};

// Runs the statements from the frame's code on, and then what they return.
void run_body(void* context, void* frame, void* result);

} // namespace uthunk::engine::ue3
