#include "engine/discovery/image.hpp"

#include "base/letter_case.hpp"
#include "os/system.hpp"

#include <array>
#include <string>

namespace uthunk::engine::discovery {
namespace {

constexpr std::size_t window_size = std::size_t{1} << 16;
constexpr int max_vtable_length = 512;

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

std::vector<os::Module> game_modules() {
    // Each library of a modular build is named TARGET-MODULE, with perhaps a platform and a configuration.
    const std::vector<os::ModuleName> loaded = os::module_names();
    std::string target;
    for (const os::ModuleName& module : loaded) {
        const std::string name = base::lower_case(module.name);
        if (const std::size_t end = name.find("-coreuobject"); end != std::string::npos) {
            target = name.substr(0, end + 1);
        }
    }
    std::vector<os::Module> modules;
    for (const os::ModuleName& module : loaded) {
        if (modules.empty() || (!target.empty() && base::lower_case(module.name).starts_with(target))) {
            modules.push_back({module.name, os::segments_of(module.handle)});
        }
    }
    return modules;
}

Image::Image(std::vector<os::Module> modules) : modules_(std::move(modules)) {
    std::erase_if(modules_, [](const os::Module& module) { return module.segments.empty(); });
    for (std::size_t module = 0; module < modules_.size(); ++module) {
        for (const os::Segment& segment : modules_[module].segments) {
            if (segment.begin != segment.end) {
                segments_.push_back({segment, module});
            }
        }
    }
    std::ranges::sort(segments_, {}, &Part::begin);
}

const Image::Part* Image::part_with(Address address) const {
    const auto part = std::ranges::upper_bound(segments_, address, {}, &Part::end);
    return part != segments_.end() && address >= part->begin ? &*part : nullptr;
}

const os::Module* Image::module_of(Address address) const {
    const Part* part = part_with(address);
    return part != nullptr ? &modules_[part->module] : nullptr;
}

bool Image::is_code(Address address) const {
    const Part* part = part_with(address);
    return part != nullptr && part->executable;
}

bool Image::is_writable(Address address) const {
    const Part* part = part_with(address);
    return part != nullptr && part->writable;
}

Address Image::fixed_pointer_at(Address slot) const {
    const Address target = holds(slot) ? peek<Address>(slot) : 0;
    if (!holds(target)) {
        return 0;
    }
    if (!is_writable(slot) || module_of(slot) != module_of(target)) {
        return target;
    }
    const Address bound = modules_.size() > 1 && is_code(target) ? os::lazily_bound_import(slot) : 0;
    return holds(bound) ? bound : 0;
}

Address Image::behind_jumps(Address entry) const {
    constexpr int most_jumps = 4;
    for (int jumps = 0; jumps < most_jumps; ++jumps) {
        const auto code = peek<std::array<std::uint8_t, 6>>(entry);
        const auto relative = [&](int length) {
            return entry +
                   static_cast<Address>(length + std::int64_t{load<std::int32_t>(code.data(), length - 4)});
        };
        const Address next = code[0] == 0xE9                      ? relative(5)
                             : code[0] == 0xFF && code[1] == 0x25 ? fixed_pointer_at(relative(6))
                                                                  : 0;
        entry = is_code(next) ? next : entry;
    }
    return entry;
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
    // Text lies in code only where the linker has merged the two, and in writable data only behind a Windows
    // packer.
    const auto rank = [](const os::Segment& segment) {
        return segment.executable ? 1 : segment.writable ? 2 : 0;
    };
    for (int wanted = 0; wanted <= (os::is_windows ? 2 : 1); ++wanted) {
        for (const os::Segment& segment : segments_) {
            if (rank(segment) == wanted && for_each_window(segment, text.size(), search)) {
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
