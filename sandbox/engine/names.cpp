#include "engine/names.hpp"

#include "schema/unicode.hpp"

#include <cstdlib>

namespace sandbox {

FNamePool GNamePool;

namespace {

constexpr std::uint32_t stride = 2;
constexpr std::uint32_t block_bytes = 0x20000;
constexpr std::size_t max_length = 1023;

struct FNameEntry {
    std::uint16_t bIsWide : 1;
    std::uint16_t ProbeHash : 5;
    std::uint16_t Len : 10;

    char16_t operator[](std::size_t index) const {
        return bIsWide != 0 ? at<char16_t>(this, 2)[index] : at(this, 2)[index];
    }
};

// Chained hashing from text to id. It lives outside GMalloc, so that new names never look like leaks.
struct Link {
    std::uint32_t id;
    const Link* next;
};
constexpr std::uint32_t bucket_count = 0x10000;
const Link* buckets[bucket_count];

const FNameEntry& entry_of(std::uint32_t id) {
    if ((id >> 16) > GNamePool.CurrentBlock) {
        fatal("invalid name id 0x%x", id);
    }
    return *at<FNameEntry>(GNamePool.Blocks[id >> 16], std::ptrdiff_t{id & 0xFFFF} * stride);
}

bool spells(const FNameEntry& entry, std::u16string_view text) {
    bool same = entry.Len == text.size();
    for (std::size_t i = 0; same && i < text.size(); ++i) {
        same = fold_case(entry[i]) == fold_case(text[i]);
    }
    return same;
}

std::uint32_t append_entry(std::u16string_view text, std::uint32_t hash) {
    bool wide = false;
    for (const char16_t letter : text) {
        wide |= letter > 0x7F;
    }
    const auto bytes = static_cast<std::uint32_t>(2 + (wide ? text.size() * 2 : (text.size() + 1) / 2 * 2));
    FNamePool& pool = GNamePool;
    if (pool.Blocks[0] == nullptr) {
        pool.Blocks[0] = static_cast<Bytes>(std::calloc(block_bytes, 1));
    } else if (pool.CurrentByteCursor + bytes > block_bytes) {
        if (pool.CurrentBlock + 1 == std::size(pool.Blocks)) {
            fatal("the name pool is full");
        }
        pool.Blocks[pool.CurrentBlock + 1] = static_cast<Bytes>(std::calloc(block_bytes, 1));
        pool.CurrentByteCursor = 0;
        ++pool.CurrentBlock;
    }
    auto* entry = at<FNameEntry>(pool.Blocks[pool.CurrentBlock], pool.CurrentByteCursor);
    entry->bIsWide = wide;
    entry->ProbeHash = static_cast<std::uint16_t>(hash >> 16) & 0x1F;
    entry->Len = text.size() & max_length;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (wide) {
            at<char16_t>(entry, 2)[i] = text[i];
        } else {
            at(entry, 2)[i] = static_cast<std::uint8_t>(text[i]);
        }
    }
    const std::uint32_t id = (pool.CurrentBlock << 16) | (pool.CurrentByteCursor / stride);
    pool.CurrentByteCursor += bytes;
    return id;
}

// The caller holds the lock.
const Link* intern(std::u16string_view text, FindName mode) {
    std::uint32_t hash = 2166136261U;
    for (const char16_t letter : text) {
        hash = (hash ^ fold_case(letter)) * 16777619U;
    }
    const Link*& bucket = buckets[hash % bucket_count];
    for (const Link* link = bucket; link != nullptr; link = link->next) {
        if (spells(entry_of(link->id), text)) {
            return link;
        }
    }
    if (mode == FindName::Find) {
        return nullptr;
    }
    auto* link = new Link;
    link->id = append_entry(text, hash);
    link->next = std::exchange(bucket, link);
    return link;
}

void add_first_names() {
    for (const char16_t* text : {u"None", u"ByteProperty", u"IntProperty", u"BoolProperty", u"FloatProperty",
                                 u"ObjectProperty", u"NameProperty", u"/Script/CoreUObject"}) {
        intern(text, FindName::Add);
    }
}

// Takes a trailing "_digits" off the text, if it can be stored as a number and printed back unchanged.
std::uint32_t split_number(std::u16string_view& text) {
    const std::size_t underscore = text.find_last_not_of(u"0123456789");
    if (underscore == std::u16string_view::npos || underscore == 0 || text[underscore] != u'_') {
        return 0;
    }
    const std::u16string_view digits = text.substr(underscore + 1);
    if (digits.empty() || digits.size() > 10 || (digits.size() > 1 && digits[0] == u'0')) {
        return 0;
    }
    std::int64_t value = 0;
    for (const char16_t digit : digits) {
        value = value * 10 + (digit - u'0');
    }
    if (value >= INT32_MAX) {
        return 0;
    }
    text = text.substr(0, underscore);
    return static_cast<std::uint32_t>(value + 1);
}

} // namespace

FName make_name(std::u16string_view text, FindName mode) {
    const std::uint32_t number = split_number(text);
    if (text.size() > max_length && mode == FindName::Add) {
        fatal("a name of %d characters is too long", static_cast<int>(text.size()));
    }
    const ScopeLock lock(GNamePool.Lock);
    if (GNamePool.Blocks[0] == nullptr) {
        add_first_names();
    }
    const Link* link = text.empty() ? nullptr : intern(text, mode);
    return link != nullptr ? FName{link->id, number} : FName{};
}

FName make_name(std::string_view utf8, FindName mode) {
    return make_name(to_utf16(utf8), mode);
}

FString to_string(FName name) {
    const FNameEntry& entry = entry_of(name.ComparisonIndex);
    FString text;
    if (entry.bIsWide != 0) {
        text.append({at<char16_t>(&entry, 2), entry.Len});
    } else {
        text.append_latin1({at<char>(&entry, 2), entry.Len});
    }
    if (name.Number != 0) {
        text.append_latin1('_' + std::to_string(name.Number - 1));
    }
    return text;
}

} // namespace sandbox
