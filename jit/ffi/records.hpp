#pragma once

// What the FFI's stubs read of the layer above them.

#include "jit/lua/address_table.hpp"
#include "jit/lua/layout.hpp"
#include "jit/x64/c_abi.hpp"

namespace uthunk::jit {

using CLuaFunction = int (*)(lua_State*);

struct CTypeHead;

// A field or an element. Without an accessor, the generic path does the work.
struct CAccess {
    const void* get = nullptr;
    const void* set = nullptr;
    std::int64_t step = 0; // a field's offset, or an element's size
    CTypeHead* type = nullptr;
};

struct CTypeHead {
    const AddressTable* members = nullptr; // from a name's interned string to its CAccess
    CAccess element;
    const void* call = nullptr;
    const void* construct = nullptr; // what calling its ctype runs
    // Both are unqualified types: what a cdata's address points at, and the struct that it holds.
    const CTypeHead* points_to = nullptr;
    const CTypeHead* holds = nullptr;
    std::uint8_t target_qualifiers = 0;
    std::uint8_t integer_size = 0; // in bytes, if a cdata's word holds an integer or an enum
};

// The start of every cdata, a userdata without user values.
struct CDataHead {
    CTypeHead* type;
    std::byte* word; // a pointer's or small scalar's value, or where anything else lies
};

// One for each Lua state that has opened the FFI.
struct CState {
    std::array<const void*, 2> metatables{}; // of plain cdata, and of those with a finalizer
    lua_State* callback_thread = nullptr;
    std::uintptr_t os_thread = 0; // the last one seen running this state
    // Both are as C last left them, and C gets them back, so what Lua does in between never shows.
    int saved_errno = 0;
    std::uint32_t saved_last_error = 0;
    int calls_in_progress = 0; // since the innermost callback was entered
    bool error_pending = false;
    bool uses_callback_stubs = false;
    bool uses_stubs = false;
    // Enums and 64-bit integers reach Lua as cdata. Not in a stock Lua, whose `==` would not see their
    // values.
    bool boxes_integers = false;
};

struct CCallback {
    const void* handler = nullptr;
    lua_layout::Value function; // nil sends the call to the generic path
    lua_layout::Value original; // a detour's first argument
};

// An argument or a result.
struct CParameter {
    CValue value;
    CPlace place;
    CTypeHead* type = nullptr;
    bool takes_any_pointer = false;
    bool takes_text = false;
    bool is_boxed = false;     // an integer that reaches Lua as cdata
    bool is_converted = false; // only the generic path knows how
};

struct CSignature {
    CParameter result;
    std::vector<CParameter> parameters;
    CClassifier classifier; // as it stands after the last fixed parameter
};

struct CHelpers {
    CLuaFunction index;
    CLuaFunction assign;
    CLuaFunction call;
    CLuaFunction raise_pending_error;
    // Both push one value and return 1. `read` refers to an aggregate, where `copy` makes a new one.
    int (*read)(lua_State*, CTypeHead*, std::byte*);
    int (*copy)(lua_State*, CTypeHead*, std::byte*);
    // Neither raises. The second takes over when the Lua function has left an error or an odd result.
    void (*run_callback)(CCallback*, CRegisters*, std::byte* stack);
    void (*finish_callback)(CCallback*, CRegisters*, int status, int calls_in_progress);
};

} // namespace uthunk::jit
