#pragma once

// The text of a crash report. The heap may be what is broken, so all that can do without it does.

#include "os/faults.hpp"
#include "os/native_stack.hpp"

#include <string>

namespace uthunk::mods {

// For a mod that shares its Lua state, and so is known only by its files.
void name_mod_folder(std::string folder, std::string name);

struct CrashReport {
    std::string_view summary; // one line
    std::string_view text;
};

// For a FaultWatcher. What each returns lasts until its next call. There is at least one frame.
std::span<const os::NativeFrame> examine_fault(const os::Fault& fault);
CrashReport describe_examined_fault();

} // namespace uthunk::mods
