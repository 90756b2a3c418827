#pragma once

// Reads what a Lua state is running, from Lua's own records. Nothing here calls into that state or allocates,
// so it is safe between any two instructions.

#include "jit/lua/layout.hpp"

extern "C" {
#include "jit/lua/alarm.h"
}

namespace uthunk::mods {

// Of the one state that is no mod's.
inline constexpr const char* manager_name = "uthunk";

// Call it once before the others.
void learn_library_functions();

// Null for a C function.
const Proto* lua_function_in(const CallInfo* frame);
// Of Lua's libraries, without `io` and `os`: one that computes, and never waits or enters the engine.
bool is_library_call(const CallInfo* frame);

// Whether an error may be raised at any of its instructions. That would leave uthunk's own lists half
// changed.
bool is_mods_code(const Proto& function);

// Whether it comes from a file, which none of uthunk's own does.
bool is_written_by_user(const Proto& function);

// Sees the calls in progress from the outermost inwards, through coroutines and back to the main thread.
class FrameVisitor {
public:
    virtual void visit(CallInfo* frame) = 0;

protected:
    ~FrameVisitor() = default;
};

void visit_frames(lua_State* L, FrameVisitor& visitor);

// A mark lasts until that call ends, through tail calls too. So it tells a call from a later one in its
// place.
void mark_call(CallInfo* frame);
bool is_marked_call(const CallInfo* frame);

} // namespace uthunk::mods
