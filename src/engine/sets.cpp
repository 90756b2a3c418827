#include "engine/sets.hpp"

#include "engine/arrays.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace uthunk::engine {
namespace {

constexpr std::int32_t bits_per_word = 32;
constexpr std::int32_t inline_bit_count = 128;

// A free slot starts with its neighbours in the free list.
constexpr std::int32_t previous_free = 0;
constexpr std::int32_t next_free = 4;

template <class Word>
Word* allocate_words(std::int32_t count) {
    TArray storage;
    return reinterpret_cast<Word*>(append_zeroed(&storage, static_cast<std::size_t>(count), sizeof(Word), 0));
}

// A long layout has a zero before the value's offset, before the set's members and before its alignment.
int value_offset_place() {
    return layout().has_long_set_layouts ? 0x14 : 0x10;
}

int set_layout_place(Property property) {
    return (property.is(Cast::map) ? value_offset_place() + 4 : 8) + (layout().has_long_set_layouts ? 4 : 0);
}

} // namespace

SetLayout stored_set_layout(Property property) {
    SetLayout slots = property.extra<SetLayout>(set_layout_place(property));
    if (layout().has_long_set_layouts) {
        slots.alignment = slots.stride;
        slots.stride = property.extra<std::int32_t>(set_layout_place(property) + int{sizeof slots});
    }
    return slots;
}

std::uint32_t stored_value_offset(Property map) {
    return map.extra<std::uint32_t>(value_offset_place());
}

void store_set_layout(Property property, const SetLayout& slots, std::int32_t value_offset) {
    std::byte* extra = property.address() + layout().property.end;
    if (property.is(Cast::map)) {
        store(extra, value_offset_place(), value_offset);
    }
    if (layout().has_long_set_layouts) {
        store(
            extra, set_layout_place(property),
            std::array{slots.next_offset, slots.bucket_offset, slots.size, 0, slots.alignment, slots.stride});
    } else {
        store(extra, set_layout_place(property), slots);
    }
}

SetLayout set_layout(std::uint32_t size, std::uint32_t alignment) {
    alignment = std::max(alignment, 4U);
    const auto next = static_cast<std::int32_t>(round_up(size, 4));
    const auto stride = static_cast<std::int32_t>(round_up(round_up(size, 4) + 8, alignment));
    return {next, next + 4, stride, static_cast<std::int32_t>(alignment), stride};
}

std::pair<std::int32_t, SetLayout> map_layout(std::uint32_t key_size, std::uint32_t key_alignment,
                                              std::uint32_t value_size, std::uint32_t value_alignment) {
    const std::uint32_t offset = round_up(key_size, value_alignment);
    const std::uint32_t alignment = std::max(key_alignment, value_alignment);
    return {static_cast<std::int32_t>(offset),
            set_layout(round_up(offset + value_size, alignment), alignment)};
}

struct Set::Header {
    TArray slots;
    std::array<std::uint32_t, 4> inline_bits;
    std::uint32_t* heap_bits;
    std::int32_t bit_count;
    std::int32_t bit_capacity;
    std::int32_t first_free;
    std::int32_t free_count;
    std::int32_t inline_bucket;
    std::int32_t* heap_buckets;
    std::int32_t bucket_count;
};

Set::Set(const std::byte* address, const SetLayout& layout, Property key)
    : header_(*reinterpret_cast<Header*>(const_cast<std::byte*>(address))), layout_(layout), key_(key) {
    static_assert(sizeof(Header) == size_in_memory);
}

void Set::release_storage() const {
    release(header_.slots.data);
    release(header_.heap_bits);
    release(header_.heap_buckets);
}

std::uint32_t* Set::bits() const {
    return header_.heap_bits != nullptr ? header_.heap_bits : header_.inline_bits.data();
}

std::int32_t* Set::buckets() const {
    return header_.heap_buckets != nullptr ? header_.heap_buckets : &header_.inline_bucket;
}

std::byte* Set::element(std::int32_t slot) const {
    return header_.slots.data + std::ptrdiff_t{slot} * layout_.stride;
}

