#pragma once

// UE3's two tables, found by their shapes, and the objects in them. Nothing here can fault.

#include "engine/discovery/findings.hpp"
#include "engine/discovery/page_cache.hpp"

#include <optional>
#include <unordered_map>

namespace uthunk::engine::ue3 {

using discovery::Address;

// Checks one candidate for GNames, and gives the shape of its entries.
std::optional<Layout::Names> names_at(Address table);
std::optional<Layout::Names> find_names(const discovery::Image& image);

// Checks one candidate for GObjects, and gives the offset at which an object holds its index.
std::optional<int> index_offset_in(const discovery::Image& image, Address table);
// 0 if there is none.
Address find_objects(const discovery::Image& image);

// The objects as they were at one moment. It reads the layout as that is measured.
class Survey {
public:
    Survey(const Layout& layout, Address table);

    // Empty for a name that is not ASCII: no known object has one.
    const std::string& name_at(Address fname);
    bool is_named(Address object, std::string_view name);
    // Takes a whole path. 0 if there is no such object.
    Address find(std::string_view path);
    bool derives_from(Address type, Address base);

    template <class T>
    T read(Address object, int offset) {
        return pages_.read<T>(object, offset);
    }

    std::vector<Address> objects; // without the holes

private:
    const Layout& layout_;
    discovery::PageCache pages_;
    std::unordered_map<std::uint32_t, std::string> texts_; // in lower case
    std::unordered_multimap<std::string_view, Address> by_name_;
};

} // namespace uthunk::engine::ue3
