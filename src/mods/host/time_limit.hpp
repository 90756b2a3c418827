#pragma once

// Stops a mod's code that would freeze the game. It costs the mods nothing until a frame is overdue: then a
// thread rings the alarm of each running state ten times a second, and the state's TimeSheet says what must
// stop. That thread also stops an AngelScript call that has held up the frame for as long.

#include "lua/core/state.hpp"

namespace uthunk::mods {

// For the rest of the process's life. Game thread only, as is all of this. With no `seconds` nothing is
// limited, and with no `seconds_to_load` loading is not.
void start_time_limit(double seconds, double seconds_to_load);
// Call once a frame.
void note_frame();

// Puts a state under the limit, up to its last finalizer.
void limit_time(const lua::State& state);

// Has what runs in that state count from zero again.
void restart_time_limit(lua_State* L);

// For a state that is being debugged. It counts from zero afterwards.
void suspend_time_limit(lua_State* L, bool is_suspended);

// While it lives, the state's outermost script has the time for loading. The hooks that it sets off do not.
class LoadingLua {
public:
    explicit LoadingLua(const lua::State& state);
    LoadingLua(const LoadingLua&) = delete;
    LoadingLua& operator=(const LoadingLua&) = delete;
    ~LoadingLua();

private:
    lua_State* thread_;
};

// While it lives, nothing in that state is counted or stopped. For code that is known to end.
class UntimedLua {
public:
    explicit UntimedLua(lua_State* L);
    UntimedLua(const UntimedLua&) = delete;
    UntimedLua& operator=(const UntimedLua&) = delete;
    ~UntimedLua();

private:
    lua_State* thread_;
};

// While one that was given true lives, an AngelScript call has the time for loading.
class LoadingScripts {
public:
    explicit LoadingScripts(bool is_loading);
    LoadingScripts(const LoadingScripts&) = delete;
    LoadingScripts& operator=(const LoadingScripts&) = delete;
    ~LoadingScripts();

private:
    int count_;
};

} // namespace uthunk::mods
