#pragma once

// The FFI's generated code. A stub guards and then runs: whatever it does not expect goes to the
// generic path before any side effect.

#include "jit/ffi/records.hpp"
#include "jit/x64/code.hpp"

namespace uthunk::jit {

enum class COperation : std::uint8_t { index, assign, call };

// A metamethod of cdata. It finds the accessor or call stub, and jumps there.
Assembly assemble_c_metamethod(const CState& state, const CHelpers& helpers, COperation operation);
// Only a plain kind has a setter.
Assembly assemble_c_getter(const CHelpers& helpers, CKind kind);
Assembly assemble_c_setter(const CState& state, const CHelpers& helpers, CKind kind);

bool has_c_call_stub(const CSignature& signature);
Assembly assemble_c_call(const CState& state, const CHelpers& helpers, const CSignature& signature);

struct CField {
    CKind kind; // a plain one
    std::int64_t offset;
};

// The call stub of every ctype. It jumps to the constructor of the type that the ctype stands for.
Assembly assemble_ctype_call(const CHelpers& helpers);
// Makes a struct from up to one value for each of these first fields.
inline constexpr std::int64_t max_constructed_size = 256;
Assembly assemble_c_constructor(const CState& state, const CHelpers& helpers, CTypeHead& type,
                                std::uint32_t size, std::span<const CField> fields);

// What C calls. It jumps to the callback's handler.
Assembly assemble_callback_entry(const CCallback& callback);
// The handler for any signature: it hands the registers to the generic path.
Assembly assemble_generic_handler(const CHelpers& helpers, Abi abi);

bool has_callback_stub(const CSignature& signature);
Assembly assemble_callback_stub(const CState& state, const CHelpers& helpers, const CSignature& signature,
                                bool passes_original, const void* generic_handler);

} // namespace uthunk::jit
