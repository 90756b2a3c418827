#pragma once

#include <string>
#include <vector>

namespace uthunk::test {

// The return addresses, as the system's unwinder finds them.
std::vector<void*> stack_trace();

// Whether the memory there can be executed and not written.
bool is_read_only_code(const void* address);
// A line for each region that can be both.
std::vector<std::string> writable_code();

} // namespace uthunk::test
