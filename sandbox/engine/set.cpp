#include "engine/set.hpp"

#include "schema/kinds.hpp"

#include <bit>

namespace sandbox {
namespace {

template <class Word>
Word* clone_words(const Word* words, int count) {
    const std::size_t bytes = to_size(count) * sizeof(Word);
    return words != nullptr ? static_cast<Word*>(std::memcpy(FMemory::Malloc(bytes), words, bytes)) : nullptr;
}

void append_bit(FScriptSet& set) {
    if (set.NumBits >= set.MaxBits) {
        const int bits = set.NumBits < 128 ? 256 : align_up(set.NumBits * 2, 32);
        auto* words = static_cast<std::uint32_t*>(FMemory::MallocZeroed(to_size(bits / 8)));
        std::memcpy(words, set.HeapBits != nullptr ? set.HeapBits : set.InlineBits,
                    to_size(align_up(set.NumBits, 32) / 8));
        FMemory::Free(std::exchange(set.HeapBits, words));
        set.MaxBits = bits;
    }
    ++set.NumBits;
}

int take_slot(FScriptSet& set, int stride) {
    int index = set.Slots.Num;
    if (set.NumFreeIndices > 0) {
        struct FreeLink {
            std::int32_t previous;
            std::int32_t next;
        };
        index = set.FirstFreeIndex;
        set.FirstFreeIndex = at<FreeLink>(set.Slots.Data, std::ptrdiff_t{index} * stride)->next;
        if (--set.NumFreeIndices > 0) {
            at<FreeLink>(set.Slots.Data, std::ptrdiff_t{set.FirstFreeIndex} * stride)->previous = -1;
        }
    } else {
        set.Slots.add_uninitialized(stride);
        append_bit(set);
    }
    (set.HeapBits != nullptr ? set.HeapBits : set.InlineBits)[index / 32] |= 1U << (index & 31);
    return index;
}

void link_element(FunctionMap& map, int index) {
    FunctionMap::Element& element = static_cast<FunctionMap::Element*>(map.Slots.Data)[index];
    const std::uint32_t hash = hash_of(element.Key);
    element.HashIndex = static_cast<std::int32_t>(hash & static_cast<std::uint32_t>(map.HashSize - 1));
    element.HashNextId = std::exchange(map.bucket(hash), index);
}

} // namespace

FScriptSetLayout FScriptSetLayout::of(int value_size, int value_alignment) {
    const int alignment = value_alignment > 4 ? value_alignment : 4;
    const int links = align_up(value_size, 4);
    const int size = align_up(links + 8, alignment);
    return {links, links + 4, size, alignment, size};
}

void FScriptSet::release() {
    Slots.release();
    FMemory::Free(HeapBits);
    FMemory::Free(HeapBuckets);
    *this = {};
}

void FScriptSet::clone_storage(const FScriptSet& other, const FScriptSetLayout& layout) {
    release();
    *this = other;
    Slots = {};
    Slots.assign_bytes(other.Slots, layout.SparseSize, layout.SparseAlignment);
    HeapBits = clone_words(other.HeapBits, (MaxBits + 31) / 32);
    HeapBuckets = clone_words(other.HeapBuckets, HashSize);
}

void FunctionMap::add(FName name, UFunction* function) {
    const int index = take_slot(*this, sizeof(Element));
    static_cast<Element*>(Slots.Data)[index] = {name, function, -1, 0};
    const int wanted = count() < 4 ? 1 : static_cast<int>(std::bit_ceil(to_size(count() / 2 + 8)));
    if (wanted <= HashSize) {
        link_element(*this, index);
        return;
    }
    HashSize = wanted;
    const std::size_t bytes = to_size(wanted) * sizeof(std::int32_t);
    HeapBuckets = static_cast<std::int32_t*>(FMemory::Realloc(HeapBuckets, wanted > 1 ? bytes : 0));
    std::memset(&bucket(0), 0xFF, bytes);
    for (int i = 0; i < Slots.Num; ++i) {
        if (is_used(i)) {
            link_element(*this, i);
        }
    }
}

} // namespace sandbox
