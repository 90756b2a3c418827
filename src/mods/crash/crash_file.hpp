#pragma once

// logs/crash.txt. It is written before the game's own handler runs, since that may never return, and taken
// back if the game lives on.

#include <filesystem>

namespace uthunk::mods {

// On the game thread, once. Without a folder, a report goes to standard error.
void start_crash_reports(const std::filesystem::path& logs);

// Call it in each frame, and when the game ends in order.
void note_survival(bool is_ending);

} // namespace uthunk::mods
