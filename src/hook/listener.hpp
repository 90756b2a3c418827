#pragma once

// What runs when a hooked function is called. Thunks are made from these records, and hold their addresses.

#include "hook/call.hpp"

#include <string_view>

namespace uthunk::jit {
struct InlineBody;
} // namespace uthunk::jit

namespace uthunk::base {
struct ProfileRow;
} // namespace uthunk::base

namespace uthunk::hooks {

struct Subscription;

enum class Phase : std::uint8_t { watch, pre, post };

struct Filter {
    engine::Handle object; // unset for any
    plan::ClassTest type;  // unset for any
    std::uint32_t every = 1;

    [[nodiscard]] bool passes_all() const {
        return object.object == nullptr && type.depth == 0 && every == 1;
    }
};

// What changes while a listener runs. The listeners of one hook, on a function and its overrides, share it.
struct ListenerProgress {
    std::uint64_t calls = 0;
    std::uint64_t guard_exits = 0; // an inline body has left the call to `run`
    std::uint32_t countdown = 1;   // to the next call that `every` lets through
    bool removed = false;
};

// One hook on one function. Destroyed once it is removed and no call that could run it is on the stack.
struct Listener {
    Listener() = default;
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    virtual ~Listener() = default;

    // Counts a failure, and logs the first ten and then every power of ten: a tick hook fails every frame.
    void report(std::string_view what, std::string_view message) const noexcept;
    // As report(), for a mistake that has been put right.
    void warn(std::string_view message) const noexcept;

    Phase phase = Phase::pre;
    Filter filter;
    ListenerProgress* progress = nullptr;
    void (*run)(Listener*, HookCall*) = nullptr; // never throws

    // While it is set it comes before all the other ways, and returns whether it has run the call. Only a
    // listener that has it from the start may ever have it.
    bool (*attempt)(Listener*, HookCall*) = nullptr;
    bool has_attempt = false;
    // If it is set, a thunk calls this in place of `run`, with `data` in place of the listener.
    struct {
        const void* function = nullptr;
        const void* data = nullptr;
    } direct;
    // If it is set, a thunk holds this code, and calls `run` only where a guard of that fails.
    const jit::InlineBody* inline_body = nullptr;
    // Set if `run` converts values that thunks convert for other functions. It says why.
    const char* why_generic = nullptr;

    std::shared_ptr<const plan::Function> function;
    std::shared_ptr<Subscription> subscription;

    // The profiler's. The first two are unset unless it is on.
    void (*before)() = nullptr;
    void (*after)(Listener*) = nullptr;
    base::ProfileRow* row = nullptr;
    std::uint64_t frame_explained = UINT64_MAX;
};

} // namespace uthunk::hooks
