#pragma once

#include "engine/values.hpp"
#include "os/modules.hpp"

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

inline bool is_well_formed(const TArray& array) {
    return array.count >= 0 && array.count <= array.capacity && array.capacity < 1 << 24 &&
           (array.capacity == 0 ? array.data == nullptr : is_pointer(as_address(array.data)));
}

// The program, and in a modular build the libraries that hold the engine and the game.
std::vector<os::Module> game_modules();

// The game's code and data.
class Image {
public:
    explicit Image(std::vector<os::Module> modules = game_modules());

    [[nodiscard]] const std::vector<os::Module>& modules() const { return modules_; }
    // Null outside the image.
    [[nodiscard]] const os::Module* module_of(Address address) const;
    [[nodiscard]] bool holds(Address address) const { return part_with(address) != nullptr; }
    [[nodiscard]] bool is_code(Address address) const;
    [[nodiscard]] bool is_writable(Address address) const;

    // What a pointer in the image leads to, if it is one that the linker or the loader has fixed. Else 0.
    [[nodiscard]] Address fixed_pointer_at(Address slot) const;
    // The function that a call of that address reaches, behind the jumps of imports and incremental linking.
    [[nodiscard]] Address behind_jumps(Address entry) const;

    // Offers each `step`-aligned address of the writable segments, with a copy of the
    // `size` bytes there, until `accept` takes one.
    using Accept = std::function<bool(Address, const std::byte*)>;
    void scan(std::size_t step, std::size_t size, const Accept& accept) const;
    // The first `limit` places that hold the text.
    [[nodiscard]] std::vector<Address> find_text(std::span<const std::byte> text, std::size_t limit) const;

    // The functions of a vtable, up to the first entry that is not code.
    [[nodiscard]] std::vector<Address> vtable_entries(Address vtable) const;

private:
    struct Part : os::Segment {
        std::size_t module;
    };

    [[nodiscard]] const Part* part_with(Address address) const;

    std::vector<os::Module> modules_;
    std::vector<Part> segments_; // in the order of their addresses
};

// Whether the UTF-16 text at `address` starts with `text`.
bool starts_with_wide(Address address, std::u16string_view text);

} // namespace uthunk::engine::discovery
