#pragma once

#include "os/memory.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace uthunk::engine::discovery {

using Address = std::uintptr_t;

inline Address as_address(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

// Discovery runs beside the game's start-up and follows pointers that may be anything, so it reads only
// through this. Unreadable memory gives zero.
template <class T>
T peek(Address address, std::ptrdiff_t offset = 0) {
    T value{};
    return os::try_read(address + static_cast<Address>(offset), &value, sizeof value) ? value : T{};
}

inline Address peek_slot(Address vtable, int slot) {
    return peek<Address>(vtable, std::ptrdiff_t{slot} * 8);
}

// Whether it could be the address of an aligned value in a process.
inline bool is_pointer(Address value) {
    return value >= 0x10000 && value < Address{1} << 47 && value % 4 == 0;
}

// The game's main module.
class Image {
public:
    explicit Image(std::vector<os::Segment> segments) : segments_(std::move(segments)) {}

    [[nodiscard]] Address begin() const { return segments_.empty() ? 0 : segments_.front().begin; }
    [[nodiscard]] bool holds(Address address) const {
        return address >= begin() && !segments_.empty() && address < segments_.back().end;
    }
    [[nodiscard]] bool is_code(Address address) const;
    [[nodiscard]] bool is_writable(Address address) const;

    // Offers each `step`-aligned address of the writable segments, with a copy of the
    // `size` bytes there, until `accept` takes one.
    using Accept = std::function<bool(Address, const std::byte*)>;
    void scan(std::size_t step, std::size_t size, const Accept& accept) const;
    // The first `limit` places that hold the text.
    [[nodiscard]] std::vector<Address> find_text(std::span<const std::byte> text, std::size_t limit) const;

    // The functions of a vtable, up to the first entry that is not code.
    [[nodiscard]] std::vector<Address> vtable_entries(Address vtable) const;

private:
    std::vector<os::Segment> segments_;
};

// Whether the UTF-16 text at `address` starts with `text`.
bool starts_with_wide(Address address, std::u16string_view text);

} // namespace uthunk::engine::discovery
