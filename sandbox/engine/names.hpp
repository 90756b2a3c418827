#pragma once

#include "engine/array.hpp"

namespace sandbox {

struct FName {
    std::uint32_t ComparisonIndex = 0;
    std::uint32_t Number = 0; // 0 for no suffix, n for "_<n - 1>".

    bool operator==(const FName&) const = default;
};

struct FNamePool {
    ReadWriteLock Lock;
    std::uint32_t CurrentBlock;
    std::uint32_t CurrentByteCursor;
    Bytes Blocks[8192];
};
static_assert(offsetof(FNamePool, CurrentBlock) == (is_windows ? 8 : 0x38));

extern FNamePool GNamePool;

enum class FindName { Find, Add }; // Find gives None for an unknown text.

FName make_name(std::u16string_view text, FindName mode = FindName::Add);
FName make_name(std::string_view utf8, FindName mode = FindName::Add);
FString to_string(FName name);

inline std::uint32_t hash_of(FName name) {
    const std::uint32_t block = name.ComparisonIndex >> 16;
    const std::uint32_t offset = name.ComparisonIndex & 0xFFFF;
    return (block << 19) + block + (offset << 16) + offset + (offset >> 4) + name.Number;
}

} // namespace sandbox
