#pragma once

// The text of a crash report. The heap may be what is broken, so all that can do without it does.

#include "os/faults.hpp"

#include <string>

namespace uthunk::mods {

// For a mod that shares its Lua state, and so is known only by its files.
void name_mod_folder(std::string folder, std::string name);

struct CrashReport {
    std::string_view summary; // one line
    std::string_view text;
};

// For a FaultWatcher. Both last until the next call.
CrashReport describe_crash(const os::Fault& fault);

} // namespace uthunk::mods
