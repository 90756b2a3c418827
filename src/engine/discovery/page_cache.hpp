#pragma once

#include "engine/discovery/image.hpp"

#include <array>
#include <cstring>
#include <utility>

namespace uthunk::engine::discovery {

// As peek(), for many reads: neighbours in the object array tend to share a page, and each guarded read is a
// system call.
class PageCache {
public:
    template <class T>
    T read(Address object, std::ptrdiff_t offset = 0) {
        const Address address = object + static_cast<Address>(offset);
        if (address % page_size + sizeof(T) > page_size) {
            return peek<T>(address);
        }
        const Address number = address / page_size;
        Page& page = pages_[number % pages_.size()];
        if (std::exchange(page.number, number) != number &&
            !os::try_read(number * page_size, page.bytes.data(), page_size)) {
            page.bytes = {};
        }
        T value{};
        std::memcpy(&value, &page.bytes[address % page_size], sizeof value);
        return value;
    }

private:
    static constexpr std::size_t page_size = 4096;
    struct Page {
        Address number = 0;
        std::array<std::byte, page_size> bytes{};
    };

    std::vector<Page> pages_{64};
};

} // namespace uthunk::engine::discovery
