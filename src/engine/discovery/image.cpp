#include "engine/discovery/image.hpp"

#include <string>

namespace uthunk::engine::discovery {
namespace {

constexpr std::size_t window_size = std::size_t{1} << 16;
constexpr int max_vtable_length = 512;

bool contains(const os::Segment& segment, Address address) {
    return address >= segment.begin && address < segment.end;
}

// Offers copies of the segment that overlap by `overlap` bytes, until `visit` returns true.
template <class Visit>
bool for_each_window(const os::Segment& segment, std::size_t overlap, Visit visit) {
    std::vector<std::byte> window(window_size + overlap);
    for (Address begin = (segment.begin + 7) / 8 * 8; begin < segment.end; begin += window_size) {
        const std::span bytes(window.data(), std::min(window.size(), segment.end - begin));
        if (os::try_read(begin, bytes.data(), bytes.size()) && visit(begin, bytes)) {
            return true;
        }
    }
    return false;
}

} // namespace

bool Image::is_code(Address address) const {
    return std::ranges::any_of(segments_,
                               [&](const auto& part) { return part.executable && contains(part, address); });
}

bool Image::is_writable(Address address) const {
    return std::ranges::any_of(segments_,
                               [&](const auto& part) { return part.writable && contains(part, address); });
}

void Image::scan(std::size_t step, std::size_t size, const Accept& accept) const {
    for (const os::Segment& segment : segments_) {
        if (segment.writable &&
            for_each_window(segment, size, [&](Address begin, std::span<const std::byte> bytes) {
                for (std::size_t offset = 0; offset < window_size && offset + size <= bytes.size();
                     offset += step) {
                    if (accept(begin + offset, &bytes[offset])) {
                        return true;
                    }
                }
                return false;
            })) {
            return;
        }
    }
}

std::vector<Address> Image::find_text(std::span<const std::byte> text, std::size_t limit) const {
    const auto as_text = [](std::span<const std::byte> bytes) {
        return std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    };
    std::vector<Address> found;
    const auto search = [&](Address begin, std::span<const std::byte> bytes) {
        for (std::size_t at = 0;
             (at = as_text(bytes).find(as_text(text), at)) < window_size && found.size() < limit;) {
            found.push_back(begin + at++);
        }
        return found.size() == limit;
    };
    // Code is most of a game, and holds text only where the linker or a packer has merged the two.
    for (const bool executable : {false, true}) {
        for (const os::Segment& segment : segments_) {
            if (segment.executable == executable && (executable || !segment.writable) &&
                for_each_window(segment, text.size(), search)) {
                break;
            }
        }
        if (!found.empty()) {
            break;
        }
    }
    return found;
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
