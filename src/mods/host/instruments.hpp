#pragma once

// What watches the mods as they run: the profiler, the limits on time and memory, and names for thunks.

#include "lua/core/state.hpp"

#include <filesystem>

namespace uthunk::mods {

struct Instruments {
    std::filesystem::path trace;         // profiling is on if there is one
    std::filesystem::path profile_table; // rewritten every few seconds; without one it is printed at exit
    double time_limit = 5;               // in seconds; 0 for none
    double load_limit = 20;              // the same, for a main script or a manifest
    std::size_t memory_limit = 2048;     // in MB, for each mod; 0 for none
    bool names_thunks = false;
};

using ListStates = std::vector<const lua::State*> (*)();

// Before any mod loads. Throws if the trace cannot be written.
void start_instruments(const Instruments& wanted, ListStates list_states);
// Before the mods' part of each frame.
void end_instrumented_frame();

// Turning it off leaves on a profile that the settings have asked for. Call it between the mods' calls.
void profile_for_client(bool is_on);

} // namespace uthunk::mods
