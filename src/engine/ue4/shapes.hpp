#pragma once

// The table of names, by its shape, and the texts by which a program says what it is.

#include "engine/discovery/findings.hpp"
#include "engine/discovery/image.hpp"

#include <optional>

namespace uthunk::engine::discovery {

struct NameTable {
    Address global = 0; // the FNamePool's block pointers, or before 4.23 the pointer to the array
    Layout::Names shape;

    // Empty for a wide or unreadable entry: no known object has such a name.
    [[nodiscard]] std::string text_of(std::uint32_t id) const;
    // Whether the FName at that address is `text`, in any letter case.
    [[nodiscard]] bool is(Address name, std::string_view text) const;
};

// `global` is the FNamePool or its block pointers, or before 4.23 the pointer to the array.
std::optional<NameTable> name_table_at(Address global);
std::optional<NameTable> find_name_table(const Image& image);

// From the branch name in the image, which studios may have changed. Null if there is no table for it.
const Layout* find_version(const Image& image);

bool has_engine_text(const Image& image);

} // namespace uthunk::engine::discovery
