#pragma once

#include "engine/frame.hpp"
#include "plan/types.hpp"

#include <bitset>

namespace uthunk::hooks {

// The optional arguments that UE3 script leaves out of one call to a native. Their defaults may be known to
// the native alone, so hooks see zeros, and the native has to find them left out again.
class OmittedArguments {
public:
    // If the caller leaves the next argument out, notes that and steps over it.
    bool skip(const plan::Function& function, const plan::Param& param, engine::Frame caller);
    // Gives the native's frame code that leaves out those to which no hook has given a value.
    void leave_out(const plan::Function& function, const std::byte* block, engine::Frame frame);

private:
    std::bitset<256> omitted_; // the engine counts parameters in a byte
    std::vector<std::byte> code_;
};

} // namespace uthunk::hooks
