#pragma once

#include <optional>

namespace uthunk {

/// What an embedder already knows about the engine. Whatever is left out is discovered.
struct Addresses {
    void* object_array = nullptr;                         ///< &GUObjectArray
    void* name_pool = nullptr;                            ///< The FNamePool
    void* allocator = nullptr;                            ///< &GMalloc
    void* natives = nullptr;                              ///< GNatives
    std::optional<int> process_event_slot = std::nullopt; ///< In UObject's vtable, from zero
    std::optional<int> tick_slot = std::nullopt;          ///< In UEngine's vtable, from zero
};

} // namespace uthunk
