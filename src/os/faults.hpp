#pragma once

// Hears of a fault before the game does. Nobody can know then whether the game will put it right.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

namespace uthunk::os {

struct Fault {
    const char* what;
    std::uintptr_t instruction;
    std::optional<std::uintptr_t> address; // that could not be reached
    void* record;                          // for walk_stack()
    bool is_abort = false;
};

// They run on the thread that has faulted, one thread at a time.
struct FaultWatcher {
    void (*before_game)(const Fault&);
    void (*is_fatal)(const Fault&);
    void (*is_handled)(); // not every way of handling a fault shows
};

// For the rest of the process's life. The calling thread also gets room for it when its stack has run out.
void watch_faults(const FaultWatcher& watcher);

// For a watcher. Returns false if `part` has faulted in turn, or on Linux has waited for two seconds.
bool survive(void (*part)());

// Replaces the file, and allocates nothing. An empty path is standard error.
void write_without_heap(const std::filesystem::path& file, std::string_view text);

} // namespace uthunk::os
