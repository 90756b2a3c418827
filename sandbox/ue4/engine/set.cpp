#include "ue4/engine/set.hpp"

#include "common/schema/kinds.hpp"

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

} // namespace

FScriptSetLayout FScriptSetLayout::of(int value_size, int value_alignment) {
    const int alignment = value_alignment > 4 ? value_alignment : 4;
    const int links = align_up(value_size, 4);
    const int size = align_up(links + 8, alignment);
    return {{}, links, links + 4, size, {}, alignment, size};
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

int FScriptSet::take_slot(const FScriptSetLayout& layout) {
    int index = Slots.Num;
    if (NumFreeIndices > 0) {
        index = FirstFreeIndex;
        FirstFreeIndex = at<FreeLink>(element(index, layout), 0)->next;
        if (--NumFreeIndices > 0) {
            at<FreeLink>(element(FirstFreeIndex, layout), 0)->previous = -1;
        }
    } else {
        Slots.add_uninitialized(layout.SparseSize, layout.SparseAlignment);
        append_bit(*this);
    }
    (HeapBits != nullptr ? HeapBits : InlineBits)[index / 32] |= 1U << (index & 31);
    return index;
}

void FScriptSet::link(int index, std::uint32_t hash, const FScriptSetLayout& layout) {
    bucket_index(index, layout) = static_cast<std::int32_t>(hash & static_cast<std::uint32_t>(HashSize - 1));
    next_in_bucket(index, layout) = std::exchange(bucket(hash), index);
}

bool FScriptSet::grow_buckets() {
    const int wanted = count() < 4 ? 1 : static_cast<int>(std::bit_ceil(to_size(count() / 2 + 8)));
    if (wanted <= HashSize) {
        return false;
    }
    HashSize = wanted;
    const std::size_t bytes = to_size(wanted) * sizeof(std::int32_t);
    HeapBuckets = static_cast<std::int32_t*>(FMemory::Realloc(HeapBuckets, wanted > 1 ? bytes : 0));
    std::memset(&bucket(0), 0xFF, bytes);
    return true;
}

void FScriptSet::remove(int index, const FScriptSetLayout& layout) {
    std::int32_t* reference = &bucket(static_cast<std::uint32_t>(bucket_index(index, layout)));
    while (*reference != index) {
        reference = &next_in_bucket(*reference, layout);
    }
    *reference = next_in_bucket(index, layout);
    if (NumFreeIndices > 0) {
        at<FreeLink>(element(FirstFreeIndex, layout), 0)->previous = index;
    }
    *at<FreeLink>(element(index, layout), 0) = {-1, NumFreeIndices > 0 ? FirstFreeIndex : -1};
    FirstFreeIndex = index;
    ++NumFreeIndices;
    (HeapBits != nullptr ? HeapBits : InlineBits)[index / 32] &= ~(1U << (index & 31));
}

void FunctionMap::add(FName name, UFunction* function) {
    const auto layout = FScriptSetLayout::of(offsetof(Element, HashNextId), alignof(Element));
    const int index = take_slot(layout);
    static_cast<Element*>(Slots.Data)[index] = {name, function, -1, 0};
    link_new(index, layout, [](Bytes entry) { return hash_of(at<Element>(entry, 0)->Key); });
}

} // namespace sandbox
