#pragma once

namespace uthunk::loader {

// Reads the environment, and starts a thread that waits for the engine. Once, and not under a loader lock
// that the new thread would wait for.
void start() noexcept;

} // namespace uthunk::loader
