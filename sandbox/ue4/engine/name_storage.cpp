// It lives outside GMalloc, so that new names never look like leaks.
#include "ue4/engine/name_storage.hpp"

#include <cstdlib>

namespace sandbox {

// HashNext stays null: the sandbox keeps its hash chains elsewhere.
struct FNameArrayEntry {
    [[no_unique_address]] MemberIf<!stock::name_entries_start_with_index, FNameArrayEntry*, 1> EarlyHashNext;
    std::uint32_t Index; // Shifted left by one. Bit 0 marks wide text.
    [[no_unique_address]] MemberIf<stock::name_entries_start_with_index, FNameArrayEntry*, 2> LateHashNext;
};

struct TNameEntryArray {
    FNameArrayEntry** Chunks[128];
    std::uint32_t NumElements;
    std::uint32_t NumChunks;
};

[[gnu::used]] FNamePool GNamePool; // anchors.cpp names it in assembly.
TNameEntryArray* GNames;

namespace {

constexpr std::uint32_t entries_per_chunk = 16384;
constexpr std::size_t array_text_offset = stock::name_entries_start_with_index ? 0x10 : 0xC;

// A pool entry is a 16-bit header and the text. Where names keep their case, a comparison id comes first.
constexpr std::uint32_t entry_stride = stock::names_keep_case ? 4 : 2;
constexpr std::uint32_t block_bytes = 0x10000 * entry_stride;
constexpr int header_offset = stock::names_keep_case ? 4 : 0;
constexpr int pool_text_offset = header_offset + 2;
constexpr int length_shift = stock::names_keep_case ? 1 : 6;

template <class T>
T* zeroed(std::size_t size) {
    void* block = std::calloc(size, 1);
    if (block == nullptr) {
        fatal("out of memory");
    }
    return static_cast<T*>(block);
}

void write_units(Bytes units, std::u16string_view text, bool wide) {
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (wide) {
            at<char16_t>(units, 0)[i] = text[i];
        } else {
            units[i] = static_cast<std::uint8_t>(text[i]);
        }
    }
}

std::uint32_t add_to_array(std::u16string_view text, bool wide) {
    if (GNames == nullptr) {
        GNames = zeroed<TNameEntryArray>(sizeof(TNameEntryArray));
    }
    const std::uint32_t id = GNames->NumElements;
    if (id % entries_per_chunk == 0) {
        if (GNames->NumChunks == std::size(GNames->Chunks)) {
            fatal("the name table is full");
        }
        GNames->Chunks[GNames->NumChunks] = zeroed<FNameArrayEntry*>(entries_per_chunk * sizeof(void*));
        ++GNames->NumChunks;
    }
    auto* entry = zeroed<FNameArrayEntry>(sizeof(FNameArrayEntry) + (text.size() + 1) * (wide ? 2 : 1));
    entry->Index = id << 1 | (wide ? 1U : 0U);
    write_units(at(entry, array_text_offset), text, wide);
    GNames->Chunks[id / entries_per_chunk][id % entries_per_chunk] = entry;
    __atomic_store_n(&GNames->NumElements, id + 1, __ATOMIC_RELEASE);
    return id;
}

NameText text_in_array(std::uint32_t id) {
    if (id >= GNames->NumElements) {
        fatal("invalid name id 0x%x", id);
    }
    const FNameArrayEntry* entry = GNames->Chunks[id / entries_per_chunk][id % entries_per_chunk];
    NameText text{at(entry, array_text_offset), 0, (entry->Index & 1) != 0};
    while (text[text.length] != 0) {
        ++text.length;
    }
    return text;
}

std::uint32_t take_pool_bytes(std::uint32_t bytes) {
    FNamePool& pool = GNamePool;
    if (pool.Blocks[0] == nullptr) {
        pool.Blocks[0] = zeroed<std::uint8_t>(block_bytes);
    } else if (pool.CurrentByteCursor + bytes > block_bytes) {
        if (pool.CurrentBlock + 1 == std::size(pool.Blocks)) {
            fatal("the name pool is full");
        }
        pool.Blocks[pool.CurrentBlock + 1] = zeroed<std::uint8_t>(block_bytes);
        pool.CurrentByteCursor = 0;
        ++pool.CurrentBlock;
    }
    return pool.CurrentBlock << 16 |
           std::exchange(pool.CurrentByteCursor, pool.CurrentByteCursor + bytes) / entry_stride;
}

Bytes pool_entry(std::uint32_t id) {
    if ((id >> 16) > GNamePool.CurrentBlock) {
        fatal("invalid name id 0x%x", id);
    }
    return at(GNamePool.Blocks[id >> 16], std::ptrdiff_t{id & 0xFFFF} * entry_stride);
}

} // namespace

NameText name_text(std::uint32_t id) {
    if (!stock::has_name_pool) {
        return text_in_array(id);
    }
    Bytes entry = pool_entry(id);
    const std::uint16_t header = *at<std::uint16_t>(entry, header_offset);
    return {entry + pool_text_offset, to_size(header >> length_shift), (header & 1) != 0};
}

std::uint32_t add_name_text(std::u16string_view text, std::uint32_t hash,
                            std::optional<std::uint32_t> first_spelling) {
    bool wide = false;
    for (const char16_t letter : text) {
        wide |= letter > 0x7F;
    }
    if (!stock::has_name_pool) {
        return add_to_array(text, wide);
    }
    const auto length = static_cast<std::uint32_t>(text.size());
    const std::uint32_t id =
        take_pool_bytes(align_up(pool_text_offset + length * (wide ? 2 : 1), entry_stride));
    Bytes entry = pool_entry(id);
    std::uint32_t header = length << length_shift | (wide ? 1U : 0U);
    if constexpr (stock::names_keep_case) {
        *at<std::uint32_t>(entry, 0) = first_spelling.value_or(id);
    } else {
        header |= (hash >> 16 & 0x1F) << 1;
    }
    *at<std::uint16_t>(entry, header_offset) = static_cast<std::uint16_t>(header);
    write_units(entry + pool_text_offset, text, wide);
    return id;
}

} // namespace sandbox
