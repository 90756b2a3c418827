#include "engine/discovery/image.hpp"

#include <string>

namespace uthunk::engine::discovery {
namespace {

constexpr std::size_t window_size = std::size_t{1} << 16;
constexpr int max_vtable_length = 512;

bool holds(const os::Segment& segment, Address address) {
    return address >= segment.begin && address < segment.end;
}

} // namespace

bool Image::is_code(Address address) const {
    return std::ranges::any_of(segments_,
                               [&](const auto& part) { return part.executable && holds(part, address); });
}

bool Image::is_writable(Address address) const {
    return std::ranges::any_of(segments_,
                               [&](const auto& part) { return part.writable && holds(part, address); });
}

Address Image::scan(bool writable, std::size_t step, std::size_t size, const Accept& accept) const {
    std::vector<std::byte> window(window_size + size);
    for (const os::Segment& segment : segments_) {
        if (segment.writable != writable) {
            continue;
        }
        for (Address begin = (segment.begin + step - 1) / step * step; begin < segment.end;
             begin += window_size) {
            const std::size_t available = std::min(window.size(), segment.end - begin);
            if (!os::try_read(begin, window.data(), available)) {
                continue;
            }
            for (std::size_t offset = 0; offset < window_size && offset + size <= available; offset += step) {
                if (accept(begin + offset, window.data() + offset)) {
                    return begin + offset;
                }
            }
        }
    }
    return 0;
}

std::vector<Address> Image::vtable_entries(Address vtable) const {
    std::vector<Address> entries;
    for (int slot = 0; slot < max_vtable_length && is_code(peek_slot(vtable, slot)); ++slot) {
        entries.push_back(peek_slot(vtable, slot));
    }
    return entries;
}

bool starts_with_wide(Address address, std::u16string_view text) {
    std::u16string found(text.size(), u'\0');
    return os::try_read(address, found.data(), 2 * found.size()) && found == text;
}

} // namespace uthunk::engine::discovery
