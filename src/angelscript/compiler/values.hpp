#pragma once

// Making, copying and comparing values. They may lie on the script's stack, and so be aligned to 4 bytes
// only.

#include "angelscript/compiler/value_types.hpp"
#include "engine/sets.hpp"

namespace uthunk::angelscript {

// In raw memory. Throws if a struct's initial value does, and then the memory owns nothing.
void construct(const ValueType& type, std::byte* value);
// The same without the initial values, which cannot fail.
void construct_blank(const ValueType& type, std::byte* value);
// Gives a struct, or the own members of a class, their initial values.
// Then its constructor without parameters runs, unless another is about to.
void run_initializers(const ValueType& type, std::byte* value, bool with_constructor = true);
void destroy(const ValueType& type, std::byte* value);
// Onto an initialised value, which may hold `from`.
void assign(const ValueType& type, std::byte* to, const std::byte* from);
// Into raw memory.
void construct_copy(const ValueType& type, std::byte* to, const std::byte* from);
bool identical(const ValueType& type, const std::byte* left, const std::byte* right);

// The same for what the engine describes.
void copy_planned(const plan::Type& type, std::byte* to, const std::byte* from);
// A number goes from the one size to the other.
void convert(const plan::Type& type, std::byte* to, std::uint32_t to_size, const std::byte* from,
             std::uint32_t from_size);

// An aligned copy of a set's or map's header, which goes back at the end.
class OpenSet {
public:
    OpenSet(const ValueType& type, const std::byte* value);
    OpenSet(const OpenSet&) = delete;
    OpenSet& operator=(const OpenSet&) = delete;
    ~OpenSet();

    engine::Set* operator->() { return &set_; }
    // The element's slot, or Set::none. The key may be misaligned.
    std::int32_t find(const std::byte* key);
    // The key must not be there, nor lie within the set. Returns where a map's value goes, which is blank.
    std::byte* add(const std::byte* key);
    void remove(std::int32_t slot, bool destroys);

    template <class Visit>
    void for_each(Visit visit) {
        for (auto slot = set_.next_slot(0); slot != engine::Set::none; slot = set_.next_slot(slot + 1)) {
            visit(set_.element(slot));
        }
    }

private:
    const ValueType& type_;
    std::byte* value_;
    alignas(8) std::array<std::byte, engine::Set::size_in_memory> header_{};
    engine::Set set_;
    bool changed_ = false;
};

} // namespace uthunk::angelscript
