#include "engine/names.hpp"

#include "base/letter_case.hpp"
#include "base/log.hpp"
#include "engine/generation.hpp"
#include "engine/strings.hpp"
#include "os/memory.hpp"

#include <algorithm>
#include <array>

namespace uthunk::engine {
namespace {

NameEntry entry_of(FName name) {
    return generation().name_entry(name.id);
}

std::uint32_t comparison_id(FName name) {
    return layout().names.preserves_case() ? load<std::uint32_t>(layout().names.pool_entry(name.id))
                                           : name.id;
}

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

} // namespace

NameEntry terminated_entry(const std::byte* entry, const Layout::Names& names) {
    NameEntry found{entry + names.array_text, 0,
                    (load<std::uint32_t>(entry, names.header) & 1U) != 0 || names.always_wide};
    while (found.wide ? load<char16_t>(found.text + 2 * found.length) != 0
                      : found.text[found.length] != std::byte{}) {
        ++found.length;
    }
    return found;
}

void store_name(void* place, FName name) {
    store(place, 0, comparison_id(name));
    store(place, layout().names.id, name.id);
    store(place, layout().names.number, name.number);
}

bool same_name(FName left, FName right) {
    return left.number == right.number && comparison_id(left) == comparison_id(right);
}

void read_name(FName name, std::string& out) {
    const NameEntry entry = entry_of(name);
    out.clear();
    if (entry.wide) {
        append_utf8(out, entry.text, entry.length);
    } else {
        for (const std::byte byte : std::span(entry.text, entry.length)) {
            const auto latin1 = static_cast<char16_t>(byte);
            append_utf8(out, reinterpret_cast<const std::byte*>(&latin1), 1);
        }
    }
    if (name.number != 0) {
        out += '_';
        out += std::to_string(name.number - 1);
    }
}

bool is_readable(FName name) {
    const Layout::Names& names = layout().names;
    const auto pointer_at = [](const void* table, std::size_t index) {
        const std::byte* pointer = nullptr;
        os::try_read(reinterpret_cast<std::uintptr_t>(table) + 8 * index, static_cast<void*>(&pointer), 8);
        return pointer;
    };
    const auto can_read = [](const std::byte* byte) {
        std::byte copy{};
        return byte != nullptr && os::try_read(reinterpret_cast<std::uintptr_t>(byte), &copy, 1);
    };
    if (names.table != nullptr) {
        return name.id < static_cast<std::uint32_t>(load<TArray>(names.table).count);
    }
    constexpr std::uint32_t most_chunks = 128;
    constexpr std::uint32_t most_blocks = 8192;
    const std::uint32_t block = names.in_array ? name.id / names_per_chunk : name.id >> name_block_shift;
    const std::byte* start =
        block < (names.in_array ? most_chunks : most_blocks) ? pointer_at(names.blocks, block) : nullptr;
    if (names.in_array || start == nullptr) {
        return start != nullptr && can_read(pointer_at(start, name.id % names_per_chunk));
    }
    if (!can_read(names.pool_entry(name.id) + names.header + 1)) {
        return false;
    }
    const NameEntry entry = entry_of(name);
    return can_read(entry.text + entry.length * (entry.wide ? 2 : 1) - 1);
}

std::string to_string(FName name) {
    std::string text;
    read_name(name, text);
    return text;
}

bool name_equals(FName name, std::string_view text) {
    const NameEntry entry = entry_of(name);
    if (text.size() < entry.length) {
        return false;
    }
    // Searches call this for every object, so the usual cases build no string.
    if (!entry.wide) {
        const std::string_view stored(reinterpret_cast<const char*>(entry.text), entry.length);
        if (base::equal_ignoring_case(stored, text.substr(0, stored.size()))) {
            if (name.number == 0 && is_ascii(stored)) {
                return text.size() == stored.size();
            }
        } else if (is_ascii(stored)) {
            return false;
        }
    } else if (const auto first = load<char16_t>(entry.text);
               entry.length != 0 && first < 0x80 &&
               base::lower_letter(static_cast<char>(first)) != base::lower_letter(text[0])) {
        return false;
    }
    return base::equal_ignoring_case(to_string(name), text);
}

FName make_name(std::string_view text) {
    text = text.substr(0, text.find('\0'));
    TArray string;
    std::array<std::uint32_t, 3> name{};
    make_string(&string, text);
    const std::int32_t length = string.count - 1;
    if (length <= max_name_length) {
        generation().make_name(string, name.data());
    }
    free_array(&string);
    if (length > max_name_length) {
        fail("name '{}...' does not exist in the engine name table: a name has at most {} characters, not {}",
             text.substr(0, 20), max_name_length, length);
    }
    return load_name(name.data());
}

} // namespace uthunk::engine
