#pragma once

// How whoever starts the game talks to the library.

namespace uthunk::loader {

// Environment variables. The library removes them, so that programs which the game starts run no mods.
inline constexpr const char* run_prefix =
    "UTHUNK_RUN_"; // UTHUNK_RUN_1, UTHUNK_RUN_2...: scripts and mod folders
inline constexpr const char* tool_prefix = "UTHUNK_TOOL_";    // the same: one of src/tools, and its arguments
inline constexpr const char* trace_variable = "UTHUNK_TRACE"; // the file; it turns the profiler on
inline constexpr const char* time_limit_variable = "UTHUNK_TIME_LIMIT";     // seconds
inline constexpr const char* load_limit_variable = "UTHUNK_LOAD_LIMIT";     // seconds
inline constexpr const char* memory_limit_variable = "UTHUNK_MEMORY_LIMIT"; // MB
inline constexpr const char* symbols_variable = "UTHUNK_SYMBOLS";
inline constexpr const char* control_variable = "UTHUNK_CONTROL"; // the folder in which clients look
inline constexpr const char* debugger_variable = "UTHUNK_WAIT_FOR_DEBUGGER";
inline constexpr const char* mode_variable = "UTHUNK_MODE";
inline constexpr const char* compile_variable = "UTHUNK_COMPILE";
inline constexpr const char* explain_variable = "UTHUNK_EXPLAIN";
inline constexpr const char* check_variable = "UTHUNK_CHECK";
inline constexpr const char* timeout_variable = "UTHUNK_ATTACH_TIMEOUT"; // seconds
inline constexpr const char* status_variable = "UTHUNK_STATUS_FD";
// This one stays, and is read by every Unreal program that inherits it.
inline constexpr const char* root_variable = "UTHUNK_ROOT";

// The root folder, where no variable names it, lies beside the library.
inline constexpr const char* root_name = "uthunk";
inline constexpr const char* ini_name = "uthunk.ini";

// In the library and in each proxy. `uthunk install` replaces and removes only files that hold this text.
inline constexpr const char* ownership_mark = "This file is part of uthunk's loader.";

// The bytes that the library writes to the status pipe, each at most once.
enum class Status : char {
    loaded = 'l',
    searched = 's', // it has hooked the engine tick, or given up
    failed = 'f',   // it has logged an error
    bad_input = 'i',
    chosen = 'c', // a script ends the process, with a status of its own
};

} // namespace uthunk::loader