std::int32_t& Set::word(std::int32_t slot, std::int32_t offset) const {
    return *reinterpret_cast<std::int32_t*>(element(slot) + offset);
}

std::int32_t Set::count() const {
    return header_.slots.count - header_.free_count;
}

bool Set::holds(std::int32_t slot) const {
    return slot < header_.slots.count && ((bits()[slot / bits_per_word] >> (slot % bits_per_word)) & 1U) != 0;
}

std::int32_t Set::next_slot(std::int32_t from) const {
    for (std::int32_t slot = from; slot < header_.slots.count; ++slot) {
        if (holds(slot)) {
            return slot;
        }
    }
    return none;
}

std::int32_t Set::find(const void* key) const {
    if (count() == 0) {
        return none;
    }
    std::int32_t slot = buckets()[key_.hash(key) & static_cast<std::uint32_t>(header_.bucket_count - 1)];
    while (slot != none && !key_.identical(element(slot), key)) {
        slot = word(slot, layout_.next_offset);
    }
    return slot;
}

void Set::link(std::int32_t slot, std::uint32_t hash) {
    const auto bucket =
        static_cast<std::int32_t>(hash & static_cast<std::uint32_t>(header_.bucket_count - 1));
    word(slot, layout_.bucket_offset) = bucket;
    word(slot, layout_.next_offset) = std::exchange(buckets()[bucket], slot);
}

void Set::reserve_buckets(std::int32_t elements) {
    const auto wanted = static_cast<std::int32_t>(
        elements < 4 ? 1U : std::bit_ceil(static_cast<std::uint32_t>(elements / 2 + 8)));
    if (wanted <= header_.bucket_count) {
        return;
    }
    release(std::exchange(header_.heap_buckets, wanted > 1 ? allocate_words<std::int32_t>(wanted) : nullptr));
    header_.bucket_count = wanted;
    std::fill_n(buckets(), wanted, none);
    for (std::int32_t slot = next_slot(0); slot != none; slot = next_slot(slot + 1)) {
        link(slot, key_.hash(element(slot)));
    }
}

std::int32_t Set::take_slot() {
    if (header_.free_count > 0) {
        const std::int32_t slot = header_.first_free;
        header_.first_free = word(slot, next_free);
        if (--header_.free_count > 0) {
            word(header_.first_free, previous_free) = none;
        }
        std::memset(element(slot), 0, static_cast<std::size_t>(layout_.stride));
        return slot;
    }
    header_.bit_capacity = header_.heap_bits != nullptr ? header_.bit_capacity : inline_bit_count;
    if (header_.bit_count == header_.bit_capacity) {
        const std::int32_t words = header_.bit_capacity / bits_per_word;
        auto* larger = allocate_words<std::uint32_t>(2 * words);
        std::copy_n(bits(), words, larger);
        release(std::exchange(header_.heap_bits, larger));
        header_.bit_capacity *= 2;
    }
    append_zeroed(&header_.slots, 1, static_cast<std::size_t>(layout_.stride),
                  static_cast<std::uint32_t>(layout_.alignment));
    if (header_.bit_count % bits_per_word == 0) {
        bits()[header_.bit_count / bits_per_word] = 0;
    }
    return header_.bit_count++;
}

std::int32_t Set::add(const void* key) {
    const std::uint32_t hash = key_.hash(key);
    reserve_buckets(count() + 1);
    const std::int32_t slot = take_slot();
    bits()[slot / bits_per_word] |= 1U << (slot % bits_per_word);
    link(slot, hash);
    return slot;
}

void Set::remove(std::int32_t slot) {
    std::int32_t* link = &buckets()[word(slot, layout_.bucket_offset)];
    while (*link != slot) {
        link = &word(*link, layout_.next_offset);
    }
    *link = word(slot, layout_.next_offset);

    word(slot, previous_free) = none;
    word(slot, next_free) = header_.free_count > 0 ? header_.first_free : none;
    if (header_.free_count++ > 0) {
        word(header_.first_free, previous_free) = slot;
    }
    header_.first_free = slot;
    bits()[slot / bits_per_word] &= ~(1U << (slot % bits_per_word));
}

} // namespace uthunk::engine
