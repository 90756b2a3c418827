// The storage of TSet and TMap.
#pragma once

#include "ue4/engine/names.hpp"

namespace sandbox {

struct FScriptSetLayout {
    [[no_unique_address]] Gap<stock::has_long_set_layouts ? 4 : 0, 40> ElementOffset;
    std::int32_t HashNextIdOffset;
    std::int32_t HashIndexOffset;
    std::int32_t Size;
    [[no_unique_address]] Gap<stock::has_long_set_layouts ? 4 : 0, 41> SparseElementOffset;
    std::int32_t SparseAlignment;
    std::int32_t SparseSize; // The stride.

    static FScriptSetLayout of(int value_size, int value_alignment);
};

// What a free slot holds.
struct FreeLink {
    std::int32_t previous;
    std::int32_t next;
};

struct FScriptSet {
    FScriptArray Slots;
    std::uint32_t InlineBits[4]{};
    std::uint32_t* HeapBits = nullptr;
    std::int32_t NumBits = 0;
    std::int32_t MaxBits = 128;
    std::int32_t FirstFreeIndex = -1;
    std::int32_t NumFreeIndices = 0;
    std::int32_t InlineBucket = -1;
    std::int32_t* HeapBuckets = nullptr;
    std::int32_t HashSize = 0;

    [[nodiscard]] int count() const { return Slots.Num - NumFreeIndices; }
    [[nodiscard]] bool is_used(int index) const {
        return (((HeapBits != nullptr ? HeapBits : InlineBits)[index / 32] >> (index & 31)) & 1) != 0;
    }
    [[nodiscard]] Bytes element(int index, const FScriptSetLayout& layout) const {
        return at(Slots.Data, std::ptrdiff_t{index} * layout.SparseSize);
    }
    [[nodiscard]] std::int32_t& next_in_bucket(int index, const FScriptSetLayout& layout) const {
        return *at<std::int32_t>(element(index, layout), layout.HashNextIdOffset);
    }
    [[nodiscard]] std::int32_t& bucket_index(int index, const FScriptSetLayout& layout) const {
        return *at<std::int32_t>(element(index, layout), layout.HashIndexOffset);
    }
    std::int32_t& bucket(std::uint32_t hash) {
        return (HeapBuckets != nullptr ? HeapBuckets
                                       : &InlineBucket)[hash & static_cast<std::uint32_t>(HashSize - 1)];
    }

    template <class Visitor>
    void for_each(const FScriptSetLayout& layout, Visitor visit) const {
        for (int i = 0; i < Slots.Num; ++i) {
            if (is_used(i)) {
                visit(element(i, layout));
            }
        }
    }

    // Makes a slot that has been taken and filled findable.
    template <class Hasher>
    void link_new(int index, const FScriptSetLayout& layout, Hasher hash) {
        const bool all = grow_buckets();
        for (int i = all ? 0 : index; i < (all ? Slots.Num : index + 1); ++i) {
            if (is_used(i)) {
                link(i, hash(element(i, layout)), layout);
            }
        }
    }

    // These touch the storage only: constructing and destroying elements is the caller's job.
    int take_slot(const FScriptSetLayout& layout);
    void link(int index, std::uint32_t hash, const FScriptSetLayout& layout);
    bool grow_buckets(); // If true, the buckets are new and every element must be linked again.
    void remove(int index, const FScriptSetLayout& layout);
    void release();
    void clone_storage(const FScriptSet& other, const FScriptSetLayout& layout);
};
static_assert(sizeof(FScriptSet) == 0x50 && offsetof(FScriptSet, HeapBits) == 0x20 &&
              offsetof(FScriptSet, FirstFreeIndex) == 0x30 && offsetof(FScriptSet, InlineBucket) == 0x38 &&
              offsetof(FScriptSet, HashSize) == 0x48);

struct UFunction;

// TMap<FName, UFunction*>.
struct FunctionMap : FScriptSet {
    struct Element {
        FName Key;
        UFunction* Value;
        std::int32_t HashNextId;
        std::int32_t HashIndex;
    };

    Element* find(FName name) {
        auto* elements = static_cast<Element*>(Slots.Data);
        for (int i = HashSize != 0 ? bucket(hash_of(name)) : -1; i != -1; i = elements[i].HashNextId) {
            if (elements[i].Key == name) {
                return &elements[i];
            }
        }
        return nullptr;
    }

    void add(FName name, UFunction* function); // The name must be new.
};

} // namespace sandbox
