// How the engine's C++ looks in memory under the Itanium ABI on Linux and MSVC's on Windows.
//
// Vtables are written out as constant tables, because a profile places a handful of virtuals among dozens
// that the sandbox lacks. They are read-only and calls go through the object's vptr, like a compiler's.
#pragma once

#include "common/features.hpp"
#include "common/system/system.hpp"

#include <cstddef>
#include <cstdint>

namespace sandbox {

[[noreturn, gnu::cold, gnu::format(printf, 1, 2)]] void fatal(const char* format, ...);
[[noreturn]] void unimplemented_virtual();

// A virtual destructor takes two slots under the Itanium ABI and one with MSVC.
constexpr int abi_slot(int msvc_slot) {
    return is_windows ? msvc_slot : msvc_slot + 1;
}

// For the first member of a derived class. MSVC never puts it into its base's tail padding, but MinGW would.
template <class T>
constexpr std::size_t after_base = is_windows ? 8 : alignof(T);

// `Slot` is a union of the function types of one class family, whose default is unimplemented_virtual.
template <class Slot, int Count>
struct VTable {
    std::ptrdiff_t offset_to_top = 0;
    const void* type_info = nullptr; // Games are built without RTTI.
    Slot slots[static_cast<std::size_t>(Count)]{};

    // GCC 12 leaves some slots null if their default initialiser alone sets them.
    constexpr VTable() {
        for (Slot& slot : slots) {
            slot = Slot{.unused = unimplemented_virtual};
        }
    }

    constexpr Slot& operator[](int slot) { return slots[slot]; }
};

// Stands for a member that this profile lacks. It takes no space and ignores writes.
template <int Tag>
struct Absent {
    template <class T>
    Absent& operator=(const T& /*value*/) {
        return *this;
    }
};

template <bool Present, class T, int Tag>
struct MemberChoice {
    using Type = T;
};
template <class T, int Tag>
struct MemberChoice<false, T, Tag> {
    using Type = Absent<Tag>;
};
template <bool Present, class T, int Tag = 0>
using MemberIf = typename MemberChoice<Present, T, Tag>::Type;

// Members that the sandbox leaves zero. `Tag` keeps two empty gaps of one struct apart.
template <std::size_t Size, int Tag = 0>
using Gap = MemberIf<Size != 0, std::uint8_t[Size != 0 ? Size : 1], Tag>;

using Bytes = std::uint8_t*;

template <class T = std::uint8_t>
T* at(const void* base, std::ptrdiff_t offset) {
    return reinterpret_cast<T*>(static_cast<Bytes>(const_cast<void*>(base)) + offset);
}

constexpr std::size_t to_size(int count) {
    return static_cast<std::size_t>(count);
}

} // namespace sandbox

// A block on the calling function's stack. The alignment is a power of two.
#define SANDBOX_STACK_BLOCK(size, alignment)                                                                 \
    ((alignment) <= 16 ? static_cast<Bytes>(__builtin_alloca(to_size(size)))                                 \
                       : reinterpret_cast<Bytes>((reinterpret_cast<std::size_t>(                             \
                                                      __builtin_alloca(to_size((size) + (alignment)))) +     \
                                                  to_size((alignment) - 1)) &                                \
                                                 ~to_size((alignment) - 1)))
