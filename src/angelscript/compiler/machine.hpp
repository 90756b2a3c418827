#pragma once

// Runs compiled functions. Each level of nesting has a context of its own. Game thread only.

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace AngelScript { // NOLINT(readability-identifier-naming): the library's
class asIScriptContext;
class asIScriptEngine;
class asIScriptFunction;
class asIScriptGeneric;
class asIScriptModule;
} // namespace AngelScript

namespace uthunk::angelscript {

namespace as = AngelScript;

// Of calls that pass through the engine or a virtual method. Other calls have max_script_depth.
inline constexpr std::size_t max_call_depth = 200;
inline constexpr std::size_t max_script_depth = 10000;

// Those of one script engine.
class Contexts {
public:
    Contexts(as::asIScriptEngine& engine, std::string of_mod) : mod(std::move(of_mod)), engine_(engine) {}
    Contexts(const Contexts&) = delete;
    Contexts& operator=(const Contexts&) = delete;
    ~Contexts();

    as::asIScriptContext& at_depth(std::size_t depth);

    const std::string mod;

private:
    as::asIScriptEngine& engine_;
    std::vector<as::asIScriptContext*> made_;
};

// Each throws, and then needs no end_call(), if calls are nested too deeply. `object` is for world_context().
as::asIScriptContext& begin_call(Contexts& contexts, void* object);
// Returns where the arguments go, which is zeroed.
std::byte* begin_call(Contexts& contexts, as::asIScriptFunction& function, void* object);
// Returns the result's address. Throws an exception of the script as an Error that has its stack.
std::byte* execute_call();
// A result that owns memory has to be dropped. The function's program may be gone afterwards.
void end_call(bool drop_result) noexcept;
// Whether this is the outermost call, and the watchdog has stopped it. Those within it may be blameless.
bool is_stopped();

class CallScope {
public:
    explicit CallScope(bool drop_result) : drop_result_(drop_result) {}
    CallScope(const CallScope&) = delete;
    CallScope& operator=(const CallScope&) = delete;
    ~CallScope() { end_call(drop_result_); }

private:
    bool drop_result_;
};

// Destroys it as soon as no script is running.
void retire(std::shared_ptr<void> program);

// The innermost actor that a script is running for, or else the world. Null if there is neither.
void* world_context();
// "file:line" of the statement that is running.
std::string running_line();

} // namespace uthunk::angelscript
