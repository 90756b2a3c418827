#include "engine/ue4/shapes.hpp"

#include "base/letter_case.hpp"
#include "engine/names.hpp"

#include <array>

namespace uthunk::engine::discovery {
namespace {

constexpr std::uint32_t max_name_blocks = 8192;
constexpr std::size_t longest_known_name = 64;

// The two words before the block pointers.
struct PoolCursor {
    std::uint32_t block;
    std::uint32_t offset;
    Address first_block;
};

std::optional<NameTable> pool_at(const PoolCursor& pool, Address blocks) {
    constexpr Layout::Names preserving_case{.stride = 4, .header = 4, .length_shift = 1};
    if (pool.block >= max_name_blocks || pool.offset > (4U << name_block_shift) ||
        !is_pointer(pool.first_block) || (pool.block == 0 && pool.offset == 0)) {
        return std::nullopt;
    }
    for (NameTable table : {NameTable{blocks, {}}, NameTable{blocks, preserving_case}}) {
        table.shape.blocks = reinterpret_cast<const std::byte* const*>(blocks);
        // The second entry's id follows from the size of "None", and is 3 in either shape.
        if (table.text_of(0) == "None" && table.text_of(3) == "ByteProperty" &&
            peek_slot(blocks, static_cast<int>(pool.block)) != 0) {
            return table;
        }
    }
    return std::nullopt;
}

std::optional<NameTable> array_at(Address chunks, Address global) {
    const Address chunk = is_pointer(chunks) ? peek<Address>(chunks) : 0;
    const Address entry = is_pointer(chunk) ? peek<Address>(chunk) : 0;
    if (!is_pointer(entry)) {
        return std::nullopt;
    }
    for (const auto& [index, text] : {std::pair{8, 0xC}, std::pair{0, 0x10}, std::pair{8, 0x10}}) {
        const NameTable table{global,
                              {.blocks = reinterpret_cast<const std::byte* const*>(chunks),
                               .in_array = true,
                               .header = index,
                               .array_text = text}};
        if (table.text_of(0) == "None" && peek<std::int32_t>(peek_slot(chunk, 1), index) == 2 &&
            table.text_of(1) == "ByteProperty") {
            return table;
        }
    }
    return std::nullopt;
}

} // namespace

std::string NameTable::text_of(std::uint32_t id) const {
    const auto blocks = reinterpret_cast<Address>(shape.blocks);
    std::string text;
    if (shape.in_array) {
        const Address entry = peek_slot(peek_slot(blocks, static_cast<int>(id / names_per_chunk)),
                                        static_cast<int>(id % names_per_chunk));
        // In small steps, since the entry may end where its page does.
        for (std::array<char, 4> part{1};
             text.find('\0') == std::string::npos && text.size() < longest_known_name;) {
            part = peek<decltype(part)>(entry + text.size(), shape.array_text);
            text.append(part.data(), part.size());
        }
        return (peek<std::uint32_t>(entry, shape.header) & 1U) != 0 ? "" : text.substr(0, text.find('\0'));
    }
    const Address block = peek_slot(blocks, static_cast<int>(id >> name_block_shift));
    const Address header = block + shape.offset_in_block(id) + static_cast<Address>(shape.header);
    const auto bits = peek<std::uint16_t>(header);
    text.resize((bits & 1U) != 0 ? 0 : bits >> shape.length_shift);
    return os::try_read(header + sizeof bits, text.data(), text.size()) ? text : "";
}

bool NameTable::is(Address name, std::string_view text) const {
    return base::equal_ignoring_case(text_of(peek<std::uint32_t>(name)), text);
}

std::optional<NameTable> name_table_at(Address global) {
    // The pool starts with a lock, whose size depends on the system.
    for (Address blocks = global; blocks <= global + 0x80; blocks += 8) {
        if (const auto table = pool_at(peek<PoolCursor>(blocks, -8), blocks)) {
            return table;
        }
    }
    return array_at(peek<Address>(global), global);
}

std::optional<NameTable> find_name_table(const Image& image) {
    std::optional<NameTable> found;
    image.scan(8, sizeof(PoolCursor), [&](Address address, const std::byte* bytes) {
        return (found = pool_at(load<PoolCursor>(bytes), address + 8)).has_value();
    });
    if (!found) {
        image.scan(8, sizeof(Address), [&](Address address, const std::byte* bytes) {
            return !image.holds(load<Address>(bytes)) && (found = array_at(load<Address>(bytes), address));
        });
    }
    return found;
}

const Layout* find_version(const Image& image) {
    // Such as "++UE5+Release-5.6".
    constexpr std::u16string_view marker = u"+Release-";
    const auto digit = [](char16_t unit) { return unit >= u'0' && unit <= u'9' ? unit - u'0' : -1; };
    for (const Address found : image.find_text(std::as_bytes(std::span(marker)), 16)) {
        const auto number = peek<std::array<char16_t, 4>>(found + 2 * marker.size());
        const int minor = digit(number[3]) < 0 ? digit(number[2]) : 10 * digit(number[2]) + digit(number[3]);
        for (const Layout& layout : stock_layouts()) {
            if (layout.major == digit(number[0]) && number[1] == u'.' && layout.minor == minor) {
                return &layout;
            }
        }
    }
    return nullptr;
}

bool has_engine_text(const Image& image) {
    const auto has = [&](std::string_view narrow) {
        const std::u16string wide(narrow.begin(), narrow.end());
        return !image.find_text(std::as_bytes(std::span(wide)), 1).empty() ||
               !image.find_text(std::as_bytes(std::span(narrow)), 1).empty();
    };
    return has("/Script/CoreUObject") || has("Unknown code token");
}

} // namespace uthunk::engine::discovery
