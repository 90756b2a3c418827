#pragma once

// The code generators. Each throws only if asmjit fails, and none touches the engine or runs Lua.

#include "jit/hook_data.hpp"

namespace uthunk::jit {

// Integers, floats, bools, objects and names: what a thunk converts without calling anything.
constexpr bool is_scalar(const plan::Type& type) {
    return type.kind <= plan::Kind::name;
}

// Why no thunk can hold the function's parameters, or null.
const char* thunk_obstacle(const plan::Function& function);

// A lua_CFunction. The codecs of its structs must be made first.
Assembly assemble_call(const LuaWorld& world, const plan::Function& function, CallRecord& record,
                       bool annotate);

Assembly assemble_table_reader(const LuaWorld& world, const TableCodec& codec);
Assembly assemble_table_pusher(const LuaWorld& world, const TableCodec& codec);

enum class Subject : std::uint8_t { object, view };
enum class Access : std::uint8_t { get, set };

// __index or __newindex: checks the reference, finds the Member and jumps to its accessor.
Assembly assemble_dispatcher(const LuaWorld& world, Subject subject, Access access);
// Of a scalar. Only a dispatcher can enter it.
Assembly assemble_accessor(const LuaWorld& world, Subject subject, Access access, const plan::Type& type,
                           Place place);

// An exec function.
Assembly assemble_gate(const Gate& gate);

// The thunk keeps one bit for each.
inline constexpr std::size_t max_thunk_listeners = 32;

// A GateTarget.
Assembly assemble_hook(const HookPlan& hook, bool annotate);
// Whether the thunk calls this Lua listener itself, rather than through its `run`.
bool calls_lua_inline(const plan::Function& function, const Listener& listener);

} // namespace uthunk::jit
