#pragma once

// Runs compiled functions. Each level of nesting has a context of its own. Game thread only.

#include "angelscript/compiler/dialect.hpp"
#include "engine/reflection.hpp"

#include <memory>
#include <string>
#include <vector>

namespace uthunk::angelscript {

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

// Null between two maps.
engine::Object current_world();
// The innermost actor that a script is running for, or else the world. Null if there is neither.
void* world_context();
// The places in all running scripts that refer to something between the two. See find_references().
std::vector<std::byte*> find_script_references(const std::byte* begin, const std::byte* end);
// Gives an exception to each script that has one of the places. It must be waiting for C++ to return.
void raise_at_references(const std::vector<std::byte*>& places, const std::string& message);
// "file:line" of the mod's statement that is running.
std::string running_line();

} // namespace uthunk::angelscript
