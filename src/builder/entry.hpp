#pragma once

// The engine calls a new function.

#include "base/profile.hpp"
#include "builder/functions.hpp"
#include "jit/x64/code.hpp"

#include <atomic>

namespace uthunk::builder {

// Never freed.
struct Entry : jit::ExecGate {
    std::shared_ptr<const plan::Function> function;
    std::atomic<Body*> body = nullptr;
    jit::Code code;
    bool has_thunk = false;
    jit::Abi abi = jit::host_abi; // these two are what the thunk was made for
    const jit::StackBody* stack = nullptr;

    base::ProfileRow* row = nullptr; // its body's, once that has been sampled
    std::string signature;
    bool published = false;
};

// Throws if there is no way left to make an exec pointer.
void require_entry();
// The exec pointer, once `function` and `body` are set.
engine::Exec open_entry(Entry& entry);

} // namespace uthunk::builder
