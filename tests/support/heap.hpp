#pragma once

#include <cstdint>

namespace uthunk::test {

// How many blocks the process has asked of malloc, which is also behind `new` and Lua.
std::uint64_t heap_allocations();

} // namespace uthunk::test
