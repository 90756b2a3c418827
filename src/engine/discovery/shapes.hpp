#pragma once

// The steps of discovery that go by the shape of data.

#include "engine/discovery/image.hpp"
#include "engine/layout.hpp"

#include <optional>

namespace uthunk::engine::discovery {

// The objects that the later steps start from. Each is 0 if the game does not have it yet.
struct Landmarks {
    Address actor_class = 0;
    Address guid_struct = 0;
    Address plain_object = 0;   // Object's default object
    Address default_engine = 0; // GameEngine's
    Address string_length = 0;  // KismetStringLibrary.Len
    Address live_engine = 0;
    std::int32_t highest_serial = 0;
};

struct ObjectArray {
    Address address = 0; // GUObjectArray
    Layout::Item item;
};

// Checks one candidate for GUObjectArray.
std::optional<ObjectArray> object_array_at(Address address);
std::optional<ObjectArray> find_object_array(const Image& image);

// Both give the address of the pool's block pointers, or 0.
Address name_blocks_of(Address pool);
Address find_name_blocks(const Image& image);

Landmarks find_landmarks(const ObjectArray& objects, Address name_blocks);

// Whether known objects look as they should through `layout`.
bool layout_fits(const Layout& layout, const ObjectArray& objects, const Landmarks& landmarks);

struct Version {
    int major = 0;
    int minor = 0;
};

// From the branch name in the image, which studios may have changed.
std::optional<Version> find_version(const Image& image);

} // namespace uthunk::engine::discovery
