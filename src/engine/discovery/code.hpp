#pragma once

// What the code of Object's and GameEngine's virtuals, and that of a native, says about the engine.

#include "engine/discovery/tracer.hpp"
#include "engine/layout.hpp"

namespace uthunk::engine::discovery {

Trace trace_virtual(const Image& image, Address object, int slot, int call_depth);

// The virtual that tests a function for FUNC_Native and FUNC_HasOutParms.
std::optional<int> find_process_event_slot(const Image& image, Address plain_object, const Layout& layout);

// The virtual that calls the exec pointer of the function that it is given.
std::optional<int> find_caller_of_exec(const Image& image, Address plain_object, const Layout& layout);

// The virtual that looks for "causeevent=" on the command line. One that leaves that to a callee counts only
// if it is among the likely ones, since others may reach the same callee.
std::optional<int> find_tick_slot(const Image& image, Address default_engine, std::span<const int> likely);

// A native that takes a string shows the next three, as it steps its parameter and frees it.
Trace trace_exec(const Image& image, Address exec);

std::optional<int> find_property_chain_offset(const Trace& exec, const Layout& layout);

bool is_natives_table(const Image& image, Address table);
Address find_natives(const Image& image, const Trace& exec);

} // namespace uthunk::engine::discovery
