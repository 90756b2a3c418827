#pragma once

// The collector sees only the properties that the engine itself has linked. So each instance of a new class
// gets keepers: rooted objects of an engine class that has an array of objects.
//
// A keeper's array lies over the instance's own pointers, so the collector reads and clears those where they
// are. The pointers in containers move, so one more keeper's array holds a copy of them, which has to be
// refreshed.

#include "engine/reflection.hpp"
#include "plan/types.hpp"

namespace uthunk::builder {

struct NewClass;

struct ReferencePlaces {
    std::vector<std::pair<std::uint32_t, std::int32_t>> runs; // offsets, and counts of adjacent pointers
    plan::Struct containers;                                  // only its fields
    std::vector<const NewClass*> with_callbacks;

    [[nodiscard]] bool needs_copy() const { return !containers.fields.empty() || !with_callbacks.empty(); }
    [[nodiscard]] bool empty() const { return runs.empty() && !needs_copy(); }
};

// Throws if this game has nothing to make keepers of.
void require_keepers();
bool is_keeper(engine::Object object);
ReferencePlaces find_references(const NewClass& made);

// Both are safe on any thread.
void watch_references(engine::Object object, const ReferencePlaces& places);
void forget_references(const void* object);

// The bytes of the watched object that the place is within. Empty if there is none.
std::span<const std::byte> find_holder(const void* place);

// Call after changing a container in the object, which may be of any class.
void refresh_references(const void* object);
// Or call this before an array gains the element. Its cost does not depend on the array's length.
void add_references(const void* object, const plan::Type& type, std::byte* element);
// Call before reading or copying one, if a collection may have run since.
void clear_destroyed_references(const void* object);
// Call once a frame.
void refresh_all_references();

void show_to_collector(engine::Object object, bool shown);

} // namespace uthunk::builder
