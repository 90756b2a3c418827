#pragma once

// The engine's functions that are running: Blueprint or UnrealScript, and natives that are hooked.

#include "os/native_stack.hpp"

#include <string>
#include <vector>

namespace uthunk::frames {

// How the label of a hook thunk starts. The function's path follows.
inline constexpr std::string_view hook_thunk_label = "uthunk hook ";

// A line for each, from the innermost on, such as "/Game/A.A_C:Hit at 0x001F, on A_C_0". It takes the game
// thread's machine frames, and trusts nothing that it reads.
std::vector<std::string> script_frames(std::span<const os::NativeFrame> machine);
// Empty on another thread.
std::vector<std::string> script_frames();

std::string_view script_frames_title();

// What follows a Lua traceback. The first is empty if there are no such frames, and the second also if there
// is only the function that the message names already.
std::string describe_script_frames();
std::string describe_callers();

} // namespace uthunk::frames
